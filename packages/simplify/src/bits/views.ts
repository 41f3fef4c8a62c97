// Addresses that were cast from a pointer to floats.
import { definerIn } from '@kerngrad/analysis';
import {
  LONG_LONG,
  at,
  constant,
  fieldOffsets,
  int,
  isFloat,
  operandOf,
  pointee,
  resultOf,
  sameType,
  sizeOf,
} from '@kerngrad/ir';
import type { Builder, Func, Member, Op, Operand, Type } from '@kerngrad/ir';
import { isAddressStep } from '../cells';

/** The floating-point type of every scalar in `type`, if they all have one. */
export function elementOf(type: Type): Type | undefined {
  if (type.kind === 'array') return elementOf(type.element);
  if (type.kind !== 'struct') return isFloat(type) ? type : undefined;
  const [first, ...others] = type.fields.map((field) => elementOf(field.type));
  return first && others.every((other) => other && sameType(other, first)) ? first : undefined;
}

/** A pointer to floats, and the steps that an address has taken since it was cast from that. */
interface View {
  readonly base: Operand;
  readonly element: Type;
  readonly steps: readonly Op[];
}

/** From the last cast to the first. */
export function viewsOf(func: Func, address: Operand): View[] {
  const steps: Op[] = [];
  const views: View[] = [];
  for (let op = definerIn(func, address); op && isAddressStep(op); op = definerIn(func, operandOf(op))) {
    const base = operandOf(op);
    const element = op.kind === 'convert' ? elementOf(pointee(base)) : undefined;
    if (op.kind !== 'convert') steps.push(op);
    if (element) views.push({ base, element, steps: [...steps] });
  }
  return views;
}

/** Whether an address has its type from a cast, and not from a declaration. */
export function isCast(func: Func, address: Operand): boolean {
  const op = definerIn(func, address);
  if (!op || !isAddressStep(op)) return false;
  const changesType = op.kind === 'convert' && !sameType(pointee(operandOf(op)), pointee(address));
  return changesType || isCast(func, operandOf(op));
}

function memberOffset(op: Member): number {
  const struct = pointee(operandOf(op));
  if (struct.kind !== 'struct') return 0;
  return at(
    fieldOffsets(struct),
    struct.fields.findIndex(({ name }) => name === op.field),
  );
}

/** The address of the scalar that lies `bytes` after `address`. It counts elements from a view of that type, if it can. */
export function addressOfPart(b: Builder, func: Func, address: Operand, bytes: number, type: Type): Operand {
  const size = sizeOf(type);
  const stepOf = (op: Op) => (op.kind === 'member' ? memberOffset(op) : sizeOf(pointee(resultOf(op))));
  const view = viewsOf(func, address).findLast(
    ({ element, steps }) => sameType(element, type) && steps.every((op) => stepOf(op) % size === 0),
  );
  const { base = address, steps = [] } = view ?? {};
  const start = base.type.kind === 'pointer' ? base.type : undefined;
  const moved = steps.reduce(
    (pointer, op) => {
      if (op.kind === 'member') return pointer;
      const stride = constant(LONG_LONG, stepOf(op) / size);
      return b.offset(pointer, b.binary('mul', b.convert(operandOf(op, 1), LONG_LONG), stride));
    },
    b.convert(base, { kind: 'pointer', ...start, to: type }),
  );
  const fixed = steps.reduce((sum, op) => sum + (op.kind === 'member' ? memberOffset(op) : 0), bytes);
  return b.offset(moved, int(fixed / size));
}
