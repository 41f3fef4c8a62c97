import type { BinaryOperator } from './ops';
import { sizeOf, type Type } from './types';
import type { Constant } from './values';

type Scalar = Constant['value'];

export function compareNumbers(operator: BinaryOperator, a: number | bigint, b: number | bigint): boolean | undefined {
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
  return outcomes[operator] ?? compareNumbers(operator, a, b);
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
  return outcomes[operator] ?? compareNumbers(operator, a, b);
}

/** What an operator gives for two constants, before it is fitted to the result's type. Nothing where C++ leaves it undefined. */
export const applyOperator = (operator: BinaryOperator, a: Scalar, b: Scalar, type: Type): Scalar | undefined =>
  typeof a === 'number' ? onFloats(operator, a, Number(b)) : onIntegers(operator, BigInt(a), BigInt(b), type);
