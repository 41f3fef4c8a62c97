// Division, bounds and wrapping of exact integers. Where these need a fact of the launch, they have the host test it.
import { Polynomial } from '@kerngrad/analysis';
import { BOOL, DOUBLE, UNSIGNED, at, isInteger, isSigned, scalar, sizeOf, type Type } from '@kerngrad/ir';
import { all, atLeast, atMost, require } from './conditions';
import { isUniform, type Expr } from './graph';
import {
  EXACT,
  NOWHERE,
  apply,
  binary,
  calculate,
  extentOf,
  integer,
  literal,
  minus,
  operandsIf,
  plus,
  polynomialOf,
  product,
  rangeOfType,
  sum,
  times,
} from './nodes';

type Term = Polynomial<Expr>['terms'][number];

const divided = (operator: 'div' | 'rem', a: Expr, b: Expr, type: Type): Expr =>
  apply({ spec: { kind: 'binary', operator }, type, operandTypes: [type, type], location: NOWHERE }, [a, b]);

/** A uniform bound on an index over all of its axes. It requires the strides to be no less than zero. */
export function boundOf(index: Expr, side: 'lower' | 'upper'): Expr | undefined {
  const { graph } = index;
  if (isUniform(index)) return index;
  if (!index.isArithmetic) return undefined;
  if (index.kind === 'axis') return side === 'lower' ? integer(graph, 0) : minus(extentOf(index), 1);
  if (index.kind !== 'sum') return boundOfCalculation(index, side);

  let total: Expr = integer(graph, 0);
  for (const { coefficient, factors } of index.polynomial.terms) {
    const stride = product(graph, factors.filter(isUniform));
    const varying = factors.filter((factor) => !isUniform(factor));
    const own = coefficient > 0n === (side === 'upper') ? 'upper' : 'lower';
    const bounds = varying.flatMap((factor) => boundOf(factor, own) ?? []);
    if (bounds.length < varying.length || (varying.length > 1 && varying.some(({ range }) => range[0] < 0)))
      return undefined;
    if (varying.length > 0) require(atLeast(stride, 0), 'an index has a negative stride');
    total = plus(total, product(graph, [integer(graph, coefficient), stride, ...bounds]));
  }
  return total;
}

function boundOfCalculation(index: Expr, side: 'lower' | 'upper'): Expr | undefined {
  const [dividend, divisor] = operandsIf(index, 'div', 'rem') ?? [];
  if (dividend && divisor && isUniform(divisor) && requireNatural(dividend, divisor)) {
    if (operandsIf(index, 'rem')) return side === 'lower' ? integer(index.graph, 0) : minus(divisor, 1);
    const bound = boundOf(dividend, side);
    return bound && quotient(bound, divisor);
  }
  const limit = side === 'upper' ? operandsIf(index, 'min')?.find(isUniform) : undefined;
  const end = index.range[side === 'lower' ? 0 : 1];
  return limit ?? (Math.abs(end) < 2 ** 30 ? integer(index.graph, end) : undefined);
}

/** Whether a division can be taken for one of natural numbers. */
function requireNatural(dividend: Expr, divisor: Expr): boolean {
  const lowest = dividend.range[0] >= 0 ? integer(dividend.graph, 0) : boundOf(dividend, 'lower');
  if (!lowest || lowest.range[1] < 0 || divisor.range[1] < 1) return false;
  require(atLeast(lowest, 0), 'it divides a negative index');
  require(atLeast(divisor, 1), 'it divides an index by a number below 1');
  return true;
}

/** Splits `dividend` into `divisor * whole + rest`, where `rest` is no less than zero and has the same remainder. */
function takeMultiples(dividend: Expr, divisor: Expr): { whole: Expr; rest: Expr; isRestSmaller: boolean } {
  const { graph } = dividend;
  const terms = polynomialOf(dividend);
  const by = polynomialOf(divisor);
  const multiples = terms.filter((term) => Polynomial.of([term]).dividedBy(by) !== undefined);
  const whole = sum(graph, multiples.dividedBy(by) ?? Polynomial.constant(0));
  const rest = sum(graph, terms.minus(multiples));
  const isNatural = (expr: Expr) =>
    expr.range[0] >= 0 || (polynomialOf(expr).terms.every(({ coefficient }) => coefficient > 0n) && !isUniform(expr));
  const splits =
    isUniform(divisor) &&
    (isNatural(rest) || multiples.isZero) &&
    dividend.isArithmetic &&
    !(isUniform(dividend) && multiples.isZero && dividend.range[0] < 0) &&
    requireNatural(dividend, divisor) &&
    requireNatural(rest, divisor);
  if (multiples.equals(terms) && divisor.range[0] >= 1) return { whole, rest, isRestSmaller: true };
  if (!splits) return { whole: integer(graph, 0), rest: dividend, isRestSmaller: false };
  const highest = boundOf(rest, 'upper');
  const isRestSmaller =
    rest.range[1] < Math.max(1, divisor.range[0]) || (!!highest && minus(highest, divisor).range[1] < 0);
  return { whole, rest, isRestSmaller };
}

/** The quotient as C++ gives it, which is computed in `type` if it stays a division. */
export function quotient(dividend: Expr, divisor: Expr | number, type: Type = EXACT): Expr {
  const by = typeof divisor === 'number' ? integer(dividend.graph, divisor) : divisor;
  const { whole, rest, isRestSmaller } = takeMultiples(dividend, by);
  return isRestSmaller ? whole : plus(whole, divided('div', rest, by, rest.isArithmetic ? EXACT : type));
}

export function remainder(dividend: Expr, divisor: Expr | number, type: Type = EXACT): Expr {
  const by = typeof divisor === 'number' ? integer(dividend.graph, divisor) : divisor;
  const { rest, isRestSmaller } = takeMultiples(dividend, by);
  return isRestSmaller ? rest : divided('rem', rest, by, rest.isArithmetic ? EXACT : type);
}

export const quotientRoundedUp = (dividend: Expr, divisor: Expr | number): Expr =>
  quotient(minus(plus(dividend, divisor), 1), divisor);

const MAX_POWER_OF_TWO = 1 << 16;

/** The greatest power of two that is known to divide an integer. */
export function powerOfTwoIn(expr: Expr): number {
  if (expr.kind === 'sum' || expr.kind === 'literal') {
    const powers = polynomialOf(expr).terms.map(({ coefficient, factors }) =>
      factors.reduce((power, factor) => power * powerOfTwoIn(factor), Number(coefficient & -coefficient)),
    );
    return Math.min(MAX_POWER_OF_TWO, ...powers);
  }
  const [, a, b] = operandsIf(expr, 'select') ?? [];
  if (a && b) return Math.min(powerOfTwoIn(a), powerOfTwoIn(b));
  return isWrap(expr) ? powerOfTwoIn(at(expr.operands, 0)) : 1;
}

/** No other conversion between integers is left in an expression. */
export const isWrap = (expr: Expr): boolean =>
  expr.kind === 'apply' && expr.spec.kind === 'convert' && [expr.type, ...expr.operandTypes].every(isInteger);

/** The values of a type that mean the same as exact integers. */
const exactRange = (type: Type) => (sizeOf(type) === 8 && !isSigned(type) ? [0, Infinity] : rangeOfType(type));

/** So far within `EXACT` that a few such numbers can be added. */
const MAX_EXACT = 2 ** 60;

const OVERFLOWS = 'an integer in it may overflow';

const mayBeHuge = ({ range }: Expr) => Math.max(-range[0], range[1]) > MAX_EXACT;
const mayOverflow = (expr: Expr) => expr.kind === 'sum' && mayBeHuge(expr);

function fits(expr: Expr, type: Type): boolean {
  const [min = 0, max = 0] = exactRange(type);
  return expr.range[0] >= min && expr.range[1] <= max && !mayOverflow(expr);
}

/** The test that a uniform polynomial does not overflow. It is made in doubles, which do not. */
function isExact(bound: Expr): Expr {
  const { graph } = bound;
  if (bound.kind !== 'sum') return all(graph, [atLeast(bound, -MAX_EXACT), atMost(bound, MAX_EXACT)]);
  const real = (value: number) => literal(graph, DOUBLE, value);
  const terms = polynomialOf(bound).terms.map(({ coefficient, factors }) =>
    [
      ...(coefficient === 1n && factors.length > 0 ? [] : [real(Number(coefficient))]),
      ...factors.map((factor) => calculate({ kind: 'convert' }, DOUBLE, [factor])),
    ].reduce((a, b) => binary('mul', a, b)),
  );
  const total = terms.reduce((a, b) => binary('add', a, b));
  return calculate({ kind: 'binary', operator: 'lt' }, BOOL, [binary('mul', total, total), real(MAX_EXACT ** 2)]);
}

/** Whether its terms can go to the other side of a comparison, and not overflow there. The host tests the arguments. */
export function requireModest(expr: Expr, type: Type): boolean {
  if (sizeOf(type) < 8) return true;
  const { terms, variables } = polynomialOf(expr);
  const huge = variables.filter((each) => mayBeHuge(each) && each.kind !== 'placeholder');
  if (huge.some((each) => !each.isArithmetic)) return false;
  if (terms.some(({ coefficient }) => Math.abs(Number(coefficient)) > MAX_EXACT)) return false;
  for (const each of huge.filter(isUniform)) require(isExact(each), OVERFLOWS);
  return true;
}

/** What `type` holds of an integer. */
export function wrapped(expr: Expr, type: Type): Expr {
  if (fits(expr, type)) return expr;
  // An offset within an aligned group stays outside, so that neighbouring elements are seen to be neighbours.
  const offset = Number(polynomialOf(expr).constantTerm);
  if (offset > 0 && expr.kind === 'sum' && offset < Math.min(128, powerOfTwoIn(minus(expr, offset))))
    return plus(wrapped(minus(expr, offset), type), offset);
  // The operand is computed without a sign, where overflow is defined.
  const operandTypes = [sizeOf(type) === 8 ? scalar('unsigned long long') : UNSIGNED];
  return apply({ spec: { kind: 'convert' }, type, operandTypes, location: NOWHERE }, [expr]);
}

/** A larger coefficient is a hash's, which is meant to wrap. */
const MAX_STRIDE = 1n << 16n;

const isHashed = ({ coefficient, factors }: Term) =>
  factors.length > 0 && (coefficient > MAX_STRIDE || -coefficient > MAX_STRIDE);

function requireWithin(type: Type, lowest: Expr, highest: Expr): void {
  const [min = 0, max = 0] = exactRange(type);
  if (Number.isFinite(min)) require(atLeast(lowest, min), OVERFLOWS);
  if (Number.isFinite(max)) require(atMost(highest, max), OVERFLOWS);
  for (const bound of [lowest, highest].filter(mayOverflow)) require(isExact(bound), OVERFLOWS);
}

/** C++ leaves signed overflow undefined, but hashes rely on its wrapping. So the host tests what might be one. */
export function requireNoOverflow(expr: Expr, type: Type): void {
  const isArgument = (factor: Expr) => factor.kind === 'input' && factor.source.kind === 'argument';
  const isScaled = ({ coefficient, factors }: Term) =>
    factors.some(isArgument) && (factors.length > 1 || coefficient ** 2n > 1n);
  if (fits(expr, type) || !polynomialOf(expr).terms.some((term) => isHashed(term) || isScaled(term))) return;
  const lowest = boundOf(expr, 'lower');
  const highest = boundOf(expr, 'upper');
  if (lowest && highest) requireWithin(type, lowest, highest);
}

/** Like `wrapped`, for an index: if the host can test that it does not wrap, it stays a polynomial. */
export function settled(expr: Expr, type: Type): Expr {
  // A placeholder is a loop's counter, which is settled once its values are known.
  if (fits(expr, type) || polynomialOf(expr).variables.some(({ kind }) => kind === 'placeholder')) return expr;
  const [min = 0, max = 0] = exactRange(type);
  const isIndex = !polynomialOf(expr).terms.some(isHashed);
  const lowest = isIndex ? boundOf(expr, 'lower') : undefined;
  const highest = isIndex ? boundOf(expr, 'upper') : undefined;
  if (!lowest || !highest || lowest.range[1] < min || highest.range[0] > max) return wrapped(expr, type);
  requireWithin(type, lowest, highest);
  return expr;
}

/** The position of a point among all those of its box, where the first coordinate changes fastest. */
export const positionIn = (start: Expr, coordinates: readonly { value: Expr; extent: Expr }[]): Expr =>
  coordinates.reduceRight((position, { value, extent }) => plus(times(position, extent), value), start);
