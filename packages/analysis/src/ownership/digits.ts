// An address is read as a number whose digits are the thread's indices and the loops' iterations. If each digit's stride
// passes all that the lower digits can reach, the address gives back every digit, and so names one thread.
import { at } from '@kerngrad/ir';
import type { Indices } from '../indices/indices';
import { Polynomial } from '../indices/polynomial';
import { extentOf, isNatural, isPosition, type BuiltinUnknown, type Index, type Unknown } from '../indices/unknowns';

export interface Digit {
  /** There is none for a digit that only tells one site from another. */
  readonly unknown: Unknown | undefined;
  readonly stride: Index;
  /** It runs from 0 to this, where that is known. */
  readonly last: Index | undefined;
  readonly mayBeNegative: boolean;
}

/** `offset + sum of stride * unknown`, where the offset and the strides are fixed. */
export interface Split {
  readonly offset: Index;
  readonly strides: ReadonlyMap<Unknown, Index>;
}

/** There is no split if a term has two unknowns that are not fixed. */
export function splitDigits({ isFixed, fixedPart }: Indices, index: Index): Split | undefined {
  if (index.terms.some(({ factors }) => factors.filter((each) => !isFixed(each)).length > 1)) return undefined;
  const digits = index.variables.filter((each) => !isFixed(each));
  return { offset: fixedPart(index), strides: new Map(digits.map((digit) => [digit, index.coefficientOf(digit)])) };
}

export const positionDigit = (unknown: BuiltinUnknown, stride: Index): Digit => ({
  unknown,
  stride,
  last: Polynomial.variable(extentOf(unknown)).minus(1n),
  mayBeNegative: false,
});

export function digitsOf({ divisionOf }: Indices, { strides }: Split): Digit[] {
  return [...strides].map(([unknown, stride]) => {
    if (isPosition(unknown)) return positionDigit(unknown, stride);
    const division = divisionOf(unknown);
    const modulus = division?.part === 'remainder' && isNatural(division.dividend) ? division.divisor : undefined;
    return { unknown, stride, last: modulus?.minus(1n), mayBeNegative: !modulus && unknown.kind !== 'iteration' };
  });
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));

/** What sets the sites apart, as in `y[3 * i + 1]` or `y[2 * n + i]`, makes further digits. */
export function digitsBetween(offsets: readonly Index[]): Digit[] {
  const monomials = Polynomial.sum(offsets.map((offset) => offset.mapCoefficients(() => 1n))).terms;
  return monomials.flatMap(({ factors }) => {
    const coefficients = offsets.map((offset) => offset.coefficientAt(factors)).sort((a, b) => Number(a - b));
    const distances = coefficients.map((each) => each - at(coefficients, 0));
    const step = distances.reduce(gcd);
    if (step === 0n) return [];
    const stride = Polynomial.of([{ coefficient: step, factors }]);
    return { unknown: undefined, stride, last: Polynomial.constant(at(distances, -1) / step), mayBeNegative: false };
  });
}

/** A digit, and upper bounds on what the digits below it add up to. */
interface Placed {
  readonly digit: Digit;
  readonly below: readonly Index[];
}

/** Upper bounds on the sum of the placed digits, from a test such as `column < width` on the highest of them. */
function reachUnder(bound: Split, placed: readonly Placed[]): Index[] {
  const covered = placed.slice(-bound.strides.size);
  const [lowest] = covered;
  if (!lowest || covered.length !== bound.strides.size) return [];
  const scale = lowest.digit.stride;
  const matches = ({ digit: { unknown, stride } }: Placed) =>
    unknown !== undefined && bound.strides.get(unknown)?.times(scale).equals(stride) === true;
  return covered.every(matches) ? lowest.below.map((below) => below.minus(scale.times(bound.offset))) : [];
}

const MAX_BOUNDS = 3;

/**
 * The polynomials that a launch must make positive, so that numbers with different digits are at least `width` apart.
 * Each of `bounds` is at most 0. There is no proof if it would need a condition that is not worth testing.
 */
export function spacingConditions(
  digits: readonly Digit[],
  bounds: readonly Split[],
  width: number,
  isWorthTesting: (gap: Index) => boolean,
): Index[] | undefined {
  const placed: Placed[] = [];
  const conditions: Index[] = [];
  const size = ({ stride }: Digit) => Number(at(stride.terms, 0).coefficient);
  let rest = digits.toSorted((a, b) => a.stride.degree - b.stride.degree || size(a) - size(b));
  let reach: Index[] = [Polynomial.constant(width - 1)];
  while (rest.length > 0) {
    const below = reach;
    const gaps = ({ stride }: Digit) => below.map((each) => stride.minus(each));
    const clears = (digit: Digit) => gaps(digit).some((gap) => (gap.asConstant ?? 0n) > 0n);
    const digit = rest.find(clears) ?? at(rest, 0);
    const open = gaps(digit).find(isWorthTesting);
    rest = rest.filter((other) => other !== digit);
    if ((!clears(digit) && !open) || (digit.mayBeNegative && rest.length > 0)) return undefined;
    if (open && !clears(digit)) conditions.push(open);
    placed.push({ digit, below });
    const { stride, last } = digit;
    // Once the stride clears the lower digits, it is itself a bound on them, and often the simplest.
    const lower = [stride.minus(1n), ...below];
    const byExtent = last ? lower.map((each) => each.plus(stride.times(last))) : [];
    const all = [...bounds.flatMap((bound) => reachUnder(bound, placed)), ...byExtent];
    reach = [...new Map(all.map((each) => [each.key, each])).values()].slice(0, MAX_BOUNDS);
  }
  return conditions;
}
