/**
 * A barrier waits for the threads that skip it until they return, so all that they do comes before what follows the barrier.
 * In a companion they go on only after it.
 */
import {
  affineIn,
  blockUniformity,
  distanceBetween,
  isPrivate,
  isShared,
  loopsAround,
  memoryOf,
  overlaps,
  positionsIn,
  type Access,
} from '@kerngrad/analysis';
import { lookup, type Func, type Module, type Op } from '@kerngrad/ir';

/** Whether two accesses by different threads can give another result in the other order. */
function dependOnOrder(module: Module, func: Func, a: Access, b: Access): boolean {
  if (!overlaps(a.place, b.place) || (a.op.kind === 'accumulate' && b.op.kind === 'accumulate')) return false;
  if (a.op.kind === 'atomic' && b.op.kind === 'atomic') return false;
  if (!(a.writes && b.reads) && !(a.reads && b.writes) && !(a.writes && b.writes && isShared(a.place))) return false;
  const distance = distanceBetween(func, a.pointer, b.pointer);
  if (distance === undefined || a.op.kind === 'call' || b.op.kind === 'call') return true;
  if (distance === 0n) return blockUniformity(module, func)(a.pointer);
  // As in `y[3 * i]` and `y[3 * j + 1]`, no step may be small enough to close the gap.
  return affineIn(func)(a.pointer).terms.some(
    ({ factors, coefficient }) =>
      factors.some(({ value }) => value.type.kind !== 'pointer') && coefficient ** 2n <= distance ** 2n,
  );
}

/** Of the operations that a thread `mayComeTo` after it has skipped the barrier, those for which this order matters. */
export function lateAccesses(module: Module, func: Func, barrier: Op, mayComeTo: (op: Op) => boolean): Op[] {
  const startOf = (op: Op) => lookup(positionsIn(func), op).start;
  const accesses = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place }) => !isPrivate(place));
  const from = startOf(loopsAround(func, barrier).at(-1) ?? barrier);
  const following = accesses.filter(({ op }) => startOf(op) > from);
  return following
    .filter((access) => mayComeTo(access.op) && following.some((other) => dependOnOrder(module, func, access, other)))
    .map(({ op }) => op);
}
