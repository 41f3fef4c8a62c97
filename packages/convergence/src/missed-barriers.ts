/**
 * A companion takes the threads that skip a block's barrier to have returned. If they come to another one, the source
 * has the two meet. Most such branches never split a block, so only a run can tell, and the companion traps.
 */
import { blockUniformity, enclosing, invariantIn, isBlockBarrier, loopsAround, positionsIn } from '@kerngrad/analysis';
import { allOps, lookup, operandOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { isFence } from './check-convergence';
import { lateAccesses } from './late-accesses';

export interface WatchedBarriers {
  /** The barriers that a thread may skip on its way to one of `reached`. */
  readonly skipped: ReadonlySet<Op>;
  /** Those that it may then come to, and the accesses that it must not come to either. */
  readonly reached: ReadonlySet<Op>;
}

export const conditionsOf = (op: Op): readonly Operand[] => (op.kind === 'if' ? op.operands : regionOf(op).yields);

/** The branches and the loops around `op` that some threads may run and others not, innermost first. */
export function splitsAround(module: Module, func: Func, op: Op): ReturnType<typeof enclosing> {
  return enclosing(func, op).filter((outer) => !conditionsOf(outer.op).every(blockUniformity(module, func)));
}

/** Whether a thread that does not enter this region of `split` may reach the barrier afterwards. */
export function mayComeTo(
  func: Func,
  barrier: Op,
  { op: split, region }: { readonly op: Op; readonly region: number },
): boolean {
  const startOf = (op: Op) => lookup(positionsIn(func), op).start;
  const around = enclosing(func, barrier);
  const loops = loopsAround(func, split).filter((loop) => around.some(({ op }) => op === loop));
  if (around.some((outer) => outer.op === split && outer.region === region))
    return loops.some((loop) => split.kind !== 'if' || !invariantIn(loop, operandOf(split)));
  return loops.length > 0 || startOf(barrier) > startOf(split);
}

export function barriersToWatch(module: Module, func: Func): WatchedBarriers {
  const barriers = allOps(func.body).filter((op) => isBlockBarrier(op) && !isFence(op));
  const skipped = new Set<Op>();
  const reached = new Set<Op>();
  for (const barrier of barriers) {
    const splits = splitsAround(module, func, barrier);
    if (splits.length === 0) continue;
    const isOnTheWay = (op: Op) => splits.some((split) => mayComeTo(func, op, split));
    const later = barriers.filter(isOnTheWay);
    // A thread that is sure to trap at a later barrier need not be stopped before.
    const isCaught = later.some((each) => func.body.ops.includes(each));
    if (!isCaught) later.push(...lateAccesses(module, func, barrier, isOnTheWay));
    if (later.length > 0) skipped.add(barrier);
    for (const each of later) reached.add(each);
  }
  return { skipped, reached };
}
