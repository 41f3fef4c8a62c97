/**
 * Derivatives of a function that rounds too coarsely for extrapolation, as one in 16 bits does. A polynomial is fitted
 * to many steps, so that their roundings average out, and what is left over measures the error.
 */
import { at } from '@kerngrad/ir';
import { roundingNoise, type Differences, type Ladder } from './differences';

const PAIRS = 48;

/** In no simple ratio, so that their roundings are independent. */
const STEPS = Array.from({ length: PAIRS }, (_, k) => Math.sqrt((k + Math.SQRT1_2) / PAIRS));

const dot = (a: readonly number[], b: readonly number[]) => a.reduce((sum, each, k) => sum + each * at(b, k), 0);

const without = (values: readonly number[], direction: readonly number[]) => {
  const share = dot(values, direction) / dot(direction, direction);
  return values.map((value, k) => value - share * at(direction, k));
};

const power = (exponent: number) => STEPS.map((step) => step ** exponent);

/** The part of the linear term that the other terms of each side cannot imitate. */
const SLOPE = without(STEPS, power(3));
const BEND = without(power(2), power(0));
const KINK = without(without(STEPS, power(0)), BEND);

/** How many standard errors a kink must stand out by. */
const SIGNIFICANT = 3;

/** `odd` and `even` are the parts of one output at `STEPS`. */
function fitOne(odd: readonly number[], even: readonly number[]): { slope: number; error: number } {
  const rest = without(without(odd, power(3)), SLOPE);
  const scatter = Math.sqrt(dot(rest, rest) / (PAIRS - 2));
  const errorOf = (term: readonly number[]) => scatter / Math.sqrt(dot(term, term));
  const kink = Math.abs(dot(even, KINK) / dot(KINK, KINK));
  return {
    slope: dot(odd, SLOPE) / dot(SLOPE, SLOPE),
    error: errorOf(SLOPE) + Math.max(0, kink - SIGNIFICANT * errorOf(KINK)),
  };
}

/** Takes what `differences` does. All steps are within the ladder's first. */
export async function fittedDifferences(
  evaluate: (step: number) => Promise<Float64Array | undefined>,
  centre: Float64Array,
  sizes: Float64Array,
  ladder: Ladder,
): Promise<Differences> {
  const sides: (Float64Array | undefined)[][] = [];
  for (const step of STEPS) sides.push([await evaluate(step * ladder.first), await evaluate(-step * ladder.first)]);
  const slope = new Float64Array(centre.length);
  const uncertainty = new Float64Array(centre.length).fill(Infinity);
  centre.forEach((value, i) => {
    const part = (sign: number) =>
      sides.map(([ahead, behind]) => ((ahead?.[i] ?? NaN) - value + sign * ((behind?.[i] ?? NaN) - value)) / 2);
    const found = fitOne(part(-1), part(1));
    if (!Number.isFinite(found.error)) return;
    slope[i] = found.slope / ladder.first;
    // An output that moves by only a few of its own steps shows less scatter than it has.
    const least = roundingNoise(ladder, sizes[i] ?? 0, ladder.first) / PAIRS;
    uncertainty[i] = Math.max(found.error / ladder.first, least);
  });
  return { slope, uncertainty };
}
