import { allOps, at, carriedBy, cloneOp, functionById, isValue, regionOf, substituted } from '@kerngrad/ir';
import type { Call, Func, Module, Op, Operand, PackPlace, Parameter, Region, Substitution, Value } from '@kerngrad/ir';
import { spreadIn, type Spread } from './spread';

/** Makes functions that do the work of `size` copies of another, along one axis. */
export function createReplicator(module: Module, axis: PackPlace['axis'], size: number) {
  const indices = Array.from({ length: size }, (_, index) => index);
  const spreads = new Map<string, Spread>();
  const callees = new Map<string, Func>();
  const idOf = (func: Func, differing: readonly boolean[]) =>
    `${func.id}.${axis}${size}[${differing.map(Number).join('')}]`;

  function spreadOf(func: Func, differing: readonly boolean[]): Spread {
    const spread = spreads.get(idOf(func, differing)) ?? spreadIn(module, func, differing, spreadOf);
    spreads.set(idOf(func, differing), spread);
    return spread;
  }

  function calleeFor(callee: Func, differing: readonly boolean[]): string {
    const id = idOf(callee, differing);
    if (!callees.has(id)) {
      const name = `${callee.name}_${axis === 'width' ? 'w' : 'x'}${size}`;
      callees.set(id, { ...replicate(callee, differing), id, name, spelling: undefined, template: undefined });
    }
    return id;
  }

  function replicate(func: Func, differing: readonly boolean[]): Func {
    const { values, repeated } = spreadOf(func, differing);
    const copies = indices.map((): Substitution => new Map());
    // Marks and origins tell an adjoint's operations and values apart, so each copy takes a fraction of its own.
    const shifted = (number: number | undefined, index: number) =>
      number === undefined ? undefined : number + index / size;
    const copyOf = (index: number) => (value: Value) => ({
      ...value,
      name: value.name && `${value.name}_${index}`,
      origin: shifted(value.origin, index),
    });
    const loopMarks = new Set(allOps(func.body).flatMap(({ regions, mark }) => (regions.length ? [mark] : [])));
    const repeatedMarks = new Set([...repeated].map(({ mark }) => mark).filter((mark) => !loopMarks.has(mark)));

    function define(value: Value): Value[] {
      if (!values.has(value)) return [value];
      return copies.map((known, index) => {
        const copy = copyOf(index)(value);
        known.set(value, copy);
        return copy;
      });
    }
    /** Each operand once, or once for each copy where the value that receives it differs. */
    const spreadOver = (operands: readonly Operand[], receivers: readonly Operand[] = operands) =>
      operands.flatMap((operand, i) =>
        values.has(at(receivers, i)) ? copies.map((known) => substituted(known, operand)) : [operand],
      );

    function visitLoop(op: Op): Op {
      const carried = carriedBy(op);
      const states = carried.filter(({ result }) => !result).map(({ param }) => param);
      const others = op.params.slice(states.length);
      const leading = op.operands.slice(0, op.operands.length - op.params.length);
      const inits = spreadOver(op.operands.slice(leading.length), op.params);
      const ownStates = states.flatMap(define);
      const ownOthers = others.flatMap(define);
      const receivers = op.kind === 'sweep' ? [states, others] : [others];
      return {
        ...op,
        ...(op.kind === 'sweep' && { states: ownStates.length }),
        operands: [...leading, ...inits],
        params: [...ownStates, ...ownOthers],
        regions: [visit(regionOf(op)), ...receivers.map((each, i) => visit(regionOf(op, i + 1), each))],
        results: op.results.flatMap(define),
      };
    }

    function visitCall(op: Call): Op {
      const passed = op.operands.map((operand) => isValue(operand) && values.has(operand));
      if (!passed.includes(true)) return op;
      const callee = calleeFor(functionById(module, op.callee), passed);
      return { ...op, callee, operands: spreadOver(op.operands), results: op.results.flatMap(define) };
    }

    function visitOp(op: Op): Op | Op[] {
      const markOf = (index: number) => (repeatedMarks.has(op.mark) ? shifted(op.mark, index) : op.mark);
      if (op.kind === 'restore' && repeatedMarks.has(op.mark))
        return indices.toReversed().map((index) => ({ ...op, mark: markOf(index) }));
      if (repeated.has(op)) {
        return copies.map((known, index) => ({
          ...cloneOp(op, known, copyOf(index)),
          ...(op.kind === 'alloc' && { declaration: undefined }),
          mark: markOf(index),
        }));
      }
      if (op.kind === 'implicit') return op;
      if (op.kind === 'if')
        return {
          ...op,
          regions: op.regions.map((branch) => visit(branch, op.results)),
          results: op.results.flatMap(define),
        };
      return op.regions.length ? visitLoop(op) : op.kind === 'call' ? visitCall(op) : op;
    }

    function visit({ ops, yields }: Region, receivers?: readonly Operand[]): Region {
      return { ops: ops.flatMap(visitOp), yields: spreadOver(yields, receivers) };
    }

    function parametersFor(param: Parameter): Parameter[] {
      if (!values.has(param.value)) return [param];
      return define(param.value).map((value, index) =>
        func.companion?.public
          ? { ...param, value, pack: [...(param.pack ?? []), { axis, index, size }] }
          : { ...param, value, name: `${param.name}_${index}` },
      );
    }

    return { ...func, params: func.params.flatMap(parametersFor), body: visit(func.body) };
  }

  return { spreadOf, replicate, callees };
}
