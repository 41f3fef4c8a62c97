import type { Kernel } from './generate/kernel';
import { MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import { SEEDS, TANGENTS, VALUES, hasShadow } from './launches';

const TOLERANCE = 1e-9;

const read = (memory: Float64Array, index: number) => memory[index] ?? NaN;
const indices = ({ offset, length }: RealParameter) => Array.from({ length }, (_, i) => offset + i);

/** The largest value or tangent that the oracle met. */
const scaleOf = (oracle: Float64Array) => read(oracle, 2 * MEMORY_LENGTH + 1);

/** Whether rounding alone cannot explain a difference from this run of the oracle. */
export const isFairTest = (oracle: Float64Array): boolean =>
  read(oracle, 2 * MEMORY_LENGTH) === 0 && scaleOf(oracle) < 1e4;

function firstDifference(
  parameter: RealParameter,
  suffix: string,
  [actual, expected]: readonly [(i: number) => number, (i: number) => number],
  tolerance: number,
): string[] {
  const i = indices(parameter).find((each) => !(Math.abs(actual(each) - expected(each)) <= tolerance));
  return i === undefined
    ? []
    : [`${parameter.name}${suffix}[${i - parameter.offset}] is ${actual(i)}, not ${expected(i)}`];
}

/** Every value and every tangent must be the oracle's. */
export function tangentFaults(kernel: Kernel, memory: Float64Array, oracle: Float64Array): string[] {
  const tolerance = TOLERANCE * scaleOf(oracle);
  return kernel.reals.flatMap((parameter) => [
    ...firstDifference(parameter, '', [(i) => read(memory, i), (i) => read(oracle, 2 * i)], tolerance),
    ...(hasShadow(kernel, parameter)
      ? firstDifference(
          parameter,
          '_d',
          [(i) => read(memory, MEMORY_LENGTH + i), (i) => read(oracle, 2 * i + 1)],
          tolerance,
        )
      : []),
  ]);
}

/**
 * The adjoint must leave the values as they were, and be the transpose of the oracle's tangent: over all shadows,
 * adjoints after times tangents before equals adjoints before times tangents after.
 */
export function adjointFaults(
  kernel: Kernel,
  memory: Float64Array,
  oracle: Float64Array,
  scratch: readonly string[],
): string[] {
  const changed = kernel.reals
    .filter(({ name }) => !scratch.includes(name))
    .flatMap((parameter) => firstDifference(parameter, '', [(i) => read(memory, i), (i) => read(VALUES, i)], 0));
  let [actual, expected] = [0, 0];
  for (const i of kernel.reals.filter((parameter) => hasShadow(kernel, parameter)).flatMap(indices)) {
    actual += read(memory, MEMORY_LENGTH + i) * read(TANGENTS, i);
    expected += read(SEEDS, i) * read(oracle, 2 * i + 1);
  }
  const agrees = Math.abs(actual - expected) <= 10 * TOLERANCE * scaleOf(oracle);
  return [
    ...(agrees ? [] : [`the dot product is ${actual}, not ${expected}`]),
    ...changed.map((fault) => `not restored: ${fault}`),
  ];
}
