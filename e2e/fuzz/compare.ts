import { marksIn } from './executor';
import { MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import { MARKS, SEEDS, TANGENTS, VALUES, activeIndices, indicesOf, realsIn } from './launches';
import type { Trial } from './trial';

type Numbers = (index: number) => number;

/** Reads every `stride`th number from `start`. */
const view =
  (memory: ArrayLike<number>, start = 0, stride = 1): Numbers =>
  (index) =>
    memory[start + stride * index] ?? NaN;

/** The largest value or tangent that the oracle met. */
const scaleOf = (oracle: Float64Array) => view(oracle)(2 * MEMORY_LENGTH + 1);

/** Inversion rounds more, by as much as it allows itself before it traps. */
function toleranceOf({ kernel, variant }: Trial, oracle: Float64Array): number {
  const [usual, inverting] = kernel.real === 'float' ? [1e-4, 1e-3] : [1e-10, 1e-7];
  return (variant.loopStrategy === 'invert' ? inverting : usual) * scaleOf(oracle);
}

/** Why rounding alone could explain a difference from this run of the oracle, if it could. */
export function unfairness(oracle: Float64Array): string | undefined {
  if (!(scaleOf(oracle) < 1e4)) return 'a value or a tangent reached 1e4';
  return oracle[2 * MEMORY_LENGTH] === 0 ? undefined : 'a comparison was within rounding of a tie';
}

function firstDifference(
  name: string,
  indices: readonly number[],
  actual: Numbers,
  expected: Numbers,
  tolerance = 0,
): string[] {
  const i = indices.find((each) => !(Math.abs(actual(each) - expected(each)) <= tolerance));
  return i === undefined ? [] : [`${name}[${i - (indices[0] ?? 0)}] is ${actual(i)}, not ${expected(i)}`];
}

const marksDifference = (memory: Float64Array, expected: Int32Array) =>
  firstDifference('marks', [...expected.keys()], view(marksIn(memory)), view(expected));

/** Every value and every tangent must be the oracle's. */
export function tangentFaults(trial: Trial, memory: Float64Array, oracle: Float64Array): string[] {
  const { kernel } = trial;
  const [tolerance, reals] = [toleranceOf(trial, oracle), realsIn(kernel, memory)];
  const [tangents, expected] = [view(reals, MEMORY_LENGTH), view(oracle, 1, 2)];
  const faults = kernel.reals.flatMap((each) => [
    ...firstDifference(each.name, indicesOf(each), view(reals), view(oracle, 0, 2), tolerance),
    ...firstDifference(`${each.name}_d`, activeIndices(kernel, each), tangents, expected, tolerance),
  ]);
  return [...faults, ...marksDifference(memory, marksIn(oracle))];
}

/**
 * The adjoint must leave the values as they were, and be the transpose of the oracle's tangent: over all shadows,
 * adjoints after times tangents before equals adjoints before times tangents after.
 */
export function adjointFaults(
  trial: Trial,
  memory: Float64Array,
  oracle: Float64Array,
  scratch: readonly string[],
): string[] {
  const { kernel } = trial;
  const reals = realsIn(kernel, memory);
  const active = [...new Set(kernel.reals.flatMap((each) => activeIndices(kernel, each)))];
  const dot = (a: Numbers, b: Numbers) => active.reduce((sum, i) => sum + a(i) * b(i), 0);
  const [actual, expected] = [dot(view(reals, MEMORY_LENGTH), view(TANGENTS)), dot(view(SEEDS), view(oracle, 1, 2))];
  const agrees = Math.abs(actual - expected) <= 10 * toleranceOf(trial, oracle);
  // Of a scratch array, only what the primal assigns first may change, and that has no gradient.
  const hasGradient = (i: number) => reals[MEMORY_LENGTH + i] !== 0;
  const lasting = (each: RealParameter) =>
    scratch.includes(each.name) ? activeIndices(kernel, each).filter(hasGradient) : indicesOf(each);
  const changed = kernel.reals
    .flatMap((each) => firstDifference(each.name, lasting(each), view(reals), view(VALUES)))
    .concat(scratch.includes('marks') ? [] : marksDifference(memory, MARKS));
  return [
    ...(agrees ? [] : [`the dot product is ${actual}, not ${expected}`]),
    ...changed.map((fault) => `not restored: ${fault}`),
  ];
}
