// Chooses the tiles in which a block keeps the fields that a gather reads. This decides only the speed: a read that no tile
// turns out to hold is written out.
import { at, sizeOf, type Target } from '@kerngrad/ir';
import { reachable, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { minus, nameOfSource, plus, polynomialOf, times } from '../expressions/nodes';
import { rewriter, substitution } from '../expressions/rewrite';
import { groupBy } from '../nests/piece';
import { readOf, valueOf, type FieldRead, type Fields } from './fields';
import { costOf } from './intermediates';
import { WORD } from './runs';
import { CHEAP_CELL } from './sharing';
import { upTo } from './sums';

/** Along the closest axis, and along the next. */
export type Pair<T = number> = readonly [T, T];

export const pairOf = <T>(valueOf: (i: 0 | 1) => T): Pair<T> => [valueOf(0), valueOf(1)];

/** What a block computes between two barriers. */
export interface Level {
  /** Each is the read of a tile's cell, at the gather's own element. The last level has none, and stores the outputs. */
  readonly tiles: readonly FieldRead[];
  /** The neighbours that one thread takes. */
  readonly patch: Pair;
  /** What it loads for them from device memory. */
  readonly loadedBytes: number;
  /** Its cells, counted from the block's first element. */
  readonly from: Pair;
  readonly size: Pair;
}

export const roundedDown = (value: number, step: number): number => Math.floor(value / step) * step;
const roundedUp = (value: number, step: number) => Math.ceil(value / step) * step;

/** A tile's rows start and end on whole words. */
export const pitchOf = ({ from, size }: Level): number =>
  roundedUp(from[0] + size[0], WORD) - roundedDown(from[0], WORD);

interface Neighbour {
  readonly read: Expr;
  readonly centre: Expr;
  readonly shift: Pair;
}

/** A read that moves with the element, cell by cell. */
function neighbourOf(
  fields: Fields,
  read: Expr,
  plane: readonly Axis[],
  others: readonly Axis[],
): Neighbour | undefined {
  const { field, coordinates } = fields.readIn(read) as FieldRead;
  const moving = plane.map((along) => coordinates.filter(({ axes }) => axes.has(along)));
  const isPlain = moving.every(
    ([coordinate, other], i) => coordinate && !other && !variesAlong(minus(coordinate, at(plane, i)), plane),
  );
  if (!isPlain || [...read.axes].some((along) => !plane.includes(along) && !others.includes(along))) return undefined;
  const shiftOf = (coordinate?: Expr) =>
    coordinate && variesAlong(coordinate, plane) ? Number(polynomialOf(coordinate).constantTerm) : 0;
  const centre = readOf(
    field,
    coordinates.map((each) => minus(each, shiftOf(each))),
  );
  return { read, centre, shift: pairOf((i) => shiftOf(moving[i]?.[0])) };
}

/** The values with every field written out, apart from those that are worth a tile. */
function withTilesKept(fields: Fields, values: readonly Expr[], plane: readonly Axis[], others: readonly Axis[]) {
  const isDear = (read: Expr) => costOf((fields.readIn(read) as FieldRead).field.value) > CHEAP_CELL;
  const reads = fields.readsIn(values);
  const neighbours = reads.filter(isDear).flatMap((read) => neighbourOf(fields, read, plane, others) ?? []);
  const kept = groupBy(neighbours, ({ centre }) => centre)
    .filter(({ length }) => length > 1)
    .flat();
  if (kept.length === reads.length) return { values, kept };
  const inline = rewriter((expr) => {
    const read = fields.readIn(expr);
    return read && (kept.some((each) => each.read === expr) ? expr : valueOf(read));
  });
  return withTilesKept(fields, values.map(inline), plane, others);
}

const PATCH_CELLS = 4;
/** More arithmetic than this would not fit in the registers of a thread. */
const MAX_SIZE_IN_PATCH = 2400;
/** An access costs as much as this many more bytes. */
const ACCESS_BYTES = 8;

const sizeOfValues = (values: readonly Expr[]) => reachable(values).filter(({ isArithmetic }) => !isArithmetic).length;

/** The patch whose cells share the most of their loads. */
function patchFor(
  values: readonly Expr[],
  kept: readonly Neighbour[],
  plane: readonly Axis[],
  target: Target,
): Pick<Level, 'patch' | 'loadedBytes'> {
  const [column, row] = plane as [Axis, Axis?];
  const loads = reachable(values).flatMap((expr) => {
    if (expr.kind !== 'load' || !variesAlong(expr, plane)) return [];
    const { centre, shift } = kept.find(({ read }) => read === expr) ?? {};
    const down = row && shift && times(plus(row, shift[1]), 2 ** 20);
    const index = shift ? plus(plus(column, shift[0]), down ?? 0) : at(expr.operands, 0);
    return { array: centre?.id ?? nameOfSource(expr.source), index, bytes: sizeOf(expr.type), isInTile: !!centre };
  });
  function costOfPatch(patch: Pair) {
    const [width, height] = patch;
    const words = new Map<string, (typeof loads)[number]>();
    for (const cell of upTo(width * height)) {
      const moved = substitution(
        plane.map((along, i) => [along, plus(along, i ? Math.floor(cell / width) : cell % width)]),
      );
      for (const load of loads) {
        const there = moved(load.index);
        const word = minus(there, Number(polynomialOf(there).constantTerm) & (width - 1));
        words.set(`${load.array} ${word.id}`, load);
      }
    }
    const bytesIn = (some: typeof loads) => some.reduce((total, { bytes }) => total + width * bytes, 0);
    const all = [...words.values()];
    const cost = (bytesIn(all) + ACCESS_BYTES * all.length) / (width * height);
    return { patch, cost, loadedBytes: bytesIn(all.filter(({ isInTile }) => !isInTile)) };
  }
  const widest = Math.min(WORD, ...values.map(({ type }) => target.widestAccessBytes / sizeOf(type)));
  const cells = sizeOfValues(values) * PATCH_CELLS > MAX_SIZE_IN_PATCH ? 1 : PATCH_CELLS;
  const widths = [4, 2, 1].filter((width) => width <= Math.min(widest, cells));
  const patches = widths.map((width) => costOfPatch([width, row ? cells / width : 1]));
  return patches.reduce((best, each) => (each.cost < best.cost ? each : best));
}

const BLOCK_SIZES: readonly Pair[] = [
  [64, 32],
  [32, 32],
  [64, 16],
  [128, 8],
  [32, 16],
  [32, 8],
];
const LINE: Pair = [1024, 1];
/** So that several blocks fit on a multiprocessor. */
const MAX_TILE_BYTES = 32 * 1024;
const MAX_LEVELS = 4;

/** The levels in the order in which they are computed, if any field is worth a tile. `plane` has one axis or two. */
export function planTiles(
  fields: Fields,
  outputs: readonly Expr[],
  [plane, others]: Pair<readonly Axis[]>,
  target: Target,
): Level[] | undefined {
  const drafts: (Omit<Level, 'from' | 'size'> & { shifts: Pair[]; cost: number })[] = [];
  for (let tiles: FieldRead[] = []; drafts.length === 0 || (tiles.length > 0 && drafts.length < MAX_LEVELS);) {
    const { values, kept } = withTilesKept(fields, drafts.length > 0 ? tiles.map(valueOf) : outputs, plane, others);
    if (drafts.length === 0 && kept.length === 0) return undefined;
    const { patch, loadedBytes } = patchFor(values, kept, plane, target);
    drafts.push({ tiles, patch, loadedBytes, shifts: kept.map(({ shift }) => shift), cost: sizeOfValues(values) });
    tiles = [...new Set(kept.map(({ centre }) => centre))].map((centre) => fields.readIn(centre) as FieldRead);
  }

  function levelsFor(block: Pair): Level[] {
    let from: Pair = [0, 0];
    let to = block;
    return drafts.map(({ tiles, patch, loadedBytes, shifts }) => {
      const first: Pair = [roundedDown(from[0], patch[0]), from[1]];
      const size = pairOf((i) => roundedUp(to[i] - first[i], patch[i]));
      from = pairOf((i) => first[i] + Math.min(...shifts.map((shift) => shift[i])));
      to = pairOf((i) => first[i] + size[i] + Math.max(...shifts.map((shift) => shift[i])));
      return { tiles, patch, loadedBytes, from: first, size };
    });
  }
  const bytesOf = (level: Level) =>
    level.tiles.reduce((bytes, { field }) => bytes + sizeOf(field.value.type) * pitchOf(level) * level.size[1], 0);
  const workOf = (levels: readonly Level[]) => {
    const cellsIn = ({ size }: Level) => size[0] * size[1];
    return levels.reduce((work, level, i) => work + cellsIn(level) * at(drafts, i).cost, 0) / cellsIn(at(levels, 0));
  };
  const fitting = (plane.length > 1 ? BLOCK_SIZES : [LINE])
    .map(levelsFor)
    .filter((levels) => levels.reduce((bytes, level) => bytes + bytesOf(level), 0) <= MAX_TILE_BYTES);
  return fitting.sort((a, b) => workOf(a) - workOf(b))[0]?.reverse();
}
