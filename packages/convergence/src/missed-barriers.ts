/**
 * A companion takes the threads that skip a block's barrier to have returned. If they come to another one, the source
 * has the two meet. Most such branches never split a block, so only a run can tell, and the companion traps.
 */
import { blockUniformity, enclosing, invariantIn, isBlockBarrier, loopsAround, positionsIn } from '@kerngrad/analysis';
import { allOps, lookup, operandOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { isFence } from './check-convergence';

export interface WatchedBarriers {
  /** Those that a thread may skip on its way to another. */
  readonly skipped: ReadonlySet<Op>;
  /** Those that it may then come to. */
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
    const later = splitsAround(module, func, barrier).flatMap((split) =>
      barriers.filter((each) => mayComeTo(func, each, split)),
    );
    if (later.length > 0) skipped.add(barrier);
    for (const each of later) reached.add(each);
  }
  return { skipped, reached };
}
