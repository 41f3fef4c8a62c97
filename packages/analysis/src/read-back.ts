/** Whether anything reads what a write left, without comparing every write with every read. */
import { at, lookup } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { cached, cachedInModule } from './cache';
import { accessesByRoot, loopsAround, mayObserve, positionsIn } from './dependence';
import { memoryOf, type Access } from './effects';
import { baseOf, offsetOf, widthOf } from './offsets';
import type { Root } from './places';
import { firstIndexWhere } from './search';

/** Reads in one loop that differ only in their position and in a constant offset. */
interface Group {
  /** What their addresses have in common. Unset for a read that is not a plain load. */
  readonly base: string | undefined;
  readonly inOrder: readonly Access[];
  readonly byOffset: readonly Access[];
}

const startOf = (func: Func, op: Op): number => lookup(positionsIn(func), op).start;

/** The groups of each root, the one that ends last first. */
const groupsIn = cachedInModule((module, func) =>
  cached((root: Root): Group[] => {
    const groups = new Map<string | Access, Access[]>();
    for (const read of accessesByRoot(module, func).get(root) ?? []) {
      if (!read.reads) continue;
      const [loop] = loopsAround(func, read.op);
      const parts = [baseOf(func, read), widthOf(read), loop && startOf(func, loop), ...read.place.path];
      const key = read.op.kind === 'load' ? parts.join() : read;
      const reads = groups.get(key) ?? [];
      reads.push(read);
      groups.delete(key);
      groups.set(key, reads);
    }
    return [...groups].toReversed().map(([key, inOrder]) => ({
      base: typeof key === 'string' ? baseOf(func, at(inOrder, 0)) : undefined,
      inOrder,
      byOffset: inOrder.toSorted((a, b) => offsetOf(func, a) - offsetOf(func, b)),
    }));
  }),
);

function isObserved(module: Module, func: Func, write: Access): boolean {
  const earliest = startOf(func, loopsAround(func, write.op).at(-1) ?? write.op);
  const observes = (read: Access) => read.op !== write.op && mayObserve(module, func, write, read);
  const base = baseOf(func, write);

  function isObservedBy({ base: common, inOrder, byOffset }: Group): boolean {
    if (base === undefined || common !== base) {
      const from = firstIndexWhere(inOrder, ({ op }) => startOf(func, op) >= earliest);
      for (let i = inOrder.length - 1; i >= from; i--) if (observes(at(inOrder, i))) return true;
      return false;
    }
    // A barrier shows the write to the last read if to any, and a later iteration to the lowest or the highest.
    if ([at(inOrder, -1), at(byOffset, 0), at(byOffset, -1)].some(observes)) return true;
    const offset = offsetOf(func, write);
    const from = firstIndexWhere(byOffset, (read) => offsetOf(func, read) + widthOf(read) > offset);
    const to = firstIndexWhere(byOffset, (read) => offsetOf(func, read) >= offset + widthOf(write));
    for (let i = to - 1; i >= from; i--) if (observes(at(byOffset, i))) return true;
    return false;
  }

  for (const group of groupsIn(module, func)(write.place.root)) {
    if (startOf(func, at(group.inOrder, -1).op) < earliest) return false;
    if (isObservedBy(group)) return true;
  }
  return false;
}

/** Whether the function may read back what this operation writes. */
export const isReadBack = (module: Module, func: Func, op: Op): boolean =>
  memoryOf(module, func)
    .accessesOf(op)
    .some((write) => isObserved(module, func, write));
