import { at } from '@kerngrad/ir';
import type { RealParameter } from './generate/parameters';
import type { Derivative } from './launches';
import {
  MARKS,
  NOTES_OFFSET,
  PLANES,
  SEEDS,
  VALUES,
  activeIndices,
  indicesOf,
  marksIn,
  planeIn,
  tangentsOf,
} from './memory';
import type { Trial } from './trial';

type Numbers = (index: number) => number;

/** Reads every `stride`th number from `start`. */
const view =
  (memory: ArrayLike<number>, start = 0, stride = 1): Numbers =>
  (index) =>
    memory[start + stride * index] ?? NaN;

/** The largest value or derivative that the oracle met. */
const scaleOf = (oracle: Float64Array) => view(oracle)(NOTES_OFFSET + 1);

/** Inversion rounds more, by as much as it allows itself before it traps. */
function toleranceOf({ kernel, variant }: Trial, oracle: Float64Array): number {
  const [usual, inverting] = kernel.real === 'float' ? [1e-4, 1e-3] : [1e-10, 1e-7];
  return (variant.loopStrategy === 'invert' ? inverting : usual) * scaleOf(oracle);
}

/** Why rounding alone could explain a difference from this run of the oracle, if it could. */
export function unfairness({ kernel }: Trial, oracle: Float64Array): string | undefined {
  if (!(scaleOf(oracle) < 1e4)) return 'a value or a derivative reached 1e4';
  const mostNoise = (kernel.real === 'float' ? 1e3 : 1e5) * scaleOf(oracle);
  if (view(oracle)(NOTES_OFFSET + 2) > mostNoise) return 'rounding is amplified too much';
  return oracle[NOTES_OFFSET] === 0 ? undefined : 'a comparison was within rounding of a tie';
}

function firstDifference(name: string, indices: readonly number[], actual: Numbers, expected: Numbers, tolerance = 0) {
  const i = indices.find((each) => !(Math.abs(actual(each) - expected(each)) <= tolerance));
  return i === undefined ? [] : [`${name}[${i - (indices[0] ?? 0)}] is ${actual(i)}, not ${expected(i)}`];
}

/** How what a launch left differs from what the oracle says. `scratch` names the arrays that an adjoint may change. */
export function faultsIn(
  trial: Trial,
  derivative: Derivative,
  memory: Float64Array,
  oracle: Float64Array,
  scratch: readonly string[],
): string[] {
  const { kernel, variant } = trial;
  const [tolerance, tangents] = [toleranceOf(trial, oracle), tangentsOf(trial)];
  const plane = (number: number) => view(planeIn(kernel, memory, number));
  const part = (number: number) => view(oracle, number, PLANES);
  const active = (each: RealParameter) => activeIndices(kernel, each);
  const differences = (suffix: string, where: typeof active, actual: Numbers, expected: Numbers, allowed = 0) =>
    kernel.reals.flatMap((each) => firstDifference(each.name + suffix, where(each), actual, expected, allowed));
  const marks = (expected: Int32Array) =>
    firstDifference('marks', [...expected.keys()], view(marksIn(memory)), view(expected));

  const values = () => [...differences('', indicesOf, plane(0), part(0), tolerance), ...marks(marksIn(oracle))];
  const tangent = (direction: number) =>
    differences('_d', active, plane(1 + direction), part(1 + direction), tolerance);

  /** Of a scratch array, only what the primal assigns first may change, and that has no gradient. */
  function restored(gradient: Numbers): string[] {
    const lasting = (each: RealParameter) =>
      scratch.includes(each.name)
        ? active(each).filter((i) => gradient(i) !== 0 && !variant.keepSeeds)
        : indicesOf(each);
    const changed = [
      ...differences('', lasting, plane(0), view(VALUES)),
      ...(scratch.includes('marks') ? [] : marks(MARKS)),
    ];
    return changed.map((fault) => `not restored: ${fault}`);
  }

  /** Over all shadows, adjoints after times tangents before must equal adjoints before times tangents after. */
  function transposes(adjoints: Numbers, seeds: Float64Array, curvature: Numbers = () => 0): string[] {
    const sum = (term: Numbers) => [...new Set(kernel.reals.flatMap(active))].reduce((total, i) => total + term(i), 0);
    const [before, seed, after] = [view(at(tangents, 1)), view(seeds), part(2)];
    const [actual, expected] = [sum((i) => adjoints(i) * before(i)), sum((i) => seed(i) * after(i) + curvature(i))];
    const kept = (each: RealParameter) => (variant.keepSeeds && kernel.of.includes(each.name) ? indicesOf(each) : []);
    return [
      ...(Math.abs(actual - expected) <= 10 * tolerance ? [] : [`the dot product is ${actual}, not ${expected}`]),
      ...differences('_b', kept, adjoints, seed),
    ];
  }

  const directions = variant.width ? [0, 1] : [0];
  switch (derivative) {
    case 'tangent':
      return [...values(), ...directions.flatMap(tangent)];
    case 'adjoint':
      return [
        ...directions.flatMap((direction) => transposes(plane(1 + direction), at(SEEDS, direction))),
        ...(variant.withPrimal ? values() : restored(plane(1))),
      ];
    case 'second':
      return [
        ...transposes(plane(2), SEEDS[0]),
        ...transposes(plane(3), SEEDS[1], (i) => view(SEEDS[0])(i) * part(3)(i)),
        ...(variant.withPrimal ? [...values(), ...tangent(0)] : restored(plane(2))),
      ];
  }
}
