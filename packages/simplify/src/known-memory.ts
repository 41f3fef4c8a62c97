import { cooperates, distanceBetween, isPrivate, isVolatile } from '@kerngrad/analysis';
import type { Access, Memory, Place } from '@kerngrad/analysis';
import { callEffectOf, contains, pointee, sizeOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

interface Fact {
  /** The address as the function being rewritten has it, which is what the analyses know. */
  readonly original: Operand;
  readonly places: readonly Place[];
  readonly value: Operand;
}

/** What is known to be at each address, by its rewritten pointer. */
export type KnownMemory = Map<Operand, Fact>;

const MAX_FACTS = 128;

export function remember(
  known: KnownMemory,
  memory: Memory,
  original: Operand,
  address: Operand,
  value: Operand,
): void {
  if (isVolatile(original)) return;
  const [oldest] = known.keys();
  if (oldest && known.size >= MAX_FACTS) known.delete(oldest);
  known.set(address, { original, places: memory.placesOf(original), value });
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
  for (const [address, { original, places }] of known) {
    const overwritten = written.some((access) => mayReach(func, memory, access, original));
    if (overwritten || (othersWrite && !places.every(isPrivate))) known.delete(address);
  }
}
