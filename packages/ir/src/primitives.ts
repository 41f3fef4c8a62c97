// Primitives that are not functions of C's math library. A hyphen keeps a name apart from all of the source's.
import type { Atomic, Intrinsic, Primitive } from './ops';

/** Its operand, with no derivative. */
export const STOP_GRADIENT = 'stop_gradient';

/** The bits of a float as an integer of the same size, or the other way round. */
export const BIT_CAST = 'bit-cast';

/** Orders a thread's accesses as other threads see them. An adjoint leaves it out. */
export const FENCE = 'memory-fence';

/**
 * (operand, destination, in step): an assignment of matrices may read the operand after it has written to the destination. Each is its
 * first element, rows, columns and two strides. In step, it reads an element only for that in the same place. `flatten` removes it.
 */
export const READ_LATE = 'read-late';

/** The word at an address, which nothing in the launch writes. */
export const WORD_AT = 'word-at';

/** (low, high, selector): four of the eight bytes of two words, each picked by four bits of the selector. */
export const PERMUTE_BYTES = 'permute-bytes';

/** Conversions between floats and integers that round in a given direction. */
export const TO_INTEGER = 'to-integer';
export const FROM_INTEGER = 'from-integer';

/** What a message calls the operation: the source's own word, if there is one. */
export function shownName(op: Primitive | Intrinsic | Atomic): string {
  if (op.kind === 'intrinsic') return op.name;
  if (op.kind === 'primitive') return op.spelling ?? op.name;
  return op.spelling ?? `atomic${op.operation.replace(/^./, (letter) => letter.toUpperCase())}`;
}
