import { applyOperator, constant, isFloat, isInteger, resultOf, sizeOf } from '@kerngrad/ir';
import type { Constant, Op, Type } from '@kerngrad/ir';

type Scalar = Constant['value'];

function converted(value: Scalar, type: Type): Scalar | undefined {
  if (type.kind !== 'scalar' || (isFloat(type) && sizeOf(type) < 4)) return undefined;
  if (typeof value !== 'number' || !isInteger(type)) return value;
  // Out of range, the device saturates where the host does not.
  return Number.isFinite(value) && constant(type, value).value === BigInt(Math.trunc(value)) ? value : undefined;
}

function valueOf(op: Op, a: Scalar, b: Scalar | undefined): Scalar | undefined {
  const { type } = resultOf(op);
  switch (op.kind) {
    case 'unary':
      return typeof a === 'boolean' ? !a : op.operator === 'neg' ? -a : ~BigInt(a);
    case 'convert':
      return converted(a, type);
    case 'binary':
      return b === undefined ? undefined : applyOperator(op.operator, a, b, type);
    case 'primitive':
      if (typeof a !== 'bigint' || typeof b !== 'bigint' || (op.name !== 'min' && op.name !== 'max')) return undefined;
      return a < b === (op.name === 'min') ? a : b;
    default:
      return undefined;
  }
}

/** What an operation gives for constant operands, exactly as the device would compute it. */
export function evaluate(op: Op, [a, b]: readonly Constant[]): Constant | undefined {
  const value = a && op.results.length === 1 ? valueOf(op, a.value, b?.value) : undefined;
  return value === undefined ? undefined : constant(resultOf(op).type, value);
}
