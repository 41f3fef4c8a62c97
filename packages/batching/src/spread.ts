import { memoryOf, type Access } from '@kerngrad/analysis';
import { allOps, at, carriedBy, definitions, freeValues, functionById, operandOf, regionOf } from '@kerngrad/ir';
import type { Call, Func, Module, Op, Operand, Region } from '@kerngrad/ir';

/** What differs between the copies of a function. Everything else is computed once. */
export interface Spread {
  /** A pointer is among these if what it points at differs. */
  readonly values: ReadonlySet<Operand>;
  /** The operations that run once for each copy, with all that they contain. */
  readonly repeated: ReadonlySet<Op>;
  /** Writes that differ, to memory of the caller's of which there is only one copy. */
  readonly clashes: readonly Access[];
}

/** The spread of a callee, given which of its arguments differ. */
export type CalleeSpread = (callee: Func, differing: readonly boolean[]) => Spread;

/** Follows the parameters that differ through data, control and memory. */
export function spreadIn(module: Module, func: Func, differing: readonly boolean[], inCallee: CalleeSpread): Spread {
  const memory = memoryOf(module, func);
  const values = new Set<Operand>(func.params.filter((_, i) => differing[i]).map(({ value }) => value));
  const repeated = new Set<Op>();
  const clashes = new Set<Access>();
  const differs = (operand: Operand) => values.has(operand);

  function write(op: Op): void {
    for (const access of memory.accessesIn(op).filter(({ writes }) => writes)) {
      const { value, space } = access.place.root;
      if (space !== 'parameter' && space !== 'global') values.add(value);
      else if (!differs(value)) clashes.add(access);
    }
  }

  function repeat(op: Op): void {
    if (repeated.has(op)) return;
    for (const inner of allOps(op)) repeated.add(inner);
    for (const value of definitions({ ops: [op], yields: [] }).keys()) values.add(value);
    write(op);
  }

  function visitCall(op: Call): void {
    const callee = functionById(module, op.callee);
    const inner = inCallee(callee, op.operands.map(differs));
    op.results.forEach((result, i) => inner.values.has(at(callee.body.yields, i)) && values.add(result));
    write(op);
  }

  function visitLoop(op: Op): void {
    // A search for a root stands for one equation, so it cannot take several.
    const isSearch = op.kind === 'implicit' || (op.kind === 'loop' && op.hints.search !== undefined);
    if ((isSearch ? [...freeValues(op)] : regionOf(op).yields).some(differs)) return repeat(op);
    for (const { param, init, next, result } of carriedBy(op)) {
      if (differs(init) || differs(next)) values.add(param).add(result ?? param);
    }
    op.regions.forEach(visit);
  }

  function visitBranch(op: Op): void {
    if (differs(operandOf(op))) return repeat(op);
    op.regions.forEach(visit);
    op.results.forEach((result, i) => op.regions.some(({ yields }) => differs(at(yields, i))) && values.add(result));
  }

  function visit({ ops }: Region): void {
    for (const op of ops) {
      if (op.kind === 'if') visitBranch(op);
      else if (op.regions.length) visitLoop(op);
      else if (!op.operands.some(differs) && !op.results.some(differs)) continue;
      else if (op.kind === 'call') visitCall(op);
      else repeat(op);
    }
  }

  for (let size = -1; size !== values.size + repeated.size;) {
    size = values.size + repeated.size;
    visit(func.body);
  }
  return { values, repeated, clashes: [...clashes] };
}
