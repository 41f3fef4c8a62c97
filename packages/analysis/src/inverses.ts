import { carriedBy, constant, isFloat, isInteger, isValue, operandOf, partsOf, sizeOf } from '@kerngrad/ir';
import type { BinaryOperator, Operand, Sweep, Value } from '@kerngrad/ir';
import { isRepeatable, type Memory } from './effects';
import { definitionsInside, sliceOf, type Invariant } from './invariance';
import { sameBits } from './loops';
import { changingStatesOf, neededStatesOf } from './sweeps';

/** `state <operator>= by`, where `by` can be computed again while going backwards. */
export interface Update {
  readonly operator: BinaryOperator;
  readonly by: Invariant;
}

/** A state whose value at the start of an iteration follows from `next`, its value at the end, by undoing `updates`. */
export interface Inverse {
  readonly state: Value;
  readonly next: Value;
  readonly updates: readonly Update[];
}

const EXACT: readonly BinaryOperator[] = ['add', 'sub', 'xor'];
const ROUNDING: readonly BinaryOperator[] = ['add', 'sub', 'mul', 'div'];

/** The updates that lead from `state` to `value`, first to last, if all that they use follows from `known`. */
function updatesTo(sweep: Sweep, memory: Memory, state: Value, value: Operand, known: Value[]): Update[] | undefined {
  const updates: Update[] = [];
  const recomputable = (operand: Operand) => {
    const slice = sliceOf(sweep, [operand], (op) => isRepeatable(op, memory), known);
    return slice && { value: operand, slice };
  };
  for (let current = sameBits(sweep, value); current !== state;) {
    const op = isValue(current) ? definitionsInside(sweep).get(current) : undefined;
    if (op?.kind === 'unary' && op.operator === 'neg' && isFloat(state.type)) {
      updates.unshift({ operator: 'mul', by: { value: constant(state.type, -1), slice: [] } });
      current = operandOf(op);
      continue;
    }
    if (op?.kind !== 'binary' || !(isFloat(state.type) ? ROUNDING : EXACT).includes(op.operator)) return undefined;
    const right = recomputable(operandOf(op, 1));
    const by = right ?? (op.operator === 'sub' || op.operator === 'div' ? undefined : recomputable(operandOf(op)));
    if (!by) return undefined;
    updates.unshift({ operator: op.operator, by });
    current = sameBits(sweep, operandOf(op, right ? 0 : 1));
  }
  return updates;
}

/** Solves for the candidates one by one, given the next values of them all. Those that resist are left out. */
function solve(sweep: Sweep, memory: Memory, candidates: readonly Omit<Inverse, 'updates'>[]): Inverse[] {
  const counted = partsOf(sweep).states.filter((state) => !changingStatesOf(sweep).includes(state));
  const known = [...counted, ...candidates.map(({ next }) => next)];
  const solved: Inverse[] = [];
  for (let before = -1; before !== solved.length;) {
    before = solved.length;
    for (const { state, next } of candidates) {
      const updates = solved.some((each) => each.state === state)
        ? undefined
        : updatesTo(sweep, memory, state, next, known);
      if (!updates) continue;
      solved.push({ state, next, updates });
      known.push(state);
    }
  }
  return solved.length === candidates.length ? solved : solve(sweep, memory, solved);
}

/**
 * The states that the reverse body gets by running their updates backwards, each after those that it uses. That is
 * exact for integers; floating-point states round, and count only under the `invert` strategy.
 */
export function inversesOf(sweep: Sweep, memory: Memory): Inverse[] {
  const qualifies = ({ type }: Value) =>
    isInteger(type) || (sweep.strategy === 'invert' && isFloat(type) && sizeOf(type) >= 4);
  const candidates = carriedBy(sweep).flatMap(({ param, next }) =>
    changingStatesOf(sweep).includes(param) && qualifies(param) && isValue(next) ? [{ state: param, next }] : [],
  );
  const solved = solve(sweep, memory, candidates);
  const isAmong = (used: ReadonlySet<Operand>) => (each: Inverse) => used.has(each.state) || used.has(each.next);
  const used = new Set<Operand>(neededStatesOf(sweep));
  for (let size = -1; size !== used.size;) {
    size = used.size;
    for (const { by } of solved.filter(isAmong(used)).flatMap(({ updates }) => updates))
      for (const operand of [by.value, ...by.slice.flatMap(({ operands }) => operands)]) used.add(operand);
  }
  return solved.filter(isAmong(used));
}
