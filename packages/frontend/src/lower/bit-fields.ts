import { constant, int, isBool, isSigned, lowBits, scalar, sizeOf, unsignedOf, wordOf, zeroOf } from '@kerngrad/ir';
import type { Builder, Operand, Type } from '@kerngrad/ir';

/** Which bits of a word a bit-field has. */
export interface Bits {
  readonly first: number;
  readonly width: number;
  readonly isUnsigned?: boolean;
}

/** What a bit-field of this type holds, once the lowest bits of `number` are put into it. */
function narrowed(b: Builder, number: Operand, { width, isUnsigned }: Bits, type: Type): Operand {
  const word = wordOf(sizeOf(type));
  const spare = int(8 * sizeOf(word) - width);
  const top = b.binary('shl', b.convert(number, word), spare);
  const bits = b.binary(
    'shr',
    isSigned(type) && !isUnsigned ? b.convert(top, scalar(sizeOf(word) === 8 ? 'long long' : 'int')) : top,
    spare,
  );
  return isBool(type) ? b.binary('ne', bits, zeroOf(bits.type)) : b.value({ kind: 'convert', operands: [bits] }, type);
}

export const readBits = (b: Builder, address: Operand, bits: Bits, type: Type): Operand =>
  narrowed(b, b.binary('shr', b.convert(b.load(address), wordOf(sizeOf(type))), int(bits.first)), bits, type);

/** Gives what the bit-field then holds. */
export function writeBits(b: Builder, address: Operand, bits: Bits, number: Operand): Operand {
  const bytes = sizeOf(number.type);
  const word = wordOf(bytes);
  const mask = lowBits(bits.width) << BigInt(bits.first);
  const others = b.binary('and', b.convert(b.load(address), word), constant(word, ~mask));
  const own = b.binary('and', b.binary('shl', b.convert(number, word), int(bits.first)), constant(word, mask));
  b.store(address, b.convert(b.binary('or', others, own), unsignedOf(bytes)));
  return narrowed(b, number, bits, number.type);
}
