import { at } from '@kerngrad/ir';
import type { Expectation, Reference } from './expectation';
import { isNarrow, type RealParameter } from './generate/parameters';
import { activeIndices, hasGradient, indicesOf, type Inputs } from './inputs';
import { PLANE_KINDS, type Derivative } from './launches';
import { MARKS, marksIn, unpack } from './memory';
import type { Trial } from './trial';

/** All that a program's launches are held against. */
export interface Standard {
  readonly trial: Trial;
  readonly inputs: Inputs;
  readonly expected: Expectation;
  /** The arrays that an adjoint may change. */
  readonly scratch: readonly string[];
}

type Agreement = (actual: number, expected: number) => boolean;

const same: Agreement = (actual, expected) => actual === expected || Object.is(actual, expected);

function firstMismatch(
  name: string,
  indices: readonly number[],
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  agrees = same,
) {
  const i = indices.find((each) => !agrees(actual[each] ?? NaN, expected[each] ?? NaN));
  return i === undefined ? [] : [`${name}[${i - (indices[0] ?? 0)}] is ${actual[i]}, not ${expected[i]}`];
}

/** One rounding to the coarser of the 16-bit types. */
const NARROW_ERROR = 2 ** -8;

/** A pullback rounds its gradients to their own type, and may read outputs that were rounded. */
const narrowError = ({ reals }: Trial['kernel']) => (reals.some(isNarrow) ? 2 * NARROW_ERROR : 0);

/** How the record that a launch left differs from what it should be. */
export function faultsIn(
  { trial, inputs, expected, scratch }: Standard,
  derivative: Derivative,
  record: Float64Array,
): string[] {
  const { kernel, variant } = trial;
  const planes = unpack(kernel, PLANE_KINDS[derivative](variant), record);
  const plane = (number: number) => at(planes, number);
  const marks = (wanted: Int32Array) => firstMismatch('marks', [...wanted.keys()], marksIn(record), wanted);
  const allowed = (parameter: RealParameter, wanted: number) =>
    expected.tolerance + (isNarrow(parameter) ? NARROW_ERROR * Math.abs(wanted) : 0);

  function values(): string[] {
    const faults = kernel.reals.flatMap((each) => {
      const isClose: Agreement = (a, b) =>
        Number.isFinite(b) ? Math.abs(a - b) <= allowed(each, b) * Math.max(1, Math.abs(b)) : same(a, b);
      return firstMismatch(each.name, indicesOf(each), plane(0), expected.values, isClose);
    });
    return [...faults, ...marks(expected.marks)];
  }

  /** The faults that each reference finds. */
  const byEach = (faults: (reference: Reference) => string[]) =>
    expected.references.flatMap((reference) => faults(reference).map((fault) => `${fault} by ${reference.name}`));

  /** A tangent that should not be finite may be anything. */
  const tangent = (actual: Float64Array, direction: number) =>
    byEach(({ along }) =>
      kernel.reals.flatMap((each) => {
        const isClose: Agreement = (a, b) => !Number.isFinite(b) || Math.abs(a - b) <= allowed(each, b);
        return firstMismatch(`${each.name}_d`, activeIndices(kernel, each), actual, at(along, direction), isClose);
      }),
    );

  /** Of a scratch array, only what the primal assigns first may change, and that has no gradient. */
  function restored(gradient: Float64Array): string[] {
    const persistent = (each: RealParameter) =>
      scratch.includes(each.name)
        ? activeIndices(kernel, each).filter((i) => gradient[i] !== 0 && !variant.keepSeeds)
        : indicesOf(each);
    const changed = [
      ...kernel.reals.flatMap((each) => firstMismatch(each.name, persistent(each), plane(0), inputs.values)),
      ...(scratch.includes('marks') ? [] : marks(MARKS)),
    ];
    return changed.map((fault) => `not restored: ${fault}`);
  }

  const distinct = kernel.reals.filter(
    (each, i) => kernel.reals.findIndex(({ offset }) => offset === each.offset) === i,
  );
  const shadowed = distinct.flatMap((each) => activeIndices(kernel, each));
  const sum = (term: (i: number) => number) => shadowed.reduce((total, i) => total + term(i), 0);
  const seededSum = (seeds: Float64Array, derivatives: Float64Array) =>
    sum((i) => (seeds[i] ? seeds[i] * (derivatives[i] ?? NaN) : 0));

  /** Over all shadows, adjoints after times tangents before must equal adjoints before times tangents after. */
  function transposes(adjoints: Float64Array, seeds: Float64Array, outerSeeds?: Float64Array): string[] {
    const term = (i: number) => (adjoints[i] ?? NaN) * (inputs.tangents[0][i] ?? NaN);
    const actual = sum(term);
    const rounded = derivative === 'pullback' ? narrowError(kernel) * sum((i) => Math.abs(term(i))) : 0;
    const kept = kernel.reals.filter(({ name }) => variant.keepSeeds && kernel.of.includes(name));
    return [
      ...byEach(({ along, across }) => {
        const wanted = seededSum(seeds, along[0]) + (outerSeeds ? seededSum(outerSeeds, across) : 0);
        return Math.abs(actual - wanted) <= 10 * expected.tolerance + rounded
          ? []
          : [`the dot product is ${actual}, not ${wanted}`];
      }),
      ...kept.flatMap((each) => firstMismatch(`${each.name}_b`, indicesOf(each), adjoints, seeds)),
    ];
  }

  const directions = variant.width ? [0, 1] : [0];
  switch (derivative) {
    case 'primal':
      return values();
    case 'tangent':
      return [...values(), ...directions.flatMap((direction) => tangent(plane(1 + direction), direction))];
    case 'adjoint':
      return [
        ...directions.flatMap((direction) => transposes(plane(1 + direction), at(inputs.seeds, direction))),
        ...(variant.withPrimal ? values() : restored(plane(1))),
      ];
    case 'pullback':
      return [
        ...values(),
        ...transposes(plane(2), inputs.seeds[0]),
        ...kernel.reals
          .filter(({ name }) => kernel.of.includes(name))
          .flatMap((each) => firstMismatch(`${each.name}_seed`, indicesOf(each), plane(1), inputs.seeds[0])),
      ];
    case 'second':
      return [
        ...transposes(plane(2), inputs.seeds[0]),
        ...transposes(plane(3), inputs.seeds[1], inputs.seeds[0]),
        ...(variant.withPrimal ? [...values(), ...tangent(plane(1), 1)] : restored(plane(2))),
      ];
  }
}

/** How a pullback's gradients differ from the per-thread adjoint's, element by element. */
export function departures({ trial, expected }: Standard, pullback: Float64Array, adjoint: Float64Array): string[] {
  const { kernel, variant } = trial;
  const found = at(unpack(kernel, PLANE_KINDS.pullback(variant), pullback), 2);
  const wanted = at(unpack(kernel, PLANE_KINDS.adjoint(variant), adjoint), 1);
  return kernel.reals
    .filter((each) => hasGradient(kernel, each))
    .flatMap((each) => {
      const indices = activeIndices(kernel, each);
      const largest = indices.reduce((most, i) => Math.max(most, Math.abs(wanted[i] ?? NaN)), 0);
      const allowed = expected.tolerance * Math.max(1, largest) + narrowError(kernel) * largest;
      const isClose: Agreement = (a, b) => Math.abs(a - b) <= allowed;
      return firstMismatch(`${each.name}_grad`, indices, found, wanted, isClose);
    })
    .map((fault) => `${fault} by the per-thread adjoint`);
}

/** The first place where two launches left other bits. */
export const otherBits = (one: Float64Array, other: Float64Array): string[] =>
  firstMismatch('the record', [...one.keys()], one, other).map((fault) => `${fault} as in the other thread order`);
