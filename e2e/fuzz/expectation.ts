// What the oracle's run of a program says that its derivatives should be.
import type { Kernel } from './generate/kernel';
import { isNarrow } from './generate/parameters';
import { activeIndices, indicesOf } from './inputs';
import { NOTES_OFFSET, marksIn, planeIn } from './memory';
import { ORACLE_NOTES, ORACLE_PLANES } from './oracle';
import type { Trial } from './trial';

/** The derivatives of all elements, by one method. */
export interface Reference {
  readonly name: 'dual numbers' | 'differences';
  readonly along: readonly [Float64Array, Float64Array];
  readonly across: Float64Array;
}

export interface Expectation {
  readonly values: Float64Array;
  readonly marks: Int32Array;
  readonly references: readonly Reference[];
  /** The error that is allowed in one derivative. */
  readonly tolerance: number;
  /** Why rounding alone could explain a difference from this run, if it could. */
  readonly unfairness: string | undefined;
  /** What the run met, for the summary. */
  readonly features: readonly string[];
}

/** Errors relative to the largest derivative: what is always allowed, and the most that rounding may add to it. */
const ERRORS = {
  float: { usual: 1e-4, inverting: 1e-3, most: 1e-3 },
  double: { usual: 1e-10, inverting: 1e-7, most: 1e-8 },
};

const allActive = (kernel: Kernel) => kernel.reals.flatMap((each) => activeIndices(kernel, each));

export function expectationOf({ kernel, variant }: Trial, record: Float64Array): Expectation {
  const plane = (name: (typeof ORACLE_PLANES)[number]) => planeIn(kernel, record, ORACLE_PLANES.indexOf(name));
  const note = (name: (typeof ORACLE_NOTES)[number]) => record[NOTES_OFFSET + ORACLE_NOTES.indexOf(name)] ?? NaN;
  const first = plane('firstDual');
  const second = plane('secondDual');
  const mixed = plane('mixedDual');
  const values = plane('value');

  /** Differences that cannot tell give way to the dual numbers. Those of a value that is not finite never can. */
  const completed = (differences: Float64Array, duals: Float64Array) =>
    differences.map((each, i) => (Number.isFinite(each + (values[i] ?? NaN)) ? each : (duals[i] ?? NaN)));
  const differences = plane('firstDifference');

  const seeded = kernel.reals.filter(({ isUnseeded }) => !isUnseeded).flatMap(indicesOf);
  const size = (numbers: Float64Array) => seeded.reduce((most, i) => Math.max(most, Math.abs(numbers[i] ?? NaN)), 1);
  const scale = Math.max(size(first), size(second), size(mixed));
  const errors = ERRORS[kernel.real];
  const rounding = 8 * note('spread');
  const reasons = {
    'the run is too long to trace': note('isTooLong'),
    'a result is not finite': !Number.isFinite(size(values)),
    'a derivative reached 1e4': !(scale < 1e4),
    'rounding is amplified too much': rounding > errors.most * scale,
    'a choice was within rounding of going the other way': note('isNearAJump'),
  };
  const uses = plane('uses');
  const narrowElements = kernel.reals.filter(isNarrow).flatMap((each) => activeIndices(kernel, each));
  const features = {
    'kind: a tie was met': note('metTie'),
    'kind: a value was not finite': note('metNonFinite'),
    'kind: a value was above 1e20 or below 1e-20': note('metExtreme'),
    'kind: 16 bits, with an element that 1000 operations use': narrowElements.some((i) => (uses[i] ?? 0) >= 1000),
    'judged: by differences in every finite result': allActive(kernel).every(
      (i) => !Number.isFinite(values[i]) || Number.isFinite(differences[i]),
    ),
  };
  const holding = (table: Record<string, number | boolean>) => Object.keys(table).filter((key) => table[key]);
  return {
    values,
    marks: marksIn(record),
    references: [
      { name: 'dual numbers', along: [first, second], across: mixed },
      {
        name: 'differences',
        along: [completed(differences, first), completed(plane('secondDifference'), second)],
        across: completed(plane('mixedDifference'), mixed),
      },
    ],
    tolerance: (variant.loopStrategy === 'invert' ? errors.inverting : errors.usual) * scale + rounding,
    unfairness: holding(reasons)[0],
    features: holding(features),
  };
}
