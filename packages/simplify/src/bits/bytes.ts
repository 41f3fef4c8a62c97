// What is known of an integer's bits and bytes, through the operations that only move them.
import { cachedByCode, definerIn, isBitCast, operationOf } from '@kerngrad/analysis';
import {
  PERMUTE_BYTES,
  at,
  isBool,
  isFloat,
  isInteger,
  isSigned,
  isValue,
  lowBits,
  operandOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Value } from '@kerngrad/ir';

/** One byte of a value, or a constant one. */
export type Byte = { readonly of: Value; readonly index: number } | number;

const DEEPEST = 64;

export const integerIn = (operand: Operand | undefined): bigint | undefined =>
  operand?.kind === 'constant' && typeof operand.value === 'bigint'
    ? BigInt.asUintN(8 * sizeOf(operand.type), operand.value)
    : undefined;

const byteAt = (bits: bigint, index: number) => Number((bits >> BigInt(8 * index)) & 0xffn);

function bytesOfFloat(value: number, size: number): number[] | undefined {
  if (size < 4) return Object.is(value, 0) ? [0, 0] : undefined;
  return [...new Uint8Array((size === 4 ? Float32Array : Float64Array).of(value).buffer)];
}

/** The bits of an integer that may be set. */
export function possibleBits(func: Func, operand: Operand, depth = 0): bigint {
  const all = isBool(operand.type) ? 1n : lowBits(8 * sizeOf(operand.type));
  const op = depth < 8 ? definerIn(func, operand) : undefined;
  if (!op || !isInteger(operand.type)) return integerIn(operand) ?? all;
  const input = (index: number) => possibleBits(func, operandOf(op, index), depth + 1);
  const spreadsSign = () => {
    const { type } = operandOf(op);
    return isSigned(type) && input(0) >> BigInt(8 * sizeOf(type) - 1) !== 0n;
  };
  const count = integerIn(op.operands[1]);
  const operation = operationOf(op);
  if (operation === 'and') return input(0) & input(1);
  if (operation === 'or' || operation === 'xor') return input(0) | input(1);
  if (operation === 'select') return input(1) | input(2);
  if (operation === 'shl' && count !== undefined) return (input(0) << count) & all;
  if (operation === 'shr' && count !== undefined && !spreadsSign()) return input(0) >> count;
  if (operation === 'mul' && count) return (all * (count & -count)) & all;
  if (operation !== 'convert' || isFloat(operandOf(op).type) || operandOf(op).type.kind === 'pointer') return all;
  return (spreadsSign() ? input(0) | ~lowBits(8 * sizeOf(operandOf(op).type)) : input(0)) & all;
}

/** Where each byte of a scalar comes from, from the lowest on. A byte that is computed is the scalar's own. */
export const bytesIn = cachedByCode((func: Func): ((operand: Operand) => readonly Byte[] | undefined) => {
  const known = new Map<Value, readonly Byte[]>();

  function moved(op: Op, size: number, depth: number): (Byte | undefined)[] {
    const input = (index = 0) => bytesOf(operandOf(op, index), depth + 1) ?? [];
    const each = (byte: (index: number) => Byte | undefined) => Array.from({ length: size }, (_, i) => byte(i));
    if (isBitCast(op)) return [...input()];
    if (!op.operands.every(({ type }) => isInteger(type)) || !op.results.every(({ type }) => isInteger(type)))
      return [];
    const above = op.operands[0] && isSigned(operandOf(op).type) ? undefined : 0;
    const last = integerIn(op.operands.at(-1));
    const operation = operationOf(op);
    if (operation === 'convert') return each((i) => input()[i] ?? above);
    if (operation === 'or' || operation === 'add')
      return each((i) => (input()[i] === 0 ? input(1)[i] : input(1)[i] === 0 ? input()[i] : undefined));
    if (last === undefined) return [];
    if (operation === PERMUTE_BYTES) return each((i) => [...input(), ...input(1)][Number(last >> BigInt(4 * i)) & 7]);
    if (operation === 'and') return byteMask(last, size) ? each((i) => (byteAt(last, i) === 0 ? 0 : input()[i])) : [];
    if (last % 8n !== 0n) return [];
    const count = Number(last) / 8;
    if (operation === 'shl') return each((i) => (i < count ? 0 : input()[i - count]));
    return operation === 'shr' ? each((i) => (i + count < size ? input()[i + count] : above)) : [];
  }

  function bytesOf(operand: Operand, depth = 0): readonly Byte[] | undefined {
    const size = sizeOf(operand.type);
    if (!isValue(operand)) {
      const value = operand.kind === 'constant' ? operand.value : 0n;
      if (typeof value === 'number') return bytesOfFloat(value, size);
      return Array.from({ length: size }, (_, i) => byteAt(BigInt(value), i));
    }
    const cached = known.get(operand);
    if (cached) return cached;
    const op = depth < DEEPEST ? definerIn(func, operand) : undefined;
    const found = op && op.regions.length === 0 ? moved(op, size, depth) : [];
    // A sum or an `or` that mixes any byte has moved none.
    const isMixed = /^(or|add)$/.test(operationOf(op) ?? '') && found.includes(undefined);
    const bytes = Array.from(
      { length: size },
      (_, index) => (isMixed ? undefined : found[index]) ?? { of: operand, index },
    );
    known.set(operand, bytes);
    return bytes;
  }
  return bytesOf;
});

const byteMask = (mask: bigint, size: number) =>
  Array.from({ length: size }, (_, i) => byteAt(mask, i)).every((byte) => byte === 0 || byte === 0xff);

/** The values that some bytes come from, in order. */
export const ownersOf = (bytes: readonly Byte[]): Value[] => [
  ...new Set(bytes.flatMap((byte) => (typeof byte === 'number' ? [] : byte.of))),
];

/** The same bytes, taken from the operand that `replace` gives for each of their values. */
export function redirected(
  func: Func,
  bytes: readonly Byte[],
  replace: (owner: Value) => Operand,
): readonly Byte[] | undefined {
  const moved = bytes.map((byte) => (typeof byte === 'number' ? byte : bytesIn(func)(replace(byte.of))?.[byte.index]));
  return moved.every((byte) => byte !== undefined) ? moved : undefined;
}

/** Whether they are all of one value, in order. */
export function wholeValue(bytes: readonly Byte[]): Value | undefined {
  const first = at(bytes, 0);
  if (typeof first === 'number' || sizeOf(first.of.type) !== bytes.length) return undefined;
  return bytes.every((byte, i) => typeof byte !== 'number' && byte.of === first.of && byte.index === i)
    ? first.of
    : undefined;
}
