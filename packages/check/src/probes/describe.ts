import { shortPlace } from '@kerngrad/ir';
import type { Column } from '../data/memory';
import { elementName } from '../verify/promises';
import { valueAt } from '../verify/vectors';
import type { Mismatch } from './examiner';
import type { Landmark } from './landmarks';
import type { Cell, Change, Point } from './points';

const MAX_NAMED = { changes: 4, others: 8, lines: 3 };

const nameOf = ({ column, index }: Cell) => elementName(column, index);
const rounded = (value: number, digits: number) => Number(value.toPrecision(digits));

/** Its special values, and the others too if they are few. */
export function describePoint({ base, changes }: Point, varied: readonly Column[] = []): string {
  const equation = ({ twin, value, ...cell }: Change) =>
    [nameOf(cell), ...(twin ? [nameOf(twin)] : []), rounded(value, 7)].join(' = ');
  const unnamed = changes.length - MAX_NAMED.changes;
  const special =
    changes.slice(0, MAX_NAMED.changes).map(equation).join(', ') + (unnamed > 0 ? ` and ${unnamed} more` : '');
  if (varied.reduce((count, { block }) => count + block.count, 0) > MAX_NAMED.others) return special;
  const named = changes.flatMap((change) => [change, change.twin ?? change]);
  const others = varied
    .flatMap((column) => Array.from({ length: column.block.count }, (_, index) => ({ column, index })))
    .filter((cell) => !named.some(({ column, index }) => column === cell.column && index === cell.index))
    .map((cell) => equation({ ...cell, value: valueAt(base, cell.column, cell.index) }));
  return others.length > 0 ? `${special} (with ${others.join(', ')})` : special;
}

function linesOf({ changes }: Point, landmarks: readonly Landmark[]): string[] {
  const explains = ({ variable, value }: Landmark) =>
    changes.some(
      (change) =>
        change.column.block.variable === variable &&
        Math.abs((change.twin ? 0 : change.value) - value) <= 1e-2 * Math.abs(value),
    );
  return [...new Set(landmarks.filter(explains).map(({ location }) => shortPlace(location)))];
}

/** `by` is the one input that the derivative is by, if there is one. */
export function describeMismatch(
  point: Point,
  { output, actual, expected, by }: Mismatch & { readonly by?: Cell },
  context: { readonly varied: readonly Column[]; readonly landmarks: readonly Landmark[] },
): string {
  const what = output ? `the tangent of ${nameOf(output)}` : 'the adjoint';
  const along = by ? `by ${nameOf(by)}` : 'along a random direction';
  const lines = linesOf(point, context.landmarks);
  return [
    `at ${describePoint(point, context.varied)}, ${what} ${along} is ${rounded(actual, 4)}, but differences give ${rounded(expected, 4)} on both sides`,
    ...(lines.length > 0 ? [`see the comparison at ${lines.slice(0, MAX_NAMED.lines).join(', ')}`] : []),
    'a branch, a sign or a tie must have the right derivative there as well as the right value; rewrite it, or declare its derivative',
  ].join('\n');
}
