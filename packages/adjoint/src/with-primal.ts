import { DEREFERENCE, isBlockBarrier, isExternal, isWarpCollective, memoryOf, overlaps } from '@kerngrad/analysis';
import type { Place } from '@kerngrad/analysis';
import { allOps, cloneRegion, outlineOf, withOrigin } from '@kerngrad/ir';
import type { Builder, Func, Module, Op } from '@kerngrad/ir';
import { enteringLanes } from './entering-lanes';
import { isWrite, primalOf, shadowClearingIn } from './forward-sweep';

/** When an adjoint makes the primal's writes for good. Both are empty without `--with-primal`. */
export interface PrimalWrites {
  /** To arrays that are never read: on the way to the reverse sweep, at no extra cost. */
  readonly early: ReadonlySet<Op>;
  /** The others, if the caller sees any of them: in a second run of the primal, as the reverse sweep needs the old data. */
  readonly late: ReadonlySet<Op>;
}

export function primalWritesOf(module: Module, func: Func): PrimalWrites {
  if (!func.companion?.withPrimal) return { early: new Set(), late: new Set() };
  const memory = memoryOf(module, func);
  const clearsShadow = shadowClearingIn(module, func);
  const writes = outlineOf(func.body).filter((op) => isWrite(op) && !clearsShadow(op));
  const placesOf = (op: Op) => memory.accessesOf(op).map(({ place }) => place);
  const isCopy = ({ root, path }: Place) =>
    !path.includes(DEREFERENCE) && func.params.some(({ value, passing }) => value === root.value && passing === 'copy');
  const isSeen = (place: Place) => isExternal(place) && !isCopy(place);

  // Writes to one place must stay in order, so one late write makes the others late.
  const busy = memory.accessesIn(func.body).flatMap(({ op, reads, place }) => (reads && !isWrite(op) ? [place] : []));
  const late = new Set<Op>();
  const isLate = (place: Place) => !isSeen(place) || busy.some((other) => overlaps(other, place));
  for (let size = -1; size !== late.size;) {
    size = late.size;
    for (const op of writes.filter((each) => !late.has(each) && placesOf(each).some(isLate))) {
      late.add(op);
      busy.push(...placesOf(op));
    }
  }
  return {
    early: new Set(writes.filter((op) => !late.has(op))),
    late: [...late].flatMap(placesOf).some(isSeen) ? late : new Set(),
  };
}

/** Runs the primal again for these writes, once every thread has put back what it changed. */
export function repeatPrimal(b: Builder, module: Module, func: Func, writes: ReadonlySet<Op>): void {
  const ops = allOps(func.body);
  b.location = func.location;
  if (ops.some(isBlockBarrier)) b.barrier();
  else if (ops.some(isWarpCollective)) b.add({ kind: 'barrier', scope: 'warp', operands: [enteringLanes(func)] });
  // Shared arrays and globals were declared for the first run, and serve again.
  const rest = func.body.ops.filter((op) => op.kind !== 'global' && (op.kind !== 'alloc' || op.space === 'private'));
  const primal = primalOf(module, { ops: rest, yields: [] }, undefined, writes);
  cloneRegion(primal, new Map(), (value) => withOrigin(value, undefined)).ops.forEach(b.keep);
}
