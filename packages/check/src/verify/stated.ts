/** Seeds, directions and right answers that a spec states. */
import { lookup, usageError } from '@kerngrad/ir';
import { constantState, fillColumn } from '../data/fill';
import { namesFor, type Column, type State } from '../data/memory';
import type { Setup } from '../setup';
import { parseFill } from '../spec/expression';
import { STATED_FIELDS, type StatedField } from '../spec/spec';
import { compareStated, type Evidence } from './evidence';
import type { Launches } from './launches';
import { largest, merge } from './vectors';

/** The row of the tangent along the spec's own direction. */
export const STATED_DIRECTION = 'the stated direction';

/** A statement that nothing would be compared with must not pass for a check. */
export function rejectIdleStatements({ spec, subject, active }: Setup): void {
  const known = active.flatMap(namesFor);
  for (const field of STATED_FIELDS) {
    const unknown = Object.keys(spec[field] ?? {}).find((name) => !known.includes(name));
    if (unknown !== undefined) usageError(`the spec gives a ${field} for ${unknown}, which has no derivative`);
  }
  if (spec.hessian && !subject.second)
    usageError('the spec gives a hessian, but there is no second derivative', 'add --order 2');
  if (!spec.tangent !== !spec.direction)
    usageError('a spec gives a direction and a tangent together', 'add the other, as in "direction": { "x": 1 }');
}

/** The values that a field of the spec gives for any of these columns. */
export function statedFor({ spec, args, subject }: Setup, field: StatedField, columns: readonly Column[]): State {
  const stated = new Map(Object.entries(spec[field] ?? {}));
  // A pullback's gradients have their primals' types.
  const widens = (field === 'gradient' && !subject.pullback) || field === 'hessian';
  return new Map(
    columns.flatMap((column) => {
      const name = namesFor(column).find((each) => stated.has(each));
      if (name === undefined) return [];
      const fill = parseFill(lookup(stated, name), `the ${field} of ${name}`);
      if (fill.items.length === 0 || fill.items.some((item) => item.high))
        usageError(`the ${field} of ${name} must be exact numbers`);
      return [[column, fillColumn(column, name, fill, { args, seed: '', periodic: false, widens })] as const];
    }),
  );
}

export async function checkStatedTangent(launches: Launches, evidence: Evidence): Promise<void> {
  const { setup } = launches;
  const direction = merge(constantState(setup.active, 0, false), statedFor(setup, 'direction', setup.active));
  const stated = statedFor(setup, 'tangent', setup.active);
  evidence.informative += [...stated.values()].filter((values) => largest(values) > 0).length;
  for (const tangent of await launches.tangents(direction, [])) {
    for (const [column, values] of stated) {
      compareStated(evidence.tangentOf(column.name), tangent, new Map([[column, values]]), 'tangent');
    }
  }
}
