// A product of matrices. A block takes a tile of the result, and each thread a few rows and columns of that in its registers.
// The operands may be any expressions: they are computed as they go into shared memory.
import {
  INT,
  TRUE,
  arrayOf,
  at,
  int,
  intrinsic,
  lesserOf,
  pointerTo,
  sizeOf,
  zeroOf,
  type Operand,
  type Type,
} from '@kerngrad/ir';
import { all, atMost, masked, not, select, without } from '../expressions/conditions';
import { type Axis, type Expr } from '../expressions/graph';
import { positionIn, quotientRoundedUp } from '../expressions/integers';
import { EXACT, NOWHERE, axis, extentOf, integer, load, plus, times, truth } from '../expressions/nodes';
import { countOf } from '../schedule/geometry';
import { chunksOf, lengthOfSum, variant, type Parts, type Step, type Workshop } from './kernel';
import type { GatherLowering } from './lowering';
import { closenessOf, isAlongSum, productOf, type Contraction, type Operand as Matrix, type Product } from './products';
import { upTo } from './sums';
import { asNarrow, onTensorCores } from './tensor-cores';

const THREADS = 256;
/** The threads along each side of a tile, and the neighbours that each has. */
const SIDE = 16;
const RUN = 4;
/** The terms that are in shared memory at once. */
const DEPTH = 8;
/** About two on each multiprocessor. */
const FILLING_BLOCKS = 256;
const SHORTEST_CHUNK = 128;

/** What a thread does with one operand. `runs` is how many it has along the operand's side. */
function sideOf(lowering: GatherLowering, product: Product, matrix: Matrix, tile: Axis, runs: number, name: string) {
  const { b } = lowering;
  const { type, summed } = product;
  const size = SIDE * RUN * runs;
  const thread = b.convert(b.builtin('threadIdx', 'x'), INT, 'thread');
  const first = b.binary('mul', lowering.value(tile, INT), int(size), `${name}_first`);
  // The padding spreads over the banks what one warp stores.
  const spec = { kind: 'alloc', space: 'shared', alignment: 16 } as const;
  const tiles = b.value(spec, pointerTo(arrayOf(arrayOf(arrayOf(type, size + RUN), DEPTH), 2)), `${name}_tiles`);
  const own = b.alloc(arrayOf(type, RUN * runs), name);

  // Neighbouring threads load neighbouring elements.
  const alongSum = isAlongSum(matrix, summed);
  const across = THREADS / DEPTH;
  const [low, high] = (['rem', 'div'] as const).map((operator) =>
    b.binary(operator, thread, int(alongSum ? DEPTH : across)),
  ) as [Operand, Operand];
  const [term, position] = alongSum ? [low, high] : [high, low];
  const positions = upTo(size / across).map((i) => b.binary('add', position, int(i * across)));
  const coordinates = positions.map((each) =>
    lowering.scoped(() => {
      lowering.bindPosition(b.binary('add', first, each), matrix.axes);
      return matrix.axes.map((along) => lowering.value(along, INT));
    }),
  );

  function fetch(start: Operand, end: Operand): Operand[] {
    const k = b.binary('add', start, term, 'k');
    const isInside = b.binary('lt', k, end);
    return lowering.scoped(() => {
      lowering.bindPosition(k, summed);
      return coordinates.map((values) => {
        lowering.forget(matrix.axes);
        matrix.axes.forEach((along, i) => lowering.bind(along, at(values, i)));
        return b.select(
          isInside,
          lowering.value(masked(matrix.conditions, matrix.value)),
          zeroOf(type),
          `${name}_next`,
        );
      });
    });
  }
  const cellOf = (buffer: Operand, k: Operand, at: Operand) => b.element(b.element(b.element(tiles, buffer), k), at);
  const placeOf = (lane: Operand, run: number) =>
    b.binary('add', b.binary('mul', lane, int(RUN)), int(run * SIDE * RUN));
  const perAccess = 16 / sizeOf(type);
  return {
    first,
    own,
    fetch,
    placeOf,
    stash: (buffer: Operand, values: readonly Operand[]) =>
      values.forEach((value, i) => b.store(cellOf(buffer, term, at(positions, i)), value)),
    read(buffer: Operand, k: Operand, lane: Operand): void {
      for (let i = 0; i < RUN * runs; i += perAccess) {
        const cell = cellOf(buffer, k, b.binary('add', placeOf(lane, Math.floor(i / RUN)), int(i % RUN)));
        b.add(intrinsic('load_wide', [b.element(own, int(i)), cell], [perAccess]));
      }
    },
  };
}

function writeProduct(lowering: GatherLowering, product: Product, tiles: readonly [Axis, Axis], runs: number): void {
  const { b } = lowering;
  const { type, matrices, summed, batch, chunk, parts } = product;
  const { graph } = chunk;
  const count = RUN * runs;
  lowering.bindPosition(b.builtin('blockIdx', 'x'), [tiles[1], tiles[0], chunk, ...batch]);
  const left = sideOf(lowering, product, matrices[0], tiles[0], runs, 'left');
  const right = sideOf(lowering, product, matrices[1], tiles[1], runs, 'right');
  const length = countOf(graph, summed);
  const inChunk = lowering.value(times(quotientRoundedUp(length, times(extentOf(chunk), DEPTH)), DEPTH), INT);
  const begin = b.binary('mul', lowering.value(chunk, INT), inChunk, 'begin');
  const end = lesserOf(b, b.binary('add', begin, inChunk), lowering.value(length, INT), 'end');

  // A warp has 4 rows and 8 columns of threads, and so reads little.
  const thread = b.convert(b.builtin('threadIdx', 'x'), INT, 'thread');
  const digit = (by: number, base: number, scale: number) =>
    b.binary('mul', b.binary('rem', b.binary('div', thread, int(by)), int(base)), int(scale));
  const down = b.binary('add', digit(8, 4, 1), digit(64, 4, 4), 'down');
  const along = b.binary('add', digit(1, 8, 1), digit(32, 2, 8), 'along');
  const sums = b.value(
    { kind: 'alloc', space: 'private', zeroed: true },
    pointerTo(arrayOf(arrayOf(type, count), count)),
    'sums',
  );
  const unrolled = (name: string, extent: number, fill: (index: Operand) => unknown) =>
    lowering.loop(name, int(0), int(extent), int(1), fill, { unroll: true });

  for (const side of [left, right]) side.stash(int(0), side.fetch(begin, end));
  b.barrier();
  lowering.loop('start', begin, end, int(DEPTH), (start) => {
    const buffer = b.binary('and', b.binary('div', b.binary('sub', start, begin), int(DEPTH)), int(1), 'buffer');
    const nexts = [left, right].map((side) => side.fetch(b.binary('add', start, int(DEPTH)), end));
    unrolled('k', DEPTH, (k) => {
      left.read(buffer, k, down);
      right.read(buffer, k, along);
      unrolled('i', count, (i) =>
        unrolled('j', count, (j) => {
          const cell = b.element(b.element(sums, i), j);
          const term = b.binary('mul', b.load(b.element(left.own, i)), b.load(b.element(right.own, j)));
          b.store(cell, b.binary('add', b.load(cell), term));
        }),
      );
    });
    [left, right].forEach((side, i) => side.stash(b.binary('sub', int(1), buffer), at(nexts, i)));
    b.barrier();
  });

  const [row, column] = matrices.map(({ axes }, i) => axis(i === 0 ? 'row' : 'column', countOf(graph, axes))) as [
    Axis,
    Axis,
  ];
  const perAccess = 16 / sizeOf(type);
  unrolled('i', count, (i) => {
    const inTile = b.binary(
      'add',
      b.binary('mul', b.binary('div', i, int(RUN)), int(SIDE * RUN)),
      b.binary('rem', i, int(RUN)),
    );
    lowering.bind(row, b.binary('add', b.binary('add', left.first, left.placeOf(down, 0)), inTile, 'row'));
    for (const run of upTo(runs)) {
      lowering.forget([column]);
      lowering.bind(column, b.binary('add', right.first, right.placeOf(along, run), 'column'));
      const isInside = [row, column].map((each) =>
        b.binary('lt', lowering.value(each, INT), lowering.value(extentOf(each), INT)),
      );
      lowering.when(isInside.reduce<Operand>(b.and, at(isInside, 0)), () => {
        for (let j = 0; j < RUN; j += perAccess) {
          const address = lowering.address(parts, type, plus(product.placeOf(row, column), j));
          b.add(intrinsic('store_wide', [address, b.element(b.element(sums, i), int(run * RUN + j))], [perAccess]));
        }
      });
    }
  });
}

/** The kernels of a product whose result has these axes, the closest first, and is kept in this type. */
export function multiply(
  shop: Workshop,
  name: string,
  { operands }: Contraction,
  given: readonly Axis[],
  elements: readonly Axis[],
  result: Type,
): Parts & { readonly steps: readonly Step[] } {
  const { type, graph } = operands[0].value;
  const rankOf = ({ axes }: Matrix) => elements.indexOf(at(axes, 0));
  const sorted = operands.toSorted((a, b) => rankOf(b) - rankOf(a)) as [Matrix, Matrix];
  const values = operands.map(({ value }) => value);
  const summed = given.toSorted((a, b) => closenessOf(a, values) - closenessOf(b, values));
  const narrow = shop.target.hasTensorCores ? asNarrow(sorted, summed, result) : undefined;
  const matrices = narrow?.matrices ?? sorted;
  const batch = without(
    elements,
    operands.flatMap(({ axes }) => axes),
  );
  const [rows, columns] = matrices.map(({ axes }) => countOf(graph, axes)) as [Expr, Expr];
  const length = lengthOfSum(graph, summed);

  // Doubles have no registers for the larger tile, and a narrow result has no use for it.
  const small = SIDE * RUN;
  const isLarge =
    sizeOf(type) > 4
      ? truth(graph, false)
      : all(
          graph,
          [rows, columns].map((each) => not(atMost(each, small))),
        );
  const tilesOf = (runs: number) =>
    [rows, columns].map((extent, i) => axis(`tile ${i}`, quotientRoundedUp(extent, small * runs))) as [Axis, Axis];
  const chunksFor = (runs: number) =>
    chunksOf(length, SHORTEST_CHUNK, countOf(graph, [...tilesOf(runs), ...batch]), (2 * FILLING_BLOCKS) / runs);
  const chunk = axis('chunk', select(isLarge, chunksFor(2), chunksFor(1), EXACT));
  const coordinatesOf = (axes: readonly Axis[]) => axes.map((along) => ({ value: along, extent: extentOf(along) }));
  const pitch = times(quotientRoundedUp(columns, RUN), RUN);
  const placeOf = (row: Expr, column: Expr) =>
    positionIn(integer(graph, 0), [
      { value: column, extent: pitch },
      { value: row, extent: rows },
      ...coordinatesOf([...batch, chunk]),
    ]);
  const parts = shop.allocate(`${name}_chunks`, type, times(times(pitch, rows), countOf(graph, [...batch, chunk])));
  const product = { type, matrices, summed, batch, chunk, parts, placeOf };
  const cores = narrow && isLarge !== truth(graph, false) ? onTensorCores(shop, name, product, narrow) : undefined;

  const variantWith = (runs: number, suffix: string) => {
    const launch = {
      blocks: countOf(graph, [...tilesOf(runs), ...batch, chunk]),
      block: [integer(graph, THREADS), integer(graph, 1)],
    } as const;
    return variant(shop, `${name}_product${suffix}`, THREADS, launch, (lowering) => {
      const isLeft = cores && runs > 1 ? lowering.b.binary('eq', lowering.value(cores.isDone), int(0)) : TRUE;
      lowering.when(isLeft, () => writeProduct(lowering, product, tilesOf(runs), runs));
    });
  };
  const large = isLarge === truth(graph, false) ? [] : [{ ...variantWith(2, ''), condition: isLarge }];
  const [row, column] = matrices.map(({ axes }) => positionIn(integer(graph, 0), coordinatesOf(axes))) as [Expr, Expr];
  const part = load(parts, type, placeOf(row, column), truth(graph, true), NOWHERE);
  return {
    steps: [...(cores?.steps ?? []), [...large, variantWith(1, '_small')]],
    chunk,
    part: productOf(part, [part, ...(narrow?.factors ?? [])]),
  };
}
