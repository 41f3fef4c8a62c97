import { inductionsOf, tripBound } from '@kerngrad/analysis';
import { functionById, partsOf, sizeOf } from '@kerngrad/ir';
import type { Func, Module, Op, Region, Sweep, Value } from '@kerngrad/ir';
import type { Kept } from './choose-keepers';
import { isTaped, type UndoPlan } from './undo-plan';

/** More checkpoints than this save little replay, and every thread's storage is reserved on the device. */
const MOST_CHECKPOINTS = 256;
const TRIP_NUMBER_BYTES = 4;

/** The states that go on a tape. Counters do not: they follow from the trip's number. */
export const tapedStates = (sweep: Sweep): Value[] =>
  partsOf(sweep).states.filter((state) => !inductionsOf(sweep).some(({ param }) => param === state));

export interface TapeShape {
  readonly slots: number;
  /** Whether every trip has a slot of its own, or else some are replayed from checkpoints. */
  readonly storesAll: boolean;
  readonly bytes: number;
}

/** The tape of a sweep that may take `share` bytes beyond the one slot that it must have. */
export function shapeTape(sweep: Sweep, kept: readonly Kept[], share: number): TapeShape {
  const slotBytes = [
    ...tapedStates(sweep).map(({ type }) => sizeOf(type)),
    ...kept.map(({ keeper }) => keeper.slotBytes),
  ].reduce((a, b) => a + b, 0);
  const fitting = (bytes: number) => 1 + Math.floor(share / Math.max(1, bytes));
  const bound = Math.max(1, tripBound(sweep) ?? Infinity);
  const storesAll = sweep.strategy === 'store' || bound <= fitting(slotBytes);
  const bytes = storesAll ? slotBytes : slotBytes + TRIP_NUMBER_BYTES;
  const slots = Math.min(fitting(bytes), storesAll ? bound : MOST_CHECKPOINTS);
  return { slots, storesAll, bytes: slots * bytes };
}

/**
 * The most bytes in use at once when each tape and each growing log gets `share`. What undoes the forward loops of a
 * region is held throughout it, while its sweeps and calls come one after another.
 */
export function peakBytes(
  module: Module,
  func: Func,
  planOf: (func: Func) => UndoPlan,
  share: number,
  known = new Map<Func, number>(),
): number {
  const plan = planOf(func);
  const own = (kept: readonly Kept[] = []) => kept.reduce((total, { keeper }) => total + (keeper.ownBytes ?? share), 0);
  const held = (op: Op) =>
    own(plan.loops.get(op)) + (plan.loops.get(op) ?? []).reduce((total, { keeper }) => total + keeper.slotBytes, 0);

  function measure({ ops }: Region): { held: number; passing: number } {
    const total = { held: 0, passing: 0 };
    for (const op of ops) {
      const inner = op.regions.map(measure);
      const innerHeld = inner.reduce((sum, each) => sum + each.held, 0);
      let passing = Math.max(0, ...inner.map((each) => each.passing)) + (op.kind === 'if' ? 0 : innerHeld);
      if (op.kind === 'call') passing = peakBytes(module, functionById(module, op.callee), planOf, share, known);
      if (op.kind === 'sweep' && isTaped(op))
        passing += own(plan.states.get(op)) + shapeTape(op, plan.states.get(op) ?? [], share).bytes;
      total.held += held(op) + (op.kind === 'if' ? innerHeld : 0);
      total.passing = Math.max(total.passing, passing);
    }
    return total;
  }

  const { held: always, passing } = known.has(func) ? { held: known.get(func) ?? 0, passing: 0 } : measure(func.body);
  known.set(func, always + passing);
  return always + passing;
}

/** The largest share with which `peak` stays within the budget, or undefined if none does. */
export function largestShare(peak: (share: number) => number, budget: number): number | undefined {
  if (peak(budget) <= budget) return budget;
  if (peak(0) > budget) return undefined;
  let [fits, fails] = [0, budget];
  while (fails - fits > 1) {
    const middle = Math.floor((fits + fails) / 2);
    if (peak(middle) <= budget) fits = middle;
    else fails = middle;
  }
  return fits;
}
