// The grid's barrier is reversed as a block's is. That needs every block to go through the same barriers.
import { dependents, enclosing, isGridBarrier } from '@kerngrad/analysis';
import { allOps, contains, functionById, refuse } from '@kerngrad/ir';
import type { Func, Module, Op, Target } from '@kerngrad/ir';
import { isFence } from './check-convergence';
import { conditionsOf, mayComeTo } from './missed-barriers';

const readsBlockIndex = (module: Module, op: Op): boolean =>
  op.kind === 'call'
    ? contains(functionById(module, op.callee).body, (inner) => readsBlockIndex(module, inner))
    : op.kind === 'builtin' && op.variable === 'blockIdx';

/** Refuses where blocks may meet at different barriers of the grid, which no block could notice as it runs. */
export function checkGridBarriers(module: Module, func: Func, target: Target): void {
  const barriers = allOps(func.body).filter((op) => isGridBarrier(op) && !isFence(op));
  const [first] = barriers;
  if (!first) return;
  if (!target.hasGridBarrier) {
    refuse(
      first.location,
      `grid-wide synchronisation is not supported for ${target.name}`,
      'Split the kernel in two at this point, or use --target cuda.',
    );
  }
  const differs = dependents(func.body, [], (op) => readsBlockIndex(module, op));
  for (const barrier of barriers) {
    const splits = enclosing(func, barrier).filter(({ op }) => conditionsOf(op).some((each) => differs.has(each)));
    if (!splits.some((split) => barriers.some((other) => mayComeTo(func, other, split)))) continue;
    refuse(
      barrier.location,
      'some blocks may skip this barrier of the grid, and meet the others at a later one',
      'Call sync outside the branch or the loop, or give that a condition which does not depend on blockIdx.',
    );
  }
}
