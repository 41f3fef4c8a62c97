// The bits of a number, as an unsigned integer of at least 32 bits, and back.
import type { Builder } from './builder';
import { BIT_CAST } from './primitives';
import { UNSIGNED, isFloat, sameType, scalar, sizeOf, type ScalarName, type Type } from './types';
import { constant, int, zeroOf, type Operand } from './values';

const UNSIGNED_TYPES: Readonly<Record<number, ScalarName>> = {
  1: 'unsigned char',
  2: 'unsigned short',
  4: 'unsigned',
  8: 'unsigned long long',
};

/** The unsigned integer type of a size. */
export const unsignedOf = (bytes: number): Type => scalar(UNSIGNED_TYPES[bytes] ?? 'unsigned long long');

/** The type in which the bits of something of this size are computed with. */
export const wordOf = (bytes: number): Type => (bytes > 4 ? unsignedOf(8) : UNSIGNED);

/** The integer that a float of this type is cast to. */
const castTypeOf = (type: Type): Type => (sizeOf(type) === 8 ? scalar('long long') : unsignedOf(sizeOf(type)));

/** The lowest `count` bits. */
export const lowBits = (count: number): bigint => (1n << BigInt(count)) - 1n;

const FRACTION_BITS: Partial<Record<ScalarName, number>> = { __nv_bfloat16: 7, __half: 10, float: 23, double: 52 };

export const fractionBitsOf = (type: Type): number => (type.kind === 'scalar' && FRACTION_BITS[type.name]) || 0;

/** The bits of a scalar, with zeros above them. */
export function toBits(b: Builder, operand: Operand, word = wordOf(sizeOf(operand.type))): Operand {
  const { type } = operand;
  const integer = isFloat(type) ? b.math(BIT_CAST, [operand], castTypeOf(type)) : operand;
  return b.convert(b.convert(integer, unsignedOf(sizeOf(type))), word);
}

/** The scalar that the lowest bits of an integer make. */
export const fromBits = (b: Builder, bits: Operand, type: Type): Operand =>
  isFloat(type)
    ? b.math(BIT_CAST, [b.convert(bits, castTypeOf(type))], type)
    : b.convert(b.convert(bits, unsignedOf(sizeOf(type))), type);

/** A scalar that lies `offset` bytes after the start of something, or before it. */
export interface Placed {
  readonly offset: number;
  readonly operand: Operand;
}

/** What reading a `type` at offset 0 gives, where memory holds these scalars and otherwise zeros. */
export function reinterpret(b: Builder, parts: readonly Placed[], type: Type): Operand {
  const bytes = sizeOf(type);
  const inside = parts.filter(({ offset, operand }) => offset < bytes && offset + sizeOf(operand.type) > 0);
  const [first] = inside;
  if (first?.offset === 0 && sameType(first.operand.type, type)) return first.operand;
  const word = wordOf(Math.max(bytes, ...inside.map(({ operand }) => sizeOf(operand.type))));
  const shifted = inside.map(({ offset, operand }) => {
    const bits = toBits(b, operand, word);
    return offset === 0 ? bits : b.binary(offset > 0 ? 'shl' : 'shr', bits, int(8 * Math.abs(offset)));
  });
  return fromBits(b, shifted.length > 0 ? shifted.reduce((a, c) => b.binary('or', a, c)) : zeroOf(word), type);
}

/** `count` bits of an integer, from bit `first` on. */
export const bitField = (b: Builder, bits: Operand, first: number, count: number): Operand =>
  b.binary('and', first === 0 ? bits : b.binary('shr', bits, int(first)), constant(bits.type, lowBits(count)));
