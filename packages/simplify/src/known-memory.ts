import { affineIn, cooperates, distanceBetween, isPrivate, isVolatile } from '@kerngrad/analysis';
import type { Access, Memory, Place } from '@kerngrad/analysis';
import { callEffectOf, contains, pointee, sizeOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

/** Some bytes, by the part of their address that is not constant and their range from there. */
interface Extent {
  readonly base: string;
  readonly start: number;
  readonly end: number;
}

/** It describes the address as the function being rewritten has it, which is what the analyses know. */
interface Fact {
  readonly extent: Extent;
  readonly places: readonly Place[];
  readonly value: Operand;
}

/** What is known to be at each address, by its rewritten pointer. */
export type KnownMemory = Map<Operand, Fact>;

/** Each write looks at every fact, so this bounds the cost. */
const MAX_FACTS = 1024;

function extentOf(func: Func, pointer: Operand): Extent {
  const address = affineIn(func)(pointer);
  const start = Number(address.constantTerm);
  return { base: address.minus(address.constantTerm).key, start, end: start + sizeOf(pointee(pointer)) };
}

export function remember(
  known: KnownMemory,
  func: Func,
  memory: Memory,
  original: Operand,
  address: Operand,
  value: Operand,
): void {
  if (isVolatile(original)) return;
  const [oldest] = known.size >= MAX_FACTS ? known.keys() : [];
  if (oldest) known.delete(oldest);
  known.set(address, { extent: extentOf(func, original), places: memory.placesOf(original), value });
}

function areApart(func: Func, a: Operand, b: Operand): boolean {
  const distance = distanceBetween(func, a, b);
  return distance !== undefined && (distance >= sizeOf(pointee(b)) || -distance >= sizeOf(pointee(a)));
}

/** Whether an access may reach the scalar at `address`. */
export const mayReach = (func: Func, memory: Memory, { op, pointer, place }: Access, address: Operand): boolean =>
  memory.mayAlias(memory.placesOf(address), [place]) &&
  !((op.kind === 'load' || op.kind === 'store') && areApart(func, address, pointer));

export const mayChangeAnything = (op: Op) =>
  op.kind === 'sweep' || op.kind === 'restore' || callEffectOf(op) === 'unknown';

/** Drops the facts that `op`, or anything inside it, may make untrue. */
export function forget(known: KnownMemory, func: Func, memory: Memory, op: Op): void {
  if (known.size === 0) return;
  if (contains(op, mayChangeAnything)) return known.clear();
  const written = memory.accessesIn(op).filter(({ writes }) => writes);
  const othersWrite = cooperates(op) || contains(op, ({ kind }) => kind === 'atomic');
  if (written.length === 0 && !othersWrite) return;
  for (const { op: write, pointer, place } of written) {
    const own = write.kind === 'store' ? extentOf(func, pointer) : undefined;
    const target = [place];
    known.forEach(({ extent, places }, address) => {
      const isApart = own && (extent.start >= own.end || extent.end <= own.start) && extent.base === own.base;
      if (!isApart && memory.mayAlias(places, target)) known.delete(address);
    });
  }
  if (othersWrite) known.forEach(({ places }, address) => places.every(isPrivate) || known.delete(address));
}
