import { functionById } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';
import type { Kept } from './choose-save-strategies';
import { shapeTape, tapeBytes } from './shape';
import type { UndoPlan } from './undo-plan';

/** The bytes that it takes to save some memory at one program point. */
export const undoBytes = ({ saveStrategy }: Kept, share: number): number =>
  saveStrategy.slotBytes + saveStrategy.ownBytes(1, share);

/**
 * The most bytes in use at once when each tape and each growing log gets `share`. What undoes the forward loops of a
 * region, and the tapes that they fill, are held throughout it, while its other sweeps and calls come one after another.
 */
export function peakBytes(
  module: Module,
  func: Func,
  planOf: (func: Func) => UndoPlan,
  share: number,
  known = new Map<Func, number>(),
): number {
  const plan = planOf(func);
  const held = (op: Op) => (plan.loops.get(op) ?? []).reduce((total, kept) => total + undoBytes(kept, share), 0);
  function taped(op: Op): number {
    const contents = plan.tapes.get(op);
    return contents ? tapeBytes(contents, shapeTape(contents, share, plan.place), share) : 0;
  }

  function measure({ ops }: Region): { held: number; passing: number } {
    const total = { held: 0, passing: 0 };
    for (const op of ops) {
      const inner = op.regions.map(measure);
      const innerHeld = inner.reduce((sum, each) => sum + each.held, 0);
      let passing = Math.max(0, ...inner.map((each) => each.passing)) + (op.kind === 'if' ? 0 : innerHeld);
      if (op.kind === 'call') passing = peakBytes(module, functionById(module, op.callee), planOf, share, known);
      if (plan.firstPasses.has(op)) total.held += taped(op);
      else passing += taped(op);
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
  let fits = 0;
  let fails = budget;
  while (fails - fits > 1) {
    const middle = Math.floor((fits + fails) / 2);
    if (peak(middle) <= budget) fits = middle;
    else fails = middle;
  }
  return fits;
}
