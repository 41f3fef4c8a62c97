import { BIT_CAST, applyOperator, constant, isFloat, isInteger, resultOf, sizeOf } from '@kerngrad/ir';
import type { Constant, Op, Type } from '@kerngrad/ir';

type Scalar = Constant['value'];

function converted(value: Scalar, type: Type): Scalar | undefined {
  if (type.kind !== 'scalar' || (isFloat(type) && sizeOf(type) < 4)) return undefined;
  if (typeof value !== 'number' || !isInteger(type)) return value;
  // Out of range, the device saturates where the host does not.
  return Number.isFinite(value) && constant(type, value).value === BigInt(Math.trunc(value)) ? value : undefined;
}

/** Only a normal number is sure to keep its bits as a literal. */
function withBits(bits: bigint, type: Type): number | undefined {
  if (!isFloat(type) || sizeOf(type) < 4) return undefined;
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, BigInt.asUintN(64, bits), true);
  const isWide = sizeOf(type) === 8;
  const number = isWide ? view.getFloat64(0, true) : view.getFloat32(0, true);
  return Number.isFinite(number) && Math.abs(number) >= 2 ** (isWide ? -1022 : -126) ? number : undefined;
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
      if (op.name === BIT_CAST) return typeof a === 'bigint' ? withBits(a, type) : undefined;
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
