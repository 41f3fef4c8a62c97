// Runs an branch of an `if` on symbols, to see what it comes to where some floats have exact values.
import {
  accessesByRoot,
  blockUniformity,
  closure,
  counterOf,
  definerIn,
  distanceBetween,
  isCollective,
  isPrivate,
  isPure,
  isRepeatable,
  isShared,
  isVolatile,
  isWarpCollective,
  memoryOf,
  numberIn,
  operationOf,
  usersIn,
} from '@kerngrad/analysis';
import { allOps, at, carriedBy, isFloat, isFullMask, operandOf, regionOf, resultOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import type { Equality } from './conditions';

/** A float whose value is known, or a symbol. Two values with one symbol are equal. */
export type Form = number | string;

export interface Outcome {
  readonly yields: readonly Form[];
  /** The writes that change memory, in order. */
  readonly writes: readonly string[];
  /** The writes that leave memory as it is. */
  readonly idle: readonly Op[];
  /** Each product or quotient that is taken to be zero, with the position of its operand that is. */
  readonly vanishing: ReadonlyMap<Op, number>;
  /** The values that the equalities were used for. */
  readonly assumed: ReadonlySet<Operand>;
}

const AT_ZERO: Readonly<Record<string, number>> = {
  ...Object.fromEntries(
    'sin tan asin atan sinh tanh asinh atanh expm1 log1p erf fabs'.split(' ').map((name) => [name, 0]),
  ),
  ...Object.fromEntries('cos cosh exp exp2 exp10'.split(' ').map((name) => [name, 1])),
};

/** What an operation comes to, if its known operands settle that or make it a copy. */
function reduce(operation: string, [x, y, z]: readonly (Form | undefined)[]): Form | undefined {
  const areKnown = typeof x === 'number' && typeof y === 'number';
  switch (operation) {
    case 'add':
      return x === 0 ? y : y === 0 ? x : undefined;
    case 'sub':
      return y === 0 ? x : areKnown && x === y ? 0 : undefined;
    case 'mul':
      return x === 0 || y === 0 ? 0 : x === 1 ? y : y === 1 ? x : undefined;
    case 'div':
      return y === 1 ? x : x === 0 && y !== 0 ? 0 : undefined;
    case 'fma':
      return reduce('add', [reduce('mul', [x, y]), z]);
    case 'neg':
      return typeof x === 'number' ? 0 - x : undefined;
    case 'pow':
      return y === 0 ? 1 : y === 1 ? x : x === 0 && typeof y === 'number' && y >= 1 ? 0 : undefined;
    case 'log':
      return x === 1 ? 0 : undefined;
    default:
      return x === 0 ? AT_ZERO[operation] : undefined;
  }
}

const isWholeWarps = (op: Op) => isWarpCollective(op) && op.operands.slice(0, 1).some(isFullMask);

const JUMPS = /^(lt|le|gt|ge|eq|ne|signbit|copysign|floor|ceil|trunc)$/;
const MAX_DERIVED_VALUES = 200;

/**
 * Evaluates the branches of one `if`, which so share their symbols. Threads may meet there if a whole block takes one
 * branch.
 */
export function createEvaluator(module: Module, func: Func, ifOp: Op) {
  const isUniform = blockUniformity(module, func)(operandOf(ifOp));
  const memory = memoryOf(module, func);
  const symbols = new Map<unknown, string>();
  function symbolOf(key: unknown): string {
    const symbol = symbols.get(key) ?? `s${symbols.size}`;
    symbols.set(key, symbol);
    return symbol;
  }

  /** A value, and the loads that read it again. */
  function copiesOf(value: Operand): Operand[] {
    const load = definerIn(func, value);
    if (load?.kind !== 'load') return [value];
    const [own] = memory.accessesOf(load);
    const isSame = (other: Op) => distanceBetween(func, operandOf(load), operandOf(other)) === 0n;
    if (!own || memory.isWritten(own.place)) return [value];
    return allOps(func.body).flatMap((op) => (op.kind === 'load' && isSame(op) ? op.results : []));
  }

  /**
   * Nothing, if the branch does what cannot be followed, or jumps at the point. `opaque` values are not looked into,
   * and `stored` is a store that has just been made.
   */
  function outcomeOf(branch: Region, equalities: readonly Equality[], opaque: ReadonlySet<Operand>, stored?: Op) {
    const forms = new Map<Operand, Form>();
    const vanishing = new Map<Op, number>();
    const assumed = new Set<Operand>();
    const writes: string[] = [];
    const idle: Op[] = [];
    const points = new Map<Operand, number>();
    for (const { left, right } of equalities) {
      const number = numberIn(func, right);
      const differences = usersIn(func)(left).filter((op) => operationOf(op) === 'sub' && op.operands.includes(right));
      if (number === undefined) for (const op of differences) points.set(resultOf(op), 0);
      else for (const copy of copiesOf(left)) points.set(copy, number);
    }
    let budget = MAX_DERIVED_VALUES;
    const derived = closure(points.keys(), (value) =>
      budget-- > 0
        ? usersIn(func)(value).flatMap((op) => (isPure(op) && isFloat(resultOf(op).type) ? op.results : []))
        : [],
    );
    const obstacles: Op[] = [];

    function formOf(value: Operand): Form {
      const point = points.get(value);
      if (point !== undefined) return (assumed.add(value), point);
      if (value.kind === 'constant') return isFloat(value.type) ? Number(value.value) : String(value.value);
      const known = forms.get(value) ?? numberIn(func, value);
      if (known !== undefined) return known;
      const op = definerIn(func, value);
      const isOpen = (derived.has(value) && !opaque.has(value)) || (op?.kind === 'convert' && isFloat(value.type));
      const form = op && isOpen ? calculate(op) : symbolOf(value);
      forms.set(value, form);
      return form;
    }

    function calculate(op: Op): Form {
      const operation = operationOf(op) ?? op.kind;
      const operands = op.operands.map(formOf);
      const [first, second, third] = operands;
      const areKnown = operands.slice(operation === 'copysign' ? 1 : 0).every((each) => typeof each === 'number');
      if (JUMPS.test(operation) && areKnown) obstacles.push(op);
      if (op.kind === 'select' && second !== undefined && second === third) return second;
      const areFloats = [...op.operands, ...op.results].every(({ type }) => isFloat(type));
      const reduced = !areFloats ? undefined : op.kind === 'convert' ? first : reduce(operation, operands);
      const zero = operands.slice(0, operation === 'div' ? 1 : 2).indexOf(0);
      if (reduced !== undefined && /^(mul|div|fma)$/.test(operation) && zero >= 0) vanishing.set(op, zero);
      const attributes = {
        ...op,
        operands,
        results: op.results.map(({ type }) => type.kind === 'scalar' && type.name),
        location: 0,
      };
      return reduced ?? symbolOf(JSON.stringify(attributes));
    }

    const contentsOf = (address: Operand): Form =>
      stored && writes.length === 0 && formOf(operandOf(stored)) === formOf(address)
        ? formOf(operandOf(stored, 1))
        : symbolOf(`load ${formOf(address)} ${writes.join()}`);

    function runLoop(loop: Op): void {
      if (!counterOf(loop, (op) => isRepeatable(op, memory))) obstacles.push(loop);
      const carried = carriedBy(loop);
      // What an iteration leaves unchanged is found by assuming so, and giving that up where it fails.
      let steady = carried.filter(({ param }) => isFloat(param.type));
      for (let count = -1; count !== steady.length;) {
        count = steady.length;
        for (const each of carried) {
          const form = steady.includes(each) ? formOf(each.init) : symbolOf(each.param);
          for (const value of [each.param, each.result ?? each.param]) forms.set(value, form);
        }
        for (const op of allOps(loop)) vanishing.delete(op);
        loop.regions.forEach((region, side) => runInner(loop, region, side));
        steady = steady.filter(({ init, next }) => formOf(next) === formOf(init));
      }
    }

    function runInner(op: Op, region: Region, side: number): void {
      const before = writes.length;
      region.ops.forEach(run);
      region.yields.forEach(formOf);
      if (writes.length === before) return;
      if (op.kind === 'loop') obstacles.push(op);
      else writes.push(`the last ${writes.length - before} in branch ${side} of ${formOf(operandOf(op))}`);
    }

    const inBranch = new Set(allOps(branch));
    /** Whether an access is to memory that only this branch uses. */
    const isScratch = (access: Op) =>
      memory.placesOf(operandOf(access)).every(
        (place) =>
          (isPrivate(place) || (isShared(place) && isUniform)) &&
          accessesByRoot(module, func)
            .get(place.root)
            ?.every(({ op }) => inBranch.has(op)),
      );

    function run(op: Op): void {
      if (op.operands.some(isVolatile)) obstacles.push(op);
      if (isPure(op) && op.results.length === 1) {
        forms.set(resultOf(op), points.has(resultOf(op)) ? formOf(resultOf(op)) : calculate(op));
      } else if (op.kind === 'load') {
        if (!isScratch(op)) forms.set(resultOf(op), contentsOf(operandOf(op)));
      } else if (op.kind === 'store' || op.kind === 'accumulate') {
        const value = formOf(operandOf(op, 1));
        if (isScratch(op)) return;
        if (value === (op.kind === 'store' ? contentsOf(operandOf(op)) : 0)) idle.push(op);
        else writes.push(`${op.kind} ${formOf(operandOf(op))} ${value}`);
      } else if (op.kind === 'if') {
        op.regions.forEach((region, side) => runInner(op, region, side));
        op.results.forEach((result, i) => {
          const form = formOf(at(regionOf(op).yields, i));
          forms.set(result, form === formOf(at(regionOf(op, 1).yields, i)) ? form : symbolOf(result));
        });
      } else if (op.kind === 'loop') {
        runLoop(op);
      } else if (op.kind === 'shuffle' && (isUniform || isWholeWarps(op))) {
        // The whole warp takes this branch, so what is a known number in one lane is that in all.
        const form = formOf(operandOf(op, 1));
        forms.set(resultOf(op), typeof form === 'number' ? form : symbolOf(resultOf(op)));
      } else if (op.kind !== 'alloc' && !(isCollective(op) && (isUniform || isWholeWarps(op)))) {
        obstacles.push(op);
      }
    }

    branch.ops.forEach(run);
    const outcome: Outcome = { yields: branch.yields.map(formOf), writes, idle, vanishing, assumed };
    return obstacles.length === 0 ? outcome : undefined;
  }
  return outcomeOf;
}
