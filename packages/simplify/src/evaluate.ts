import { constant, isFloat, isInteger, resultOf, sizeOf } from '@kerngrad/ir';
import type { BinaryOperator, Constant, Op, Type } from '@kerngrad/ir';

type Scalar = Constant['value'];

function compare(operator: BinaryOperator, a: number | bigint, b: number | bigint): boolean | undefined {
  const outcomes: Partial<Record<BinaryOperator, boolean>> = {
    lt: a < b,
    le: a <= b,
    gt: a > b,
    ge: a >= b,
    eq: a === b,
    ne: a !== b,
  };
  return outcomes[operator];
}

function onFloats(operator: BinaryOperator, a: number, b: number): Scalar | undefined {
  const outcomes: Partial<Record<BinaryOperator, number>> = { add: a + b, sub: a - b, mul: a * b, div: a / b };
  return outcomes[operator] ?? compare(operator, a, b);
}

function onIntegers(operator: BinaryOperator, a: bigint, b: bigint, type: Type): Scalar | undefined {
  if (operator === 'div' || operator === 'rem') return b === 0n ? undefined : operator === 'div' ? a / b : a % b;
  if (operator === 'shl' || operator === 'shr')
    return b < 0n || b >= 8 * sizeOf(type) ? undefined : operator === 'shl' ? a << b : a >> b;
  const outcomes: Partial<Record<BinaryOperator, bigint>> = {
    add: a + b,
    sub: a - b,
    mul: a * b,
    and: a & b,
    or: a | b,
    xor: a ^ b,
  };
  return outcomes[operator] ?? compare(operator, a, b);
}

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
      if (b === undefined) return undefined;
      return typeof a === 'number'
        ? onFloats(op.operator, a, Number(b))
        : onIntegers(op.operator, BigInt(a), BigInt(b), type);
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
