// The kernel of a gather that reads fields. A block computes each field once for its elements and their halo, into shared
// memory, and each thread takes patches of neighbouring cells.
import { BOOL, INT, arrayOf, at, int, intrinsic, pointerTo, type Operand } from '@kerngrad/ir';
import { all, less } from '../expressions/conditions';
import type { Axis, Expr, Source } from '../expressions/graph';
import { quotientRoundedUp } from '../expressions/integers';
import { NOWHERE, axis, extentOf, integer, load, minus, plus, times, truth } from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { countOf } from '../schedule/geometry';
import type { Elements } from './elements';
import { valueOf, type FieldRead } from './fields';
import { variant, wideOrNot, type Step, type Workshop } from './kernel';
import type { GatherLowering } from './lowering';
import { plainly } from './products';
import { WORD, mapFormula, writeRun, type Store } from './runs';
import { pointsIn, pointsOf, writingOut } from './sums';
import { pairOf, pitchOf, planTiles, roundedDown, type Level, type Pair } from './tiling';

const THREADS = 256;
/** A thread asks for all of a patch's loads at once. With more than this, only two blocks fit on a multiprocessor, and not three. */
const FEW_BYTES = 256;
/** Shorter rows would leave most of a block idle. */
const SHORTEST_ROW = 32;

interface Tile {
  readonly source: Source;
  readonly level: Level;
  readonly centre: FieldRead;
}

/** The axes of a level: a thread's patch among the block's, and a cell within the patch. */
function axesOf({ patch, size }: Level, like: Expr): { runs: Pair<Axis>; steps: Pair<Axis> } {
  const { graph } = like;
  return {
    runs: pairOf((i) => axis(`run ${'xy'[i]}`, integer(graph, size[i] / patch[i]))),
    steps: pairOf((i) => axis(`step ${'xy'[i]}`, integer(graph, patch[i]))),
  };
}

/** A cell's place in the tiles of a level. It is counted from the block's first element. */
const placeOf = (level: Level, [x, y]: Pair<Expr>) =>
  plus(minus(x, roundedDown(level.from[0], WORD)), times(minus(y, level.from[1]), pitchOf(level)));

/** The step, if the elements read a field that is worth a tile. */
export function tiledKernel(shop: Workshop, { name, axes, fields, stores, sums }: Elements): Step | undefined {
  const column = at(axes, 0);
  const { graph } = column;
  const plains = stores.map(({ formula }) => formula.plain);
  if (shop.fields.readsIn(plains).length === 0 || fields.length + sums.length > 0) return undefined;
  const plane = axes.slice(0, 2);
  const others = axes.slice(2);
  const levels =
    pointsIn([column]) < SHORTEST_ROW
      ? undefined
      : planTiles(shop.fields, plains.map(writingOut()), [plane, others], shop.target);
  if (!levels) return undefined;

  const last = at(levels, -1);
  const blocks = plane.map((along, i) =>
    axis(`block ${'xy'[i]}`, quotientRoundedUp(extentOf(along), at(last.size, i))),
  );
  blocks.forEach((along, i) => (extentOf(along).name ??= `blocks_${'xy'[i]}`));
  const grid = [...blocks, ...others];
  const zero = integer(graph, 0);
  const atCell = (cell: Pair<Expr>) =>
    substitution(plane.map((along, i) => [along, plus(times(at(blocks, i), at(last.size, i)), at(cell, i))]));
  const tiles = levels.flatMap((level) =>
    level.tiles.map((centre): Tile => {
      const source = { kind: 'scratch', name: shop.nameFor(`${centre.field.name}_tile`) } as const;
      return { source, level, centre };
    }),
  );

  /** The load of a read from a tile, if that holds it for every thread. */
  function fromTile({ source, level, centre }: Tile, { field, coordinates }: FieldRead): Expr | undefined {
    if (field !== centre.field) return undefined;
    const distances = centre.coordinates.map((each, i) => minus(at(coordinates, i), atCell([zero, zero])(each)));
    const positions = plane.map((along) => centre.coordinates.findIndex((each) => each.axes.has(along)));
    const cell = pairOf((i) => distances[positions[i] ?? -1] ?? zero);
    const isHeld =
      distances.every((distance, i) => positions.includes(i) || distance === zero) &&
      cell.every(({ range }, i) => range[0] >= at(level.from, i) && range[1] < at(level.from, i) + at(level.size, i));
    if (!isHeld) return undefined;
    const value = load(source, field.value.type, placeOf(level, cell), truth(graph, true), NOWHERE);
    return Object.assign(value, { name: field.name });
  }

  /** Has a level read the tiles of the earlier ones, and write out any other field. */
  function readingTiles(level: Level): Rewriter {
    const ready = tiles.filter((tile) => isBefore(tile.level, level));
    const loadOf = (read: FieldRead) => ready.map((tile) => fromTile(tile, read)).findLast(Boolean);
    const inline = shop.fields.inlining((read) => loadOf(read) !== undefined);
    const loading = rewriter((expr) => {
      const read = shop.fields.readIn(expr);
      return read && loadOf(read);
    });
    return (expr) => loading(inline(expr));
  }
  const isBefore = (a: Level, b: Level) => levels.indexOf(a) < levels.indexOf(b);

  function fillTiles(lowering: GatherLowering, level: Level, isWide: boolean): void {
    const { b } = lowering;
    const { runs, steps } = axesOf(level, column);
    const cell = pairOf((i) => plus(plus(times(runs[i], level.patch[i]), steps[i]), level.from[i]));
    const own = tiles.filter((tile) => tile.level === level);
    const reading = readingTiles(level);
    const values = own.map(({ centre }) =>
      reading(valueOf({ ...centre, coordinates: centre.coordinates.map(atCell(cell)) })),
    );
    const plain = plainly();
    const store = (there: Rewriter, results: readonly Operand[]) =>
      own.forEach(({ source }, i) => {
        const result = at(results, i);
        b.store(lowering.address(source, result.type, there(placeOf(level, cell))), result);
      });
    const points = pointsOf(steps).map(substitution);
    const plains = points.map((there) => values.map((value) => there(plain(value))));
    if (isWide) lowering.widen(plains.flat(), level.patch[0]);
    const results = lowering.scoped(() => {
      const computed = plains.map((some) => some.map((value) => lowering.value(value)));
      points.forEach((there, i) => store(there, at(computed, i)));
      return computed.flat();
    });
    lowering.narrow();
    if (values.every((value) => plain(value) === value)) return;
    const carefully = (point: Operand) => {
      lowering.bindPosition(point, steps);
      store(
        (place) => place,
        values.map((value) => lowering.value(value)),
      );
    };
    lowering.when(b.not(b.value(intrinsic('all_finite', results), BOOL, 'is_finite')), () =>
      lowering.loop('point', int(0), int(points.length), int(1), carefully, { unroll: 1 }),
    );
  }

  function storeOutputs(lowering: GatherLowering, isWide: boolean): void {
    const { runs, steps } = axesOf(last, column);
    const across = axis('across', integer(graph, last.size[0]));
    const down = times(runs[1], last.patch[1]);
    const there = atCell([across, plus(down, steps[1])]);
    const reading = readingTiles(last);
    const writtenOut = writingOut();
    const isInside = all(
      graph,
      plane.map((along) => less(along, extentOf(along))),
    );
    const moved = stores.map((store): Store => ({
      ...store,
      index: there(store.index),
      guard: there(all(graph, [store.guard, isInside])),
      formula: mapFormula(store.formula, (expr) => reading(there(writtenOut(expr)))),
    }));
    const run = { column: across, along: runs[0], width: last.patch[0], fields: [steps[1]], stores: moved, sums: [] };
    lowering.when(lowering.value(atCell([times(runs[0], last.patch[0]), down])(isInside)), () =>
      writeRun(lowering, { ...run, isWide, widest: last.patch[0] }),
    );
  }

  const write = (isWide: boolean) => (lowering: GatherLowering) => {
    const { b } = lowering;
    for (const { source, level, centre } of tiles) {
      const type = pointerTo(arrayOf(centre.field.value.type, pitchOf(level) * level.size[1]));
      const array = b.value({ kind: 'alloc', space: 'shared', alignment: 16 }, type, `${centre.field.name}_tile`);
      lowering.keepInTile(source, b.element(array, int(0)));
    }
    lowering.bindPosition(b.builtin('blockIdx', 'x'), grid);
    const thread = b.convert(b.builtin('threadIdx', 'x'), INT, 'thread');
    for (const level of levels) {
      const { runs } = axesOf(level, column);
      const inTurn = (patch: Operand) => {
        lowering.bindPosition(patch, runs);
        if (level === last) storeOutputs(lowering, isWide);
        else fillTiles(lowering, level, isWide);
      };
      lowering.loop('patch', thread, int(pointsIn(runs)), int(THREADS), inTurn, { unroll: 1 });
      if (level !== last) b.barrier();
    }
  };
  const launch = { blocks: countOf(graph, grid), block: [integer(graph, THREADS), integer(graph, 1)] } as const;
  const resident = levels.every(({ loadedBytes }) => loadedBytes <= FEW_BYTES) ? 3 : 2;
  return wideOrNot((isWide) =>
    variant(shop, isWide ? name : `${name}_unaligned`, resident * THREADS, launch, write(isWide)),
  );
}
