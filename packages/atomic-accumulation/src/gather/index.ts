import { definitionsIn, enclosing, isBlockBarrier, staticSharedBytes } from '@kerngrad/analysis';
import { allOps, contains, createBuilder, mapOps, regionOf, sizeOf, withDecisions } from '@kerngrad/ir';
import type { Func, Module, Op, Target } from '@kerngrad/ir';
import { decisionsFor, isOpen } from '../loops';
import { gatherAll, stage, type Staged } from './build';
import { planLoop, stagedFloats, type Plan } from './plan';

function choiceFor({ gathers, iterations }: Plan) {
  const shape = [...new Set(gathers.map(({ axis }) => `blockDim.${axis} is ${iterations}`))].sort().join(' and ');
  return {
    choice: 'gather',
    reason: `a row or column of the block adds to the same cells, so where ${shape} each thread sums one cell for all of it`,
  };
}

/** Whether every thread of the block reaches the operation, as they do the barrier beside it. */
function isAmongBarriers(func: Func, op: Op): boolean {
  const [parent] = enclosing(func, op);
  return (parent ? regionOf(parent.op, parent.region) : func.body).ops.some(isBlockBarrier);
}

/** Staging happens before the outermost operation around the loop that defines none of what is staged. */
function stagingPoint(func: Func, plan: Plan): Op {
  const around = (op: Op) => enclosing(func, op).map((outer) => outer.op);
  const definers = [...plan.flags, ...stagedFloats(plan)].flatMap((value) => definitionsIn(func).get(value) ?? []);
  const holders = new Set(definers.flatMap((op) => [op, ...around(op)]));
  return around(plan.loop).findLast((op) => !holders.has(op)) ?? plan.loop;
}

/**
 * Turns the scatter of a short loop into a gather, where it has as many iterations as the block has threads along an
 * axis and those threads add to the same cells, as in a tiled matrix product. Other blocks still run the loop as it
 * was.
 */
export function gatherLoops(module: Module, func: Func, target: Target): Func {
  if (func.kind !== 'kernel') return func;
  const b = createBuilder(func.location);
  const gathered = new Map<Op, { readonly plan: Plan; readonly staged: Staged }>();
  const stagings = new Map<Op, readonly Op[]>();
  let budget = target.staticSharedBytes - staticSharedBytes(func);
  for (const op of allOps(func.body)) {
    const isCandidate = op.kind === 'loop' && contains(op, isOpen) && isAmongBarriers(func, op);
    const plan = isCandidate ? planLoop(module, func, op, target) : undefined;
    const bytes = plan
      ? stagedFloats(plan).reduce((total, { type }) => total + target.maxBlockThreads * sizeOf(type), 0)
      : 0;
    if (!plan || bytes > budget) continue;
    budget -= bytes;
    b.location = op.location;
    const before = stagingPoint(func, plan);
    const { ops } = b.block(() => gathered.set(op, { plan, staged: stage(b, plan, target) }));
    stagings.set(before, [...(stagings.get(before) ?? []), ...ops]);
  }
  if (gathered.size === 0) return func;

  const body = mapOps(func.body, (op, original) => {
    const found = gathered.get(original);
    b.location = op.location;
    return b.block(() => {
      stagings.get(original)?.forEach(b.keep);
      if (!found) return b.keep(op);
      const gathering = b.block(() => gatherAll(b, found.plan, found.staged));
      b.barrier();
      b.branch(found.staged.applies, gathering, { ops: [op], yields: [] });
      b.barrier();
    }).ops;
  });
  const decisions = [...gathered.values()].flatMap(({ plan }) =>
    decisionsFor(
      module,
      func,
      plan.gathers.map(({ site }) => site),
      choiceFor(plan),
    ),
  );
  return withDecisions({ ...func, body }, decisions);
}
