import type { State } from '../data/memory';
import type { Ladder } from './differences';
import { slopesOf, stepped, type Reference, type Slopes } from './reference';
import { mapState, valueAt } from './vectors';

const LADDER: Ladder = { epsilon: 2 ** -50, first: 2 ** -6, last: 2 ** -20, order: 2 };

/** Each output's second derivative along a direction, from a reference in double. */
export function curvaturesAlong(reference: Reference, direction: State): Promise<Slopes> {
  const { centre, inputs, evaluate } = reference;
  // A second difference over one step less is a function of the step whose derivative is the curvature.
  return slopesOf({ ...reference, ladder: LADDER }, async (step) => {
    const near = await evaluate(stepped(inputs, direction, step));
    const far = await evaluate(stepped(inputs, direction, 2 * step));
    return mapState(centre, (value, i, column) => {
      const between = valueAt(near, column, i);
      return value + (valueAt(far, column, i) - between - (between - value)) / step;
    });
  });
}
