/**
 * The primal around one point, as far as it has been measured. A probe looks for a derivative that is plainly wrong, so
 * two fixed steps serve. Whatever shows that an output is not differentiable adds to its uncertainty, which never
 * falls: derivatives that differ between the sides, between the steps, or from the sum of those along two directions.
 */
import { lookup } from '@kerngrad/ir';
import type { State } from '../data/memory';
import { stepped, type Reference } from '../verify/reference';
import { mapState, valueAt } from '../verify/vectors';

export const STEPS = { coarse: 2 ** -8, fine: 2 ** -11 };

/** The derivatives of a power just above 1 creep towards 0, so a small gap between the steps means much. */
const STEP_GAP_WEIGHT = 4;

export class Neighbourhood {
  readonly uncertainty: State;

  /** `sizes` are what the outputs' rounding errors are relative to. */
  constructor(
    readonly reference: Reference,
    sizes: State,
  ) {
    const { centre, diverged, ladder } = reference;
    this.uncertainty = mapState(centre, (value, i, column) =>
      valueAt(diverged, column, i)
        ? Infinity
        : (ladder.epsilon * Math.max(Math.abs(value), valueAt(sizes, column, i))) / STEPS.fine,
    );
  }

  /** A NaN sticks. */
  doubt(gaps: State): void {
    for (const [column, bounds] of this.uncertainty) {
      lookup(gaps, column).forEach((gap, i) => (bounds[i] = Math.max(bounds[i] ?? NaN, Math.abs(gap))));
    }
  }

  async #oneSided(direction: State, step: number): Promise<State> {
    const { evaluate, inputs, centre } = this.reference;
    const moved = await evaluate(stepped(inputs, direction, step));
    return mapState(centre, (value, i, column) => (valueAt(moved, column, i) - value) / step);
  }

  async slopesAlong(direction: State, step = STEPS.fine): Promise<State> {
    const ahead = await this.#oneSided(direction, step);
    const behind = await this.#oneSided(direction, -step);
    const shrinkage = STEPS.fine / step;
    this.doubt(mapState(ahead, (slope, i, column) => shrinkage * (slope - valueAt(behind, column, i))));
    return mapState(ahead, (slope, i, column) => (slope + valueAt(behind, column, i)) / 2);
  }

  /** The two sides of a jump, or of a cube root, agree at any one step. */
  async compareSteps(direction: State, slopes: State): Promise<void> {
    const coarse = await this.slopesAlong(direction, STEPS.coarse);
    this.doubt(mapState(slopes, (slope, i, column) => STEP_GAP_WEIGHT * (slope - valueAt(coarse, column, i))));
  }

  /** The two sides of a median or a limiter agree along any one direction. */
  async compareSum(direction: State, slopes: State, other: State): Promise<void> {
    const alone = await this.slopesAlong(other);
    const together = await this.slopesAlong(stepped(direction, other, 1));
    this.doubt(mapState(together, (sum, i, column) => sum - valueAt(slopes, column, i) - valueAt(alone, column, i)));
  }
}
