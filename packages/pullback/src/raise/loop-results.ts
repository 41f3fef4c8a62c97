import { isFloat, type Location } from '@kerngrad/ir';
import { select } from '../expressions/conditions';
import { dependsOn, reachable, type Axis, type Expr } from '../expressions/graph';
import { binary, isLiteral, placeholder, plus, reduce } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { asExponential, exponential, rescaled } from './exponentials';
import { narrowSum } from './narrow-sums';
import { combined, identityOf, termOf } from './reductions';

/** A number that a loop carries. `next` is in terms of the placeholders `current` of all of them. */
export interface Recurrence {
  readonly start: Expr;
  readonly current: Expr;
  readonly next: Expr;
}

export interface Iterations {
  readonly along: Axis;
  readonly condition: Expr;
  readonly location: Location;
}

function reductionOf(
  { along, condition, location }: Iterations,
  { start, current, next }: Recurrence,
): Expr | undefined {
  for (const reducer of ['add', 'max', 'min'] as const) {
    const term = termOf(reducer, next, current);
    if (!term) continue;
    const total = reduce(reducer, current.type, select(condition, term, identityOf(reducer, term)), along, location);
    return isFloat(current.type) ? combined(reducer, start, total) : plus(start, total);
  }
  return undefined;
}

/** A sum of exponentials that is kept relative to a running maximum. */
function rescaledSum(iterations: Iterations, { start, current, next }: Recurrence, maximum: Recurrence) {
  const base = reachable([next]).map(asExponential).findLast(Boolean)?.base;
  const highest = dependsOn(next, maximum.current) ? reductionOf(iterations, maximum) : undefined;
  if (!base || base.scale?.axes.has(iterations.along) || !highest) return undefined;
  const shift = placeholder(next.graph, current.type, 'a running maximum', iterations.location);
  const total = placeholder(next.graph, current.type, 'a running sum', iterations.location);
  const plain = rescaled(next, base, maximum.next, shift, { value: current, shift: maximum.current, rescaled: total });
  // A sum that goes on from an earlier tile is rescaled too.
  const first = isLiteral(start, 0) ? start : binary('mul', start, exponential(base, maximum.start, shift));
  const result = plain && reductionOf(iterations, { start: first, current: total, next: plain });
  return result && substitution([[shift, highest]])(result);
}

/** The final value of a recurrence, if it is a reduction. `others` are the rest of the loop's. */
export const resultOfRecurrence = (
  iterations: Iterations,
  recurrence: Recurrence,
  others: readonly Recurrence[],
): Expr | undefined =>
  others.reduce<Expr | undefined>(
    (found, other) => found ?? rescaledSum(iterations, recurrence, other),
    reductionOf(iterations, recurrence),
  ) ?? narrowSum(recurrence, iterations.location, (wide) => reductionOf(iterations, wide));
