// The address in a shadow that matches an address in its primal.
import {
  FLOAT,
  LONG_LONG,
  at,
  constant,
  fieldOffsets,
  int,
  operandOf,
  pointee,
  pointerTo,
  resultOf,
  scalar,
  sizeOf,
  widened,
} from '@kerngrad/ir';
import type { Builder, Member, Mode, Op, Operand, Type } from '@kerngrad/ir';
import type { Layout } from './shadow-layout';

/** A shadow pointer's type: an adjoint is written even where its primal is only read. */
export function shadowType(type: Type, mode: Mode): Type {
  if (type.kind !== 'pointer' || mode === 'forward') return type;
  return type.to.kind === 'pointer' ? { ...type, to: shadowType(type.to, mode) } : pointerTo(type.to);
}

/** In a flat shadow, each float stands for two bytes of the primal. */
const hasEvenSize = (pointer: Operand) => sizeOf(pointee(pointer)) % 2 === 0;

export function shadowPointerType(pointer: Operand, mode: Mode, layout: Layout): Type {
  const type = shadowType(pointer.type, mode);
  switch (layout) {
    case 'primal':
      return type;
    case 'widened':
    case 'doubled':
      return widened(type);
    case 'flat':
      return hasEvenSize(pointer) ? pointerTo(FLOAT) : type;
  }
}

function offsetOf(op: Member): number {
  const struct = pointee(operandOf(op));
  if (struct.kind !== 'struct') return 0;
  const index = struct.fields.findIndex(({ name }) => name === op.field);
  return at(fieldOffsets(struct), index);
}

/** Takes the step of an `offset`, an `element` or a `member` in a flat shadow, from `start`. */
export function stepInFlat(b: Builder, op: Op, start: Operand, count: Operand | undefined): Operand {
  if (op.kind === 'member') {
    const bytes = offsetOf(op);
    return bytes % 2 === 0
      ? b.offset(b.convert(start, pointerTo(FLOAT)), int(bytes / 2))
      : b.offset(b.convert(start, pointerTo(scalar('char'))), int(2 * bytes));
  }
  if (!count) return start;
  const result = resultOf(op);
  const first = b.convert(start, shadowPointerType(result, 'reverse', 'flat'));
  const stride = hasEvenSize(result) ? sizeOf(pointee(result)) / 2 : 2;
  // The primal's pointer arithmetic does not overflow where an int would.
  const scaled = stride === 1 ? count : b.binary('mul', b.convert(count, LONG_LONG), constant(LONG_LONG, stride));
  return b.offset(first, scaled);
}
