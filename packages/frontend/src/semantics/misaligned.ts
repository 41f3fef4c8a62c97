// A packed struct can be measured and passed on, but generated code takes the address of each field that it uses.
import { alignmentOf, at, fieldOffsets, pointee, refuse, sizeOf, walk, type Func, type Type } from '@kerngrad/ir';

/** The alignment that a type would have if nothing in it were packed. */
function naturalAlignment(type: Type): number {
  if (type.kind === 'array') return naturalAlignment(type.element);
  const fields = type.kind === 'struct' ? type.fields : [];
  return Math.max(alignmentOf(type), ...fields.map((field) => naturalAlignment(field.type)));
}

export function checkAlignedFields({ body }: Func): void {
  walk(body, (op) => {
    if (op.kind !== 'member') return;
    const struct = pointee(at(op.operands, 0));
    if (struct.kind !== 'struct') return;
    const index = struct.fields.findIndex(({ name }) => name === op.field);
    const alignment = naturalAlignment(at(struct.fields, index).type);
    if (at(fieldOffsets(struct), index) % alignment === 0 && sizeOf(struct) % alignment === 0) return;
    refuse(
      op.location,
      `the field '${op.field}' of the packed struct '${struct.name}' is misaligned, which is not supported`,
      `Order and pad the fields so that it lies at a multiple of ${alignment} bytes, in an array too.`,
    );
  });
}
