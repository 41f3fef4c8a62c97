import { at } from '@kerngrad/ir';

/** Directional derivatives of many outputs, each with a bound on its error. */
export interface Differences {
  readonly slope: Float64Array;
  readonly uncertainty: Float64Array;
}

export interface Ladder {
  /** The relative rounding error of one evaluation. */
  readonly epsilon: number;
  /** The largest and the smallest step. Each step is `STEP_RATIO` times the next. */
  readonly first: number;
  readonly last: number;
  /** 2 where the evaluations are themselves differences over the step. */
  readonly order?: 2;
  /** The rounding is too coarse to extrapolate, so the steps are fitted instead. */
  readonly isFitted?: boolean;
}

const MAX_ORDER = 4;

/**
 * About 2, but irrational. Steps that halve can each span a whole number of a sawtooth's teeth, and agree on a wrong
 * derivative.
 */
const STEP_RATIO = Math.sqrt(4.1);

/** The part of a difference at this step that rounding alone can explain, for a value of this size. */
export const roundingNoise = (ladder: Ladder, size: number, step: number): number =>
  (ladder.epsilon * size) / step ** (ladder.order ?? 1);

/** What one output remembers of the steps so far. */
interface Track {
  /** Richardson's table: the last rows, newest first. Entry j of a row has an error of order 2j + 2. */
  rows: number[][];
  /** The gap between the derivatives on either side, and that gap with its smooth part removed. */
  bend: number;
  kink: number;
}

/**
 * Central differences on a ladder of steps, extrapolated for each output on its own. An output keeps the estimate
 * that agrees best with those of the two larger steps, and stops once rounding rules out a better one. A kink or a
 * jump nearby thus only sends its outputs to smaller steps, and one at the very point leaves them uncertain.
 *
 * `evaluate` gives the outputs a signed step away, or nothing if the function fails there. `sizes` are the
 * magnitudes that the outputs' rounding errors are relative to.
 */
export async function differences(
  evaluate: (step: number) => Promise<Float64Array | undefined>,
  centre: Float64Array,
  sizes: Float64Array,
  ladder: Ladder,
): Promise<Differences> {
  const slope = new Float64Array(centre.length);
  const uncertainty = new Float64Array(centre.length).fill(Infinity);
  const finite = [...centre.keys()].filter((i) => Number.isFinite(centre[i]));
  const open = new Map<number, Track>(finite.map((i) => [i, { rows: [], bend: NaN, kink: NaN }]));

  for (let step = ladder.first; step >= ladder.last && open.size > 0; step /= STEP_RATIO) {
    const ahead = await evaluate(step);
    const behind = await evaluate(-step);
    for (const [i, track] of open) {
      const up = (ahead?.[i] ?? NaN) - (centre[i] ?? NaN);
      const down = (behind?.[i] ?? NaN) - (centre[i] ?? NaN);
      const noise = roundingNoise(ladder, sizes[i] ?? 0, step);
      const isUntouched = step === ladder.first && up === 0 && down === 0;
      const best = isUntouched ? { value: 0, error: 0 } : refine(track, up, down, step);
      if (Math.max(best.error, noise) < (uncertainty[i] ?? 0)) {
        slope[i] = best.value;
        uncertainty[i] = Math.max(best.error, noise);
      }
      if ((uncertainty[i] ?? 0) <= 4 * noise) open.delete(i);
    }
  }
  return { slope, uncertainty };
}

/** Adds a step to the track, and returns the best estimate that the step gives. */
function refine(track: Track, up: number, down: number, step: number): { value: number; error: number } {
  const [previous = [], earlier = []] = track.rows;
  const row = [(up - down) / (2 * step)];
  previous
    .slice(0, MAX_ORDER)
    .forEach((coarse, j) => row.push(at(row, j) + (at(row, j) - coarse) / (STEP_RATIO ** (2 * j + 2) - 1)));
  track.rows = Number.isFinite(row[0]) ? [row, previous] : [];

  // At a kink the central difference settles on the mean of two derivatives, so it has to be told by its sides.
  const bend = (up + down) / (2 * step);
  const kink = Math.abs(STEP_RATIO * bend - track.bend);
  const persistentKink = kink > 0.75 * track.kink ? kink : 0;
  Object.assign(track, { bend, kink });

  let best = { value: NaN, error: Infinity };
  earlier.slice(0, MAX_ORDER).forEach((oldest, j) => {
    const foretold = Math.abs(at(previous, j) - oldest) / STEP_RATIO ** (2 * j + 2);
    const error = Math.max(Math.abs(at(row, j) - at(previous, j)), foretold, persistentKink);
    if (error < best.error) best = { value: at(row, j + 1), error };
  });
  return best;
}
