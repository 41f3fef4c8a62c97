// Turns the pure operations of the IR into expressions. The expression of an unsigned value is right only modulo the
// size of its type, which sums and products preserve. Any other use first settles it.
import { at, isBool, isFloat, isInteger, isSigned, resultOf, sizeOf } from '@kerngrad/ir';
import type { BinaryOperator, Op, OpSpec, Type } from '@kerngrad/ir';
import { all, atLeast, atMost, either, equal, less, lesser, not, select } from './conditions';
import type { Expr } from './graph';
import { isWrap, quotient, remainder, requireModest, requireNoOverflow, settled, wrapped } from './integers';
import { EXACT, apply, integer, minus, operatorOf, plus, polynomialOf, times, type Calculation } from './nodes';

const isUnsigned = (type: Type) => isInteger(type) && !isSigned(type);

const exceedsExact = (type: Type, values: readonly Expr[]) =>
  isUnsigned(type) && sizeOf(type) === 8 && values.some((value) => polynomialOf(value).variables.some(isWrap));

/** The value of an integer that serves as an index. */
export const asIndex = (expr: Expr, type: Type): Expr => (isUnsigned(type) ? settled(expr, type) : expr);

/** The value of anything that serves as data. */
export const asData = (expr: Expr, type: Type): Expr => (isUnsigned(type) ? wrapped(expr, type) : expr);

export function calculationOf(op: Op): Calculation {
  const { operands, results: _results, params: _params, regions: _regions, location, ...spec } = op;
  return { spec: spec as OpSpec, type: resultOf(op).type, operandTypes: operands.map(({ type }) => type), location };
}

function compare(operator: BinaryOperator, a: Expr, b: Expr): Expr | undefined {
  const forms: Partial<Record<BinaryOperator, () => Expr>> = {
    lt: () => less(a, b),
    le: () => atMost(a, b),
    gt: () => less(b, a),
    ge: () => atLeast(a, b),
    eq: () => equal(a, b),
    ne: () => not(equal(a, b)),
  };
  return forms[operator]?.();
}

/** A longer shift to the right belongs to a hash, and not to an index. */
const MAX_INDEX_SHIFT = 10;

/** Products of longer polynomials are left as they are. */
const MAX_TERMS = 64;

function onIntegers(operator: BinaryOperator, type: Type, a: Expr, b: Expr): Expr | undefined {
  const count = b.kind === 'literal' ? Number(b.value) : NaN;
  if (operator === 'add') return plus(a, b);
  if (operator === 'sub') return minus(a, b);
  if (operator === 'mul')
    return polynomialOf(a).terms.length * polynomialOf(b).terms.length <= MAX_TERMS ? times(a, b) : undefined;
  if (operator === 'shl' && count >= 0 && count < 8 * sizeOf(type)) {
    const shifted = times(a, integer(a.graph, 1n << BigInt(count)));
    return isSigned(type) ? settled(shifted, type) : shifted;
  }
  const isShift = operator === 'shr' && count >= 0 && count <= MAX_INDEX_SHIFT;
  const isMask = operator === 'and' && count >= 0 && count < 2 ** MAX_INDEX_SHIFT && (count & (count + 1)) === 0;
  if (['shl', 'shr', 'and', 'or', 'xor'].includes(operator) && !isShift && !isMask) return undefined;

  const left = asIndex(a, type);
  const right = isShift || isMask ? b : asIndex(b, type);
  if (exceedsExact(type, [left, right])) return undefined;
  if (isSigned(type)) for (const side of [left, right]) requireNoOverflow(side, type);
  if (isShift || isMask) {
    const isNatural = left.range[0] >= 0;
    return !isNatural ? undefined : isShift ? quotient(left, 2 ** count, type) : remainder(left, count + 1, type);
  }
  if (operator === 'div') return quotient(left, right, type);
  if (operator === 'rem') return remainder(left, right, type);
  return [left, right].every((side) => requireModest(side, type)) ? compare(operator, left, right) : undefined;
}

function convertInteger(value: Expr, from: Type, to: Type): Expr {
  if (isBool(to)) return not(equal(asData(value, from), 0));
  if (sizeOf(to) > sizeOf(from) && isSigned(from)) requireNoOverflow(value, from);
  if (sizeOf(to) > sizeOf(from)) return asIndex(value, from);
  return isSigned(to) && (sizeOf(to) < sizeOf(from) || !isSigned(from)) ? settled(value, to) : value;
}

function simplified({ spec, type, operandTypes }: Calculation, operands: readonly Expr[]): Expr | undefined {
  const a = at(operands, 0);
  const b = operands[1] ?? a;
  const from = at(operandTypes, 0);
  const operator = operatorOf(spec);
  if (spec.kind === 'select') return select(a, asIndex(b, type), asIndex(at(operands, 2), type), type);
  if (isBool(from)) {
    if (operator === 'not') return not(a);
    if (operator === 'and') return all(a.graph, [a, b]);
    if (operator === 'or') return either(a, b);
  }
  if (spec.kind === 'convert' && !isInteger(from))
    return from.kind === 'scalar' && type.kind === 'scalar' && from.name === type.name ? a : undefined;
  if (!isInteger(from) || isFloat(type)) return undefined;
  if (spec.kind === 'convert') return convertInteger(a, from, type);
  if (spec.kind === 'binary') return onIntegers(spec.operator, from, a, b);
  if (operator === 'neg') return times(a, -1);
  if (operator !== 'min' && operator !== 'max') return undefined;
  const [x, y] = operands.map((operand, i) => asIndex(operand, at(operandTypes, i))) as [Expr, Expr];
  if (exceedsExact(type, [x, y]) || ![x, y].every((side) => requireModest(side, type))) return undefined;
  if (isSigned(type)) for (const side of [x, y]) requireNoOverflow(side, type);
  return operator === 'min' ? lesser(x, y) : select(less(x, y), y, x, EXACT);
}

export const operation = (calculation: Calculation, operands: readonly Expr[]): Expr =>
  simplified(calculation, operands) ??
  apply(
    calculation,
    operands.map((operand, i) => asData(operand, at(calculation.operandTypes, i))),
  );
