/** The points that random inputs never hit: zeros, ties, and the constants that inputs are compared with. */
import { at, lookup } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { randomStream } from '../data/random';
import { rounder } from '../data/scalars';
import { groupByName, mapState, merge, valueAt } from '../verify/vectors';
import type { Landmark } from './landmarks';

export interface Cell {
  readonly column: Column;
  readonly index: number;
}

export interface Change extends Cell {
  readonly value: number;
  /** For a tie, whose value it takes. */
  readonly twin?: Cell;
}

/** Ordinary inputs, of which some are given special values. */
export interface Point {
  readonly base: State;
  readonly changes: readonly Change[];
}

/** Random inputs, and the range that each float was drawn from. No point leaves it. */
export interface Domain {
  readonly inputs: State;
  readonly lows: State;
  readonly highs: State;
  /** The columns to give special values, and those whose values they may tie with. */
  readonly varied: readonly Column[];
  readonly others: readonly Column[];
}

/** Up to this many numbers of a name are tried one by one, as no other thread will meet the other combinations. */
const FEW = 8;
const MAX_POINTS = { ofFewNumbers: 96, ofMany: 24 };

/** The columns of one name. Their cells are numbered element by element. */
type Group = readonly Column[];

const sizeOf = (group: Group) => group.length * at(group, 0).block.count;

const cellOf = (group: Group, position: number): Cell => ({
  column: at(group, position % group.length),
  index: Math.floor(position / group.length) % at(group, 0).block.count,
});

/** Which positions get the special value. */
type Selection = (position: number) => boolean;

/** One kind of special value in some groups: a constant, or that of another cell. */
interface Aim {
  readonly groups: readonly Group[];
  readonly target: number | ((position: number, selection: Selection) => Cell);
}

/** Each selected cell joins the run of equal values that the last other cell began. */
const runsIn = (group: Group): Aim => {
  let start = 0;
  return {
    groups: [group],
    target: (position, selection) => {
      if (position === 0 || !selection(position - 1)) start = Math.max(0, position - 1);
      return cellOf(group, start);
    },
  };
};

/** From the most telling. */
function aimsFor({ varied, others }: Domain, landmarks: readonly Landmark[]): Aim[] {
  const groups = [...groupByName(varied).values()];
  const sources = [...groups, ...groupByName(others).values()];
  const within = (variable: string) => groups.filter((group) => at(group, 0).block.variable === variable);
  const structs = [...new Set(varied.map(({ block }) => block.variable))].map(within).filter((all) => all.length > 1);
  const constants = new Map(landmarks.map((landmark) => [`${landmark.variable} ${landmark.value}`, landmark]));
  return [
    ...[...groups.map((group) => [group]), ...structs, ...(groups.length > 1 ? [groups] : [])].map((some) => ({
      groups: some,
      target: 0,
    })),
    ...[...constants.values()]
      .filter(({ value }) => value !== 0)
      .map(({ variable, value }) => ({ groups: within(variable), target: value })),
    ...groups.map(runsIn),
    ...groups.flatMap((group, i) =>
      sources.slice(i + 1).map((source) => ({ groups: [group], target: (at: number) => cellOf(source, at) })),
    ),
  ];
}

function selectionsOf(size: number, seed: string): Selection[] {
  const all = () => true;
  if (size <= FEW) return [all, ...Array.from({ length: size }, (_, one) => (position: number) => position === one)];
  const random = randomStream(seed, 'selection');
  const half = Uint8Array.from({ length: size }, () => Number(random() < 0.5));
  return [(position) => half[position] === 1, all, (position) => half[position] === 0];
}

function changesFor({ lows, highs }: Domain, { groups, target }: Aim, base: State, selection: Selection): Change[] {
  const changes: Change[] = [];
  for (const group of groups) {
    for (let position = 0; position < sizeOf(group); position++) {
      if (!selection(position)) continue;
      const { column, index } = cellOf(group, position);
      const twin = typeof target === 'number' ? undefined : target(position, selection);
      const value = rounder(column.type.name)(twin ? valueAt(base, twin.column, twin.index) : Number(target));
      const isAllowed = valueAt(lows, column, index) <= value && value <= valueAt(highs, column, index);
      if (isAllowed && value !== valueAt(base, column, index))
        changes.push({ column, index, value, ...(twin && { twin }) });
    }
  }
  return changes;
}

/** The inputs at the other end of their ranges, so that a guard is also met with the other signs around it. */
function mirrored({ inputs, lows, highs, varied }: Domain): State {
  const own = new Map(varied.map((column) => [column, lookup(inputs, column)]));
  const flip = (value: number, i: number, column: Column) => {
    const low = valueAt(lows, column, i);
    const high = valueAt(highs, column, i);
    return low < high ? rounder(column.type.name)(low + (high - value)) : value;
  };
  return merge(inputs, mapState(own, flip));
}

/** The aims take turns, so that each is tried before any is tried again. `aim` tells their points apart. */
export function* pointsIn(
  domain: Domain,
  landmarks: readonly Landmark[],
  seed: string,
): Generator<Point & { readonly aim: number }> {
  const bases = [domain.inputs, mirrored(domain)];
  const plans = aimsFor(domain, landmarks).map((aim, number) => {
    const size = Math.max(0, ...aim.groups.map(sizeOf));
    const attempts = selectionsOf(size, `${seed} ${number}`).flatMap((selection, i) =>
      (size <= FEW ? bases : [at(bases, i % 2)]).map((base) => ({ base, selection })),
    );
    return { aim, attempts };
  });
  const isFew = [...groupByName(domain.varied).values()].every((group) => sizeOf(group) <= FEW);
  const tried = new Set<string>();
  for (let turn = 0; plans.some(({ attempts }) => turn < attempts.length); turn++) {
    for (const [number, { aim, attempts }] of plans.entries()) {
      const attempt = attempts[turn];
      const changes = attempt ? changesFor(domain, aim, attempt.base, attempt.selection) : [];
      if (!attempt || changes.length === 0) continue;
      const sample = changes
        .slice(0, 2 * FEW)
        .map(({ column, index, value }) => [column.name, column.leaf, index, value]);
      const key = [bases.indexOf(attempt.base), changes.length, sample].join();
      if (tried.has(key)) continue;
      tried.add(key);
      yield { base: attempt.base, changes, aim: number };
      if (tried.size === (isFew ? MAX_POINTS.ofFewNumbers : MAX_POINTS.ofMany)) return;
    }
  }
}

export function stateAt({ base, changes }: Point): State {
  const columns = new Set(changes.map(({ column }) => column));
  const changed = new Map([...columns].map((column) => [column, lookup(base, column).slice()]));
  for (const { column, index, value } of changes) lookup(changed, column)[index] = value;
  return merge(base, changed);
}
