/** Long code has many accesses that differ only by a constant. A few of them can answer for all. */
import { pointee, sizeOf } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { mayCollideAcrossIterations } from './dependence';
import type { Access } from './effects';
import { affineIn } from './indices/affine';
import type { Root } from './places';

export const widthOf = ({ pointer }: Access): number => sizeOf(pointee(pointer));

export const offsetOf = (func: Func, { pointer }: Access): number => Number(affineIn(func)(pointer).constantTerm);

/** Equal for accesses whose addresses differ by a constant. A call has none, as it may reach any distance. */
export function baseOf(func: Func, { op, pointer }: Access): string | undefined {
  if (op.kind !== 'load' && op.kind !== 'store' && op.kind !== 'accumulate' && op.kind !== 'take') return undefined;
  const address = affineIn(func)(pointer);
  return address.minus(address.constantTerm).key;
}

/** By root: of the accesses that differ only in their offset, the lowest and the highest. */
function extremesOf(func: Func, accesses: readonly Access[]): Map<Root, Access[]> {
  const byRoot = new Map<Root, Map<string | Access, [lowest: Access, highest: Access]>>();
  for (const access of accesses) {
    const base = baseOf(func, access);
    const key = base === undefined ? access : [base, widthOf(access), ...access.place.path].join();
    const groups = byRoot.get(access.place.root) ?? new Map<string | Access, [Access, Access]>();
    const [lowest, highest] = groups.get(key) ?? [access, access];
    const offset = offsetOf(func, access);
    groups.set(key, [
      offset < offsetOf(func, lowest) ? access : lowest,
      offset > offsetOf(func, highest) ? access : highest,
    ]);
    byRoot.set(access.place.root, groups);
  }
  return new Map([...byRoot].map(([root, groups]) => [root, [...new Set([...groups.values()].flat())]]));
}

/** Whether `mayCollideAcrossIterations` holds for any pair from the two lists. */
export function anyCollideAcrossIterations(
  module: Module,
  func: Func,
  loop: Op,
  first: readonly Access[],
  second: readonly Access[],
): boolean {
  const others = extremesOf(func, second);
  return [...extremesOf(func, first)].some(([root, accesses]) =>
    accesses.some((a) => others.get(root)?.some((b) => mayCollideAcrossIterations(module, func, loop, a, b))),
  );
}
