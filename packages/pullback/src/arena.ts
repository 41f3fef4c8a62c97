import { BUFFER_ALIGNMENT, SIZE, pointerTo, roundedUp, size } from '@kerngrad/ir';
import type { Builder, Operand, Type } from '@kerngrad/ir';

/** Hands out the parts of a buffer, one after another. Each starts on a boundary, or a given distance past it. */
export interface Arena {
  readonly take: (bytes: Operand, element: Type, name: string, shift?: Operand) => Operand;
  /** The bytes that have been taken so far. */
  readonly used: () => Operand;
}

export function createArena(b: Builder, buffer: Operand): Arena {
  // It is a number, since the size queries lay out a buffer that does not exist.
  const start = b.convert(buffer, SIZE);
  let used: Operand = size(0);
  return {
    take(bytes, element, name, shift = size(0)) {
      const part = b.convert(b.binary('add', b.binary('add', start, used), shift), pointerTo(element), name);
      const padded = b.select(b.binary('gt', bytes, size(0)), b.binary('add', bytes, shift), size(0));
      used = b.binary('add', used, roundedUp(b, shift.kind === 'constant' ? bytes : padded, BUFFER_ALIGNMENT), 'used');
      return part;
    },
    used: () => used,
  };
}

/** How far an address lies past a boundary. A copy keeps that, since the kernel's wide accesses may rely on it. */
export const shiftOf = (b: Builder, address: Operand, boundary = BUFFER_ALIGNMENT): Operand =>
  address.kind === 'constant' ? size(0) : b.binary('rem', b.convert(address, SIZE), size(boundary));
