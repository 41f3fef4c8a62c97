import { AXES, TRUE, UNSIGNED, allOps, constant, functionById, operandOf, pointee, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { calleesFirst } from '../calls';
import { dividesAlike, indicesIn, type Indices } from '../indices/indices';
import { builtinUnknown, extentOf, isAddress, isNatural, isPosition } from '../indices/unknowns';
import type { Index, Unknown } from '../indices/unknowns';
import { noWrapConditions } from '../indices/wrapping';
import { digitsBetween, digitsOf, spacingConditions, splitDigits, type Digit } from './digits';

const POSITIONS = (['threadIdx', 'blockIdx'] as const).flatMap((variable) =>
  AXES.map((axis) => builtinUnknown(variable, axis)),
);

/** Whether a condition holds for a small launch and large sizes. One that does not is not worth testing. */
function isPlausible({ divisionOf }: Indices, gap: Index): boolean {
  function sample(unknown: Unknown): bigint {
    const division = divisionOf(unknown);
    if (division?.part === 'quotient')
      return division.dividend.valueAt(sample) / (division.divisor.valueAt(sample) || 1n);
    if (unknown.kind !== 'builtin' || isPosition(unknown)) return 1024n;
    return unknown.axis === 'x' ? 4n : 1n;
  }
  return gap.valueAt(sample) > 0n;
}

/** What any two accesses that reach the same bytes have in common. */
export interface Ownership {
  /** Whether they agree on an unknown, such as `threadIdx.x` or a loop's iteration. */
  readonly agreeOn: (unknown: Unknown) => boolean;
  /** Builds the proof's condition on the launch, under which they are of one thread. It needs only the parameters. */
  readonly condition: (b: Builder) => Operand;
}

/** The dividends whose quotient and remainder are both among these unknowns. */
function dividendsAmong({ divisionOf }: Indices, unknowns: Iterable<Unknown>): Index[] {
  const divisions = [...unknowns]
    .flatMap((each) => divisionOf(each) ?? [])
    .filter(({ dividend }) => isNatural(dividend));
  const remainders = divisions.filter(({ part }) => part === 'remainder');
  return divisions
    .filter((each) => each.part === 'quotient' && remainders.some((other) => dividesAlike(each, other)))
    .map(({ dividend }) => dividend);
}

/** Reads the digits of the addresses of `sites`, by default their first operands. Sites whose addresses differ never meet. */
export function ownershipOf(
  module: Module,
  func: Func,
  sites: readonly Op[],
  addressOf = (site: Op): Index => indicesIn(module, func).indexOf(operandOf(site)),
): Ownership | undefined {
  const indices = indicesIn(module, func);
  const { movingPart, boundsAt, divisionOf, evaluate } = indices;
  const addresses = sites.flatMap((site) => splitDigits(indices, addressOf(site)) ?? []);
  const [first] = addresses;
  const motions = new Set(sites.map((site) => movingPart(addressOf(site)).key));
  if (!first || addresses.length < sites.length || motions.size > 1) return undefined;

  const between = digitsBetween(addresses.map(({ offset }) => offset));
  // Sites that may be in different arrays differ by more than an index.
  if (between.some(({ stride }) => stride.variables.some(isAddress))) return undefined;
  const tested = sites
    .map(boundsAt)
    .reduce((common, own) => common.filter((bound) => own.some((other) => other.equals(bound))));
  const bounds = tested.flatMap((bound) => splitDigits(indices, bound) ?? []);

  const known = new Set<Unknown>();
  const conditions: Index[] = [];
  /** Takes it that the accesses agree on the number with these digits, and says whether that tells all of them. */
  function read(all: readonly Digit[], bytes: number, mayAsk: boolean): boolean {
    const digits = all.filter(({ unknown }) => !unknown || !known.has(unknown));
    const divisors = digits.flatMap(({ unknown, last }) => (unknown && last && divisionOf(unknown)?.divisor) ?? []);
    const doubtfulDivisors = divisors.filter((divisor) => (divisor.asConstant ?? 0n) <= 0n);
    const needed = spacingConditions(digits, bounds, bytes, (gap) => isPlausible(indices, gap))?.concat(
      doubtfulDivisors,
    );
    if (!needed || (needed.length > 0 && !mayAsk)) return false;
    conditions.push(...needed);
    for (const { unknown } of digits) if (unknown) known.add(unknown);
    return true;
  }
  function readNumber(index: Index, mayAsk: boolean): void {
    const split = splitDigits(indices, index);
    if (split) read(digitsOf(indices, split), 1, mayAsk);
  }

  for (const zero of tested.filter((bound) => tested.some((other) => bound.plus(other).isZero)))
    readNumber(zero, false);
  const bytes = Math.max(...sites.map((site) => sizeOf(pointee(operandOf(site)))));
  if (!read([...digitsOf(indices, first), ...between], bytes, true)) return undefined;
  for (let size = -1; size !== known.size;) {
    size = known.size;
    for (const dividend of dividendsAmong(indices, known)) readNumber(dividend, true);
  }

  function condition(b: Builder): Operand {
    const unread = func.kind === 'kernel' ? POSITIONS.filter((position) => !known.has(position)) : [];
    const flat = unread
      .map(extentOf)
      .map(({ variable, axis }) => b.binary('eq', b.builtin(variable, axis), constant(UNSIGNED, 1)));
    const spaced = conditions.map((gap) => {
      const gains = gap.filter(({ coefficient }) => coefficient > 0n);
      return b.binary('gt', evaluate(b, gains), evaluate(b, gains.minus(gap)));
    });
    const pointers = sites.map((site) => operandOf(site));
    const unwrapped = noWrapConditions(module, func, pointers).map((each) => each.condition(b));
    return [...flat, ...spaced, ...unwrapped].reduce<Operand>((all, each) => b.and(all, each), TRUE);
  }
  return { agreeOn: (unknown) => known.has(unknown), condition };
}

/** The condition under which no two threads of a kernel reach the same bytes at `sites`, if whole warps can meet it. */
export function soleOwnership(module: Module, func: Func, sites: readonly Op[]): Ownership['condition'] | undefined {
  const ownership = func.kind === 'kernel' ? ownershipOf(module, func, sites) : undefined;
  return ownership?.agreeOn(builtinUnknown('threadIdx', 'x')) ? ownership.condition : undefined;
}

/** The indices of threads and blocks that a kernel reads. A launch may have any extent along their axes. */
export function positionsReadBy(module: Module, func: Func): Unknown[] {
  if (func.kind !== 'kernel') return [];
  return calleesFirst(module, [functionById(module, func.companion?.primal ?? '')])
    .flatMap(({ body }) => allOps(body))
    .flatMap((op) => (op.kind === 'builtin' ? builtinUnknown(op.variable, op.axis) : []))
    .filter(isPosition);
}
