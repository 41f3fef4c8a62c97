/** Compares two computations of the same gradients, element by element. */
import { lookup } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { elementName } from '../verify/promises';
import { Tally } from '../verify/tally';
import { largest, valueAt } from '../verify/vectors';

export interface Expected {
  readonly seeds: State;
  readonly gradients: State;
}

/** A gradient may be a sum that cancels. It is measured by no less than this share of the largest seed or gradient. */
const MIN_SHARE = 1e-2;

export function compareGradients(tally: Tally, found: State, expected: Expected, columns: readonly Column[]): void {
  const { seeds, gradients } = expected;
  const floor = MIN_SHARE * Math.max(0, ...[...seeds.values(), ...gradients.values()].map(largest));
  for (const column of columns) {
    const wanted = lookup(gradients, column);
    const scale = Math.max(largest(wanted), floor);
    wanted.forEach((value, i) => {
      const actual = valueAt(found, column, i);
      // The order of a sum decides between an infinity and a NaN.
      const isAlike = !Number.isFinite(value) && !Number.isFinite(actual);
      const where = () => `the gradient of ${elementName(column, i)}`;
      tally.add({ actual: isAlike ? value : actual, expected: value, uncertainty: 0, scale, primalScale: 1, where });
    });
  }
}

export function firstOtherGradient(found: State, expected: Expected, tolerance: number): string | undefined {
  for (const column of [...found.keys()].filter((each) => expected.gradients.has(each))) {
    const tally = new Tally();
    compareGradients(tally, found, expected, [column]);
    const measure = tally.measure(tolerance, true);
    if (measure?.passed === false) return measure.worst;
  }
  return undefined;
}
