import {
  blockUniformity,
  isPrivate,
  isShared,
  isVolatile,
  isWarpCollective,
  memoryOf,
  overlaps,
} from '@kerngrad/analysis';
import { contains, createBuilder, fullMask, makeOp, mapOps, operandOf } from '@kerngrad/ir';
import type { Func, Module, Op, Target } from '@kerngrad/ir';

/** The stores that another lane may read with no barrier, as `volatile` on one side or the other says. */
function storesInLockstep(module: Module, func: Func, target: Target): Set<Op> {
  // In global memory a tangent's accesses keep the primal's order, and no more is asked of it, unless the
  // target has no warps to run in step.
  const fencesGlobals = func.companion?.mode === 'reverse' || target.emulatesWarps;
  const accesses = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place }) => (fencesGlobals ? !isPrivate(place) : isShared(place)));
  const marked = accesses.filter(({ pointer }) => isVolatile(pointer));
  if (marked.length === 0) return new Set();
  const stores = accesses.filter(
    ({ op, pointer, place }) =>
      (op.kind === 'store' || op.kind === 'accumulate') &&
      (isVolatile(pointer) ? accesses : marked).some((other) => other.reads && overlaps(other.place, place)),
  );
  return new Set(stores.map(({ op }) => op));
}

/** Code that relies on a warp running in step through volatile memory gets the barriers that it implies. */
export function fenceVolatileStores(module: Module, func: Func, target: Target): Func {
  const stores = storesInLockstep(module, func, target);
  if (stores.size === 0) return func;
  const isUniform = blockUniformity(module, func);
  // The lanes that take no part in a branch read what it stores, before it and after it.
  const splitsLanes = (op: Op) =>
    op.kind === 'if' && !isUniform(operandOf(op)) && contains(op, (inner) => stores.has(inner));
  const b = createBuilder(func.location);
  const body = b.region(() => {
    const lanes =
      func.kind === 'kernel' || contains(func.body, isWarpCollective)
        ? fullMask(target)
        : b.value({ kind: 'vote', mode: 'active' }, target.maskType, 'lanes');
    const fenced = mapOps(func.body, (op, original) => {
      const fence = () => makeOp({ kind: 'barrier', scope: 'warp', isFence: true, operands: [lanes] }, op.location);
      return stores.has(original) || splitsLanes(original) ? [fence(), op, fence()] : op;
    });
    for (const op of fenced.ops) b.keep(op);
    return fenced.yields;
  });
  return { ...func, body };
}
