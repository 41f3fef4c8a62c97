import type { SavedValue } from '../transpose/saved';
import { sweepsOf } from './plan';
import type { Schedule } from './schedule';

export const listed = (names: readonly string[]): string => new Intl.ListFormat('en').format(new Set(names));

/** What the raised backward does, as one clause for `kerngrad explain`. */
export function describeSchedule({ stages }: Schedule, saved: readonly SavedValue[]): string {
  const sweeps = stages.flatMap(({ plan }) => sweepsOf(plan));
  const assignments = sweeps.flatMap((sweep) => sweep.assignments);
  const scattered = sweeps.flatMap(({ scatters }) => scatters.map(({ target }) => target.parameter.name));
  const namesOf = (isSummed: boolean) =>
    assignments
      .filter(({ lacks }) => lacks.length > 0 === isSummed)
      .map(({ gradient }) => gradient.parameter.name)
      .filter((name) => !scattered.includes(name));
  const clauses: [readonly string[], (names: string) => string][] = [
    [saved.map(({ witness }) => witness.name ?? 'a value'), (names) => `the forward saves ${names} for each row`],
    [
      sweeps.flatMap(({ sums }) => sums.map(({ total }) => total.name ?? 'an adjoint')),
      (names) => `the backward sums ${names} along each row`,
    ],
    [namesOf(false), (names) => `it assigns the gradient of ${names}`],
    [namesOf(true), (names) => `it sums the gradient of ${names} in a fixed order`],
    [scattered, (names) => `it scatters to the gradient of ${names} with atomics`],
  ];
  const said = clauses.flatMap(([names, say]) => (names.length > 0 ? say(listed(names)) : []));
  return said.join('; ') || 'every gradient is zero';
}
