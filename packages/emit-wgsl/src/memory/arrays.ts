// How each array is declared. A struct's fields become neighbouring cells, so data keeps the layout that C gives it.
import { loopsAround } from '@kerngrad/analysis';
import {
  INT,
  UNSIGNED,
  allOps,
  arrayOf,
  at,
  contains,
  isConstant,
  isFloat,
  newValue,
  operandOf,
  pointee,
  pointerTo,
  sameType,
  sizeOf,
  unsignedOf,
} from '@kerngrad/ir';
import type { Func, Op, Type, Value } from '@kerngrad/ir';
import { synchronizes } from '@kerngrad/portable';
import type { Root } from './roots';

export const WORD_BYTES = 4;

export interface MemoryArray {
  readonly root: Root;
  /** What the lowered accesses take in the place of an address. They take the cell's index last, unless it `isScalar`. */
  readonly value: Value;
  readonly cell: Type;
  /** Each access is of one whole cell. Otherwise the cells are words, and an access may be of part of one, or of two. */
  readonly isTyped: boolean;
  readonly isScalar: boolean;
  /** What its cells are to the atomics, if it has any. */
  readonly word: Type | undefined;
  /** Some atomic must see the sum as it stands, so no addition may take it out of memory for a while. */
  readonly isWatched: boolean;
  readonly isWritten: boolean;
  /** Threads may pass data through it, so a barrier must order its accesses. */
  readonly isExchanged: boolean;
}

/** A pointer is held in memory as its array's tag and its index. A double is only ever cleared. */
export function heldAs(op: Op): Type {
  const type = pointee(operandOf(op));
  return type.kind === 'pointer' || (type.kind === 'scalar' && type.name === 'double') ? unsignedOf(8) : type;
}

const isAtomicSum = (op: Op) => op.kind === 'accumulate' && op.sharing !== 'plain';
const isTake = (op: Op) => op.kind === 'atomic' && op.operation === 'exchange' && isConstant(operandOf(op, 1), 0);
const isOnFloats = (op: Op) => op.kind !== 'atomic' || op.operation === 'add' || op.operation === 'exchange';
export const isAtomicAccess = (op: Op): boolean => op.kind === 'atomic' || isAtomicSum(op);
const isWrite = (op: Op) => op.kind === 'store' || op.kind === 'accumulate' || isAtomicAccess(op);

/** Whether a barrier may come after one of the accesses, and before one of them. */
function spansBarrier(func: Func, accesses: readonly Op[]): boolean {
  const ops = allOps(func.body);
  const between = ops.slice(ops.indexOf(at(accesses, 0)), ops.indexOf(at(accesses, -1)));
  return (
    between.some(synchronizes) ||
    accesses.some((op) => loopsAround(func, op).some((loop) => contains(loop, synchronizes)))
  );
}

export interface MemoryOptions {
  /** A kernel's parameter for the number of a trap. */
  readonly status?: Value | undefined;
  readonly hasFloatAtomics: boolean;
}

export function arrayFor(root: Root, unit: number, func: Func, options: MemoryOptions): MemoryArray {
  const { accesses, alloc, value } = root;
  const isStatus = value === options.status;
  const isPrivate = alloc?.space === 'private';
  const types = accesses.map(heldAs);
  const [first = isStatus ? INT : UNSIGNED] = types;
  const hasAtomics = !isPrivate && accesses.some(isAtomicAccess);
  // A buffer has no cell smaller than a word, and an atomic cell is exactly one.
  const fits = hasAtomics ? unit === WORD_BYTES : alloc !== undefined || unit >= WORD_BYTES;
  const isTyped = isStatus || (fits && types.length > 0 && types.every((type) => sizeOf(type) === unit));
  const cell = !isTyped ? UNSIGNED : types.every((type) => sameType(type, first)) ? first : unsignedOf(unit);
  const sharesWords = !isTyped && !isPrivate && accesses.some((op) => isWrite(op) && sizeOf(heldAs(op)) < WORD_BYTES);
  const hasLength = alloc !== undefined && alloc.space !== 'dynamic-shared';
  const isScalar = hasLength && isTyped && pointee(value).kind !== 'array' && sizeOf(pointee(value)) === unit;
  const length = Math.max(1, Math.ceil(sizeOf(pointee(value)) / sizeOf(cell)));
  const isWritten = accesses.some(isWrite) || isStatus;
  const staysFloat = options.hasFloatAtomics && !alloc && accesses.every(isOnFloats);
  const word = isFloat(cell) && !staysFloat ? UNSIGNED : cell;
  return {
    root,
    value: newValue(pointerTo(hasLength && !isScalar ? arrayOf(cell, length) : cell), value.name),
    cell,
    isTyped,
    isScalar,
    word: hasAtomics || sharesWords || isStatus ? word : undefined,
    isWatched: accesses.some((op) => (op.kind === 'atomic' && !isTake(op)) || sizeOf(heldAs(op)) < WORD_BYTES),
    isWritten,
    isExchanged: isWritten && !isStatus && !accesses.every(isAtomicSum) && spansBarrier(func, accesses),
  };
}
