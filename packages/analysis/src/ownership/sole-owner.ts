import { AXES, TRUE, UNSIGNED, at, constant, operandOf, pointee, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { indicesIn, isPointer, isIteration, type Indices } from './indices';
import {
  constantOf,
  degreeOf,
  factorsOf,
  fromTerms,
  minus,
  plus,
  toKey,
  termsIn,
  times,
  unknown,
  constantPolynomial,
  type Polynomial,
} from './polynomial';
import { noWrapConditions } from './wrapping';

// An address is read as a number whose digits are the thread's indices and the loops' iterations. If each digit's
// stride passes all that the lower digits can reach, the address gives back every digit, and so names one thread.

interface Digit {
  readonly name: string;
  readonly stride: Polynomial;
  /** It runs from 0 to this, where that is known. */
  readonly last: Polynomial | undefined;
  readonly mayBeNegative: boolean;
}

const EXTENTS = { threadIdx: 'blockDim', blockIdx: 'gridDim' } as const;
const INDICES = (['threadIdx', 'blockIdx'] as const).flatMap((variable) =>
  AXES.map((axis) => ({ name: `${variable}.${axis}`, extent: EXTENTS[variable], axis })),
);

/** A polynomial as `offset + sum of stride * digit`, if no term has two digits. */
function splitDigits(p: Polynomial, isFixed: (name: string) => boolean) {
  const strides = new Map<string, Polynomial>();
  for (const [factors, coefficient] of termsIn(p)) {
    const [digit = '', ...others] = factors.filter((name) => !isFixed(name));
    if (others.length > 0) return undefined;
    strides.set(
      digit,
      plus(strides.get(digit) ?? constantPolynomial(0), fromTerms([[factors.filter(isFixed), coefficient]])),
    );
  }
  const offset = strides.get('') ?? constantPolynomial(0);
  strides.delete('');
  return { offset, strides };
}

type Split = NonNullable<ReturnType<typeof splitDigits>>;

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));

/** What sets the sites apart, as in `y[3 * i + 1]` or `y[2 * n + i]`, makes further digits. */
function digitsBetween(offsets: readonly Polynomial[]): Digit[] {
  return [...new Set(offsets.flatMap((offset) => [...offset.keys()]))].flatMap((term) => {
    const coefficients = offsets.map((offset) => offset.get(term) ?? 0n).sort((a, b) => Number(a - b));
    const distances = coefficients.map((each) => each - at(coefficients, 0));
    const step = distances.reduce(gcd);
    if (step === 0n) return [];
    const stride = fromTerms([[factorsOf(term), step]]);
    return { name: `site ${term}`, stride, last: constantPolynomial(at(distances, -1) / step), mayBeNegative: false };
  });
}

const isNatural = (p: Polynomial) =>
  termsIn(p).every(
    ([factors, coefficient]) =>
      coefficient > 0n && factors.every((name) => isIteration(name) || /^\w+\.[xyz]$/.test(name)),
  );

function digitsOf({ divisionOf }: Indices, { strides }: Split): Digit[] {
  return [...strides].map(([name, stride]) => {
    const index = INDICES.find((each) => each.name === name);
    const division = divisionOf(name);
    const modulus = division?.part === 'remainder' && isNatural(division.dividend) ? division.divisor : undefined;
    const count = index ? unknown(`${index.extent}.${index.axis}`) : modulus;
    return {
      name,
      stride,
      last: count && minus(count, constantPolynomial(1)),
      mayBeNegative: !count && !isIteration(name),
    };
  });
}

/** A digit, and upper bounds on what the digits below it add up to. */
interface Placed {
  readonly digit: Digit;
  readonly below: readonly Polynomial[];
}

/** Upper bounds on the sum of the placed digits, from a test such as `column < width` on the highest of them. */
function reachUnder(bound: Split, placed: readonly Placed[]): Polynomial[] {
  const covered = placed.slice(-bound.strides.size);
  const [lowest] = covered;
  if (!lowest || covered.length !== bound.strides.size) return [];
  const scale = lowest.digit.stride;
  const matches = ({ digit }: Placed) =>
    toKey(times(scale, bound.strides.get(digit.name) ?? constantPolynomial(0))) === toKey(digit.stride);
  return covered.every(matches) ? lowest.below.map((below) => minus(below, times(scale, bound.offset))) : [];
}

const MAX_BOUNDS = 3;

/** Whether a condition holds for a small launch and large sizes. One that does not is not worth testing. */
function isPlausible(gap: Polynomial): boolean {
  const sample = (name: string) => (name.endsWith('Dim.x') ? 4n : name.includes('Dim.') ? 1n : 1024n);
  const values = termsIn(gap).map(([factors, scale]) => factors.reduce((total, name) => total * sample(name), scale));
  return values.reduce((sum, each) => sum + each, 0n) > 0n;
}

/** The polynomials that a launch must make positive. */
function conditionsFor(digits: readonly Digit[], bounds: readonly Split[], bytes: number): Polynomial[] | undefined {
  const placed: Placed[] = [];
  const conditions: Polynomial[] = [];
  const size = ({ stride }: Digit) => Number(at([...stride.values()], 0));
  let rest = digits.toSorted((a, b) => degreeOf(a.stride) - degreeOf(b.stride) || size(a) - size(b));
  let reach = [constantPolynomial(bytes - 1)];
  while (rest.length > 0) {
    const below = reach;
    const gaps = ({ stride }: Digit) => below.map((each) => minus(stride, each));
    const clears = (digit: Digit) => gaps(digit).some((gap) => (constantOf(gap) ?? 0n) > 0n);
    const digit = rest.find(clears) ?? at(rest, 0);
    const open = gaps(digit).find(isPlausible);
    rest = rest.filter((other) => other !== digit);
    if ((!clears(digit) && !open) || (digit.mayBeNegative && rest.length > 0)) return undefined;
    if (open && !clears(digit)) conditions.push(open);
    placed.push({ digit, below });
    const { stride, last } = digit;
    // Once the stride clears the lower digits, it is itself a bound on them, and often the simplest.
    const lower = [minus(stride, constantPolynomial(1)), ...below];
    const byExtent = last ? lower.map((each) => plus(each, times(stride, last))) : [];
    const all = [...bounds.flatMap((bound) => reachUnder(bound, placed)), ...byExtent];
    reach = [...new Map(all.map((each) => [toKey(each), each])).values()].slice(0, MAX_BOUNDS);
  }
  return conditions;
}

/** What any two accesses that reach the same bytes have in common. */
export interface Ownership {
  /** Whether they agree on an unknown of `indicesIn`, such as `threadIdx.x` or a loop's iteration. */
  readonly agreeOn: (name: string) => boolean;
  /** Builds the proof's condition on the launch, under which they are of one thread. It needs only the parameters. */
  readonly condition: (b: Builder) => Operand;
}

/** The dividends whose quotient and remainder are both among these unknowns. */
function dividendsAmong({ divisionOf }: Indices, names: Iterable<string>): Polynomial[] {
  const divisions = [...names].flatMap((name) => divisionOf(name) ?? []).filter(({ dividend }) => isNatural(dividend));
  const key = ({ dividend, divisor }: (typeof divisions)[number]) => `${toKey(dividend)} by ${toKey(divisor)}`;
  const remainders = divisions.filter(({ part }) => part === 'remainder').map(key);
  return divisions.flatMap((each) =>
    each.part === 'quotient' && remainders.includes(key(each)) ? [each.dividend] : [],
  );
}

/** Reads the digits of the addresses of `sites`, by default their first operands. Sites whose addresses differ never meet. */
export function ownershipOf(
  module: Module,
  func: Func,
  sites: readonly Op[],
  addressOf = (site: Op): Polynomial => indicesIn(module, func).indexOf(operandOf(site)),
): Ownership | undefined {
  const indices = indicesIn(module, func);
  const { isFixed, boundsAt, divisionOf, evaluate } = indices;
  const addresses = sites.flatMap((site) => splitDigits(addressOf(site), isFixed) ?? []);
  const [first] = addresses;
  const moving = (site: Op) =>
    toKey(fromTerms(termsIn(addressOf(site)).filter(([factors]) => !factors.every(isFixed))));
  if (!first || addresses.length < sites.length || new Set(sites.map(moving)).size > 1) return undefined;

  const between = digitsBetween(addresses.map(({ offset }) => offset));
  // Sites that may be in different arrays differ by more than an index.
  if (between.some(({ stride }) => termsIn(stride).some(([factors]) => factors.some(isPointer)))) return undefined;
  const tested = sites
    .map(boundsAt)
    .reduce((common, own) => common.filter((bound) => own.some((other) => toKey(other) === toKey(bound))));
  const bounds = tested.flatMap((bound) => splitDigits(bound, isFixed) ?? []);

  const known = new Set<string>();
  const conditions: Polynomial[] = [];
  /** Takes it that the accesses agree on the number with these digits, and says whether that tells all of them. */
  function read(all: readonly Digit[], bytes: number, mayAsk: boolean): boolean {
    const digits = all.filter(({ name }) => !known.has(name));
    const divisors = digits.flatMap(({ name, last }) => {
      const division = last && divisionOf(name);
      return division ? [division.divisor] : [];
    });
    const needed = conditionsFor(digits, bounds, bytes)?.concat(divisors.filter((p) => (constantOf(p) ?? 0n) <= 0n));
    if (!needed || (needed.length > 0 && !mayAsk)) return false;
    conditions.push(...needed);
    for (const { name } of digits) known.add(name);
    return true;
  }
  function readNumber(p: Polynomial, mayAsk: boolean): void {
    const split = splitDigits(p, isFixed);
    if (split) read(digitsOf(indices, split), 1, mayAsk);
  }

  for (const zero of tested.filter((bound) => tested.some((other) => plus(bound, other).size === 0)))
    readNumber(zero, false);
  const bytes = Math.max(...sites.map((site) => sizeOf(pointee(operandOf(site)))));
  if (!read([...digitsOf(indices, first), ...between], bytes, true)) return undefined;
  for (let size = -1; size !== known.size;) {
    size = known.size;
    for (const dividend of dividendsAmong(indices, known)) readNumber(dividend, true);
  }

  function condition(b: Builder): Operand {
    const flat = INDICES.filter(({ name }) => func.kind === 'kernel' && !known.has(name)).map(({ extent, axis }) =>
      b.binary('eq', b.builtin(extent, axis), constant(UNSIGNED, 1)),
    );
    const spaced = conditions.map((gap) => {
      const gains = fromTerms(termsIn(gap).filter(([, coefficient]) => coefficient > 0n));
      return b.binary('gt', evaluate(b, gains), evaluate(b, minus(gains, gap)));
    });
    const unwrapped = noWrapConditions(
      module,
      func,
      sites.map((site) => operandOf(site)),
    ).map((each) => each.condition(b));
    return [...flat, ...spaced, ...unwrapped].reduce<Operand>((all, each) => b.and(all, each), TRUE);
  }
  return { agreeOn: (name) => known.has(name), condition };
}

/** The condition under which no two threads of a kernel reach the same bytes at `sites`, if whole warps can meet it. */
export function soleOwnership(module: Module, func: Func, sites: readonly Op[]): Ownership['condition'] | undefined {
  const ownership = func.kind === 'kernel' ? ownershipOf(module, func, sites) : undefined;
  return ownership?.agreeOn('threadIdx.x') ? ownership.condition : undefined;
}
