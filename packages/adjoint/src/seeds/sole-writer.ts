/**
 * What an address tells about the write that used it. Two writes that hit one address agree on a value if that value
 * is a digit of the address: in `row * n + column` with `0 <= column < n`, they agree on both.
 */
import { UNSIGNED, at, isValue, newValue, operandOf, sameOperand } from '@kerngrad/ir';
import type { Axis, Op, Value } from '@kerngrad/ir';
import type { Guard, Indices } from './indices';
import { areAlike, constantOf, difference, gcd, number, product, sum, without } from './polynomial';
import type { Monomial, Polynomial } from './polynomial';
import { divisionOf, limitsUnder } from './ranges';

/** In `blockIdx.x * 16 + threadIdx.x` the 16 is taken for the block's extent. Smaller numbers are not. */
const SMALLEST_TILE = 8n;

export interface Deduction {
  /** Whether writes to one address agree on a value. */
  readonly isKnown: (value: Value) => boolean;
  /** Whether two of the writes can hit one address, from one thread on one trip. */
  readonly mayCoincide: (a: Op, b: Op) => boolean;
  /** The largest extents of a block for which all this holds. */
  readonly largestBlock: ReadonlyMap<Axis, bigint>;
}

const sameGuard = (a: Guard, b: Guard) =>
  a.relation === b.relation && sameOperand(a.left, b.left) && sameOperand(a.right, b.right);

/** The addresses as one, with a further digit for each way in which they lie a uniform distance apart. */
function unite({ isUniform }: Indices, addresses: readonly Polynomial[], digits: Map<Value, bigint>) {
  const first = at(addresses, 0);
  const gaps = addresses.map((address) => difference(address, first));
  const isDistance = (value: Value) => isUniform(value) && value.type.kind !== 'pointer';
  if (!gaps.flat().every(({ atoms }) => atoms.every(isDistance))) return undefined;
  const kinds = gaps.flat().filter((term, i, all) => all.findIndex((each) => areAlike(each, term)) === i);
  const terms = kinds.map((kind): Monomial => {
    const factors = gaps.map((gap) => gap.find((term) => areAlike(term, kind))?.factor ?? 0n);
    const [unit, sorted] = [factors.reduce(gcd), factors.toSorted((a, b) => Number(a - b))];
    const digit = newValue(UNSIGNED, 'write');
    digits.set(digit, (at(sorted, -1) - at(sorted, 0)) / unit + 1n);
    return { factor: unit, atoms: [...kind.atoms, digit] };
  });
  return { address: sum(first, terms), digits: terms.map(({ atoms }) => at(atoms, -1)) };
}

/** `isEnough` says when to stop, before anything is assumed about the block. */
export function deduce(indices: Indices, writes: readonly Op[], isEnough: (found: Deduction) => boolean): Deduction {
  const { builtins, isUniform, expand, guardsOf } = indices;
  const guards = writes.map(guardsOf).reduce((all, own) => all.filter((a) => own.some((b) => sameGuard(a, b))));
  const ownLimits = limitsUnder(indices, guards);
  const choices = new Map<Value, bigint>();
  const limitsOf = (value: Value) => (choices.has(value) ? [number(choices.get(value) ?? 0n)] : ownLimits(value));
  const [known, nonZero] = [new Set<Value>(), new Set<Value>()];
  const isKnown = (value: Value) => known.has(value) || isUniform(value);
  const largestBlock = new Map<Axis, bigint>();

  // Arithmetic is read twice: with bounded values as digits, and right through them.
  const readings = [(value: Value) => ownLimits(value).length > 0, () => false];
  const united = readings.flatMap((stops) => {
    const addresses = writes.map((op) => expand(operandOf(op), stops));
    const all = unite(indices, addresses, choices);
    return all ? [{ ...all, addresses }] : [];
  });
  const equalities = guards.flatMap(({ relation, left, right }) =>
    relation === 'eq' ? readings.map((stops) => difference(expand(left, stops), expand(right, stops))) : [],
  );
  const facts: Polynomial[] = [...united.map(({ address }) => address), ...equalities];

  function learn(value: Value): void {
    if (isKnown(value)) return;
    known.add(value);
    facts.push(...readings.map((stops) => expand(value, stops)));
    const own = divisionOf(indices, value);
    const completes = (other: Value) => {
      const division = divisionOf(indices, other);
      if (!own || !division || division.part === own.part) return false;
      return division.dividend === own.dividend && difference(division.divisor, own.divisor).length === 0;
    };
    if (own && isValue(own.dividend) && [...known].some(completes)) learn(own.dividend);
  }

  /** Whether the strides, in units of this digit's, are all multiples of something that the digit stays below. */
  function isLowest(digit: Value, strides: readonly Monomial[], mayAssume: boolean): boolean {
    const factor = strides.map((stride) => stride.factor).reduce(gcd);
    const common = strides
      .map(({ atoms }) => atoms)
      .reduce(
        (all, atoms) =>
          without(
            all,
            all.filter((each) => !atoms.includes(each)),
          ) ?? [],
      );
    const divisors = [[], common, ...common.map((each) => [each])]
      .filter((atoms) => strides.every((stride) => without(stride.atoms, atoms)))
      .flatMap((atoms) => [1n, factor].map((each) => ({ factor: each, atoms })));
    const spelledOut = ({ factor: each, atoms }: Monomial) =>
      atoms.reduce((all, value) => product(all, expand(value)), number(each));
    const radix = divisors.find((divisor) =>
      limitsOf(digit).some((limit) => (constantOf(difference(spelledOut(divisor), limit)) ?? -1n) >= 0n),
    );
    for (const each of radix?.atoms ?? []) nonZero.add(each);
    const own = builtins.get(digit);
    if (radix || !mayAssume || own?.variable !== 'threadIdx' || factor < SMALLEST_TILE) return radix !== undefined;
    largestBlock.set(own.axis, factor);
    return true;
  }

  function readDigit(fact: Polynomial, mayAssume: boolean): void {
    const open = fact.filter(({ atoms }) => !atoms.every(isKnown));
    const digits = open.flatMap(({ atoms }) => atoms.filter((each) => !isKnown(each)));
    if (digits.length !== open.length || new Set(digits).size !== open.length) return;
    const strides = open.map(({ factor, atoms }) => ({ factor, atoms: atoms.filter(isKnown) }));
    const lowest = digits.find((digit, i) => {
      const own = at(strides, i);
      if (!own.atoms.every((each) => nonZero.has(each) || builtins.get(each)?.variable.endsWith('Dim'))) return false;
      const others = strides.toSpliced(i, 1).flatMap(({ factor, atoms }) => {
        const rest = factor % own.factor === 0n && without(atoms, own.atoms);
        return rest ? [{ factor: factor / own.factor, atoms: rest }] : [];
      });
      return others.length === strides.length - 1 && (others.length === 0 || isLowest(digit, others, mayAssume));
    });
    if (lowest) learn(lowest);
  }

  function mayCoincide(a: Op, b: Op): boolean {
    const apart = ({ addresses, digits }: (typeof united)[number]) =>
      digits.every(isKnown) &&
      difference(at(addresses, writes.indexOf(a)), at(addresses, writes.indexOf(b))).length > 0;
    return !united.some(apart);
  }

  const found = { isKnown, mayCoincide, largestBlock };
  for (const mayAssume of [false, true]) {
    for (let size = -1; size !== known.size && !isEnough(found);) {
      size = known.size;
      for (const fact of facts) readDigit(fact, mayAssume);
    }
  }
  return found;
}
