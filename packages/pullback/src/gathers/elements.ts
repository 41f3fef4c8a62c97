// The kernel of a gather. A thread owns a run of neighbouring elements, and computes once what they share. It multiplies
// plainly, and starts again with care only if a result is not finite.
import { BOOL, INT, TRUE, UNSIGNED, arrayOf, at, int, intrinsic, sizeOf, zeroOf, type Operand } from '@kerngrad/ir';
import { all, atMost, less, require, select, without } from '../expressions/conditions';
import { reachable, type Axis, type Expr, type Source } from '../expressions/graph';
import { quotientRoundedUp } from '../expressions/integers';
import { EXACT, axis, extentOf, integer, isLiteral, nameOfSource, plus, times } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { countOf } from '../schedule/geometry';
import { variant, wideOrNot, type Step, type Variant, type Workshop } from './kernel';
import { MAX_INDEX, TOO_LARGE, type Access, type GatherLowering } from './lowering';
import { withinExtents } from './ranges';
import { pointsOf, writingOut } from './sums';

/** A number in its plain form and in its careful one. What only the edges add is computed under its condition. */
export interface Formula {
  readonly plain: Expr;
  readonly careful: Expr;
  readonly atEdges: readonly { readonly condition: Expr; readonly value: Expr }[];
}

export interface Store extends Access {
  readonly guard: Expr;
  readonly formula: Formula;
}

export interface Elements {
  readonly name: string;
  /** With the closest first. */
  readonly axes: readonly Axis[];
  /** Short axes, all of whose points one thread takes. */
  readonly fields: readonly Axis[];
  readonly stores: readonly Store[];
  /** What is summed along the closest axis. */
  readonly sums: readonly Formula[];
  /** Its elements read what those of the next row do. */
  readonly sharesRows: boolean;
}

const THREADS = 256;
/** The rows that a block takes, where they share what they read. */
const BAND = 8;
/** The rows that a thread takes there. */
const HEIGHT = 1;
/** The runs that a thread takes in turn, so that its sums or its coordinates cost little. */
const TURNS = { summing: 8, narrow: 4 };
/** More arithmetic than this for each element would not fit in the registers of a run. */
const MAX_SIZE_IN_RUN = 600;

/** Where the groups of threads leave their sums: one for each tile of the closest axis, and each point of the others. */
export interface RowSums {
  readonly source: Source;
  readonly tile: Axis;
  readonly placeOf: (number: number) => Expr;
}

function widthFor({ stores, sums, fields }: Elements, { target }: Workshop): number {
  const values = [...stores.map(({ formula }) => formula), ...sums].map(({ plain }) => writingOut()(plain));
  const size = reachable(values).filter(({ isArithmetic }) => !isArithmetic).length * pointsOf(fields).length;
  if (values.some(({ hasReduction }) => hasReduction) || size > MAX_SIZE_IN_RUN) return 1;
  return Math.min(4, ...stores.map(({ type }) => target.widestAccessBytes / sizeOf(type)));
}

interface Shape {
  readonly width: number;
  readonly height: number;
  readonly isWide: boolean;
}

/** Stores values, each where its guard holds. Those that fill a word go at once. */
function storeAll(
  lowering: GatherLowering,
  stores: readonly (Access & { guard: Expr; value: Operand })[],
  most: number,
) {
  const { b } = lowering;
  const alone = (store: (typeof stores)[number]) =>
    lowering.when(b.and(lowering.value(store.guard), lowering.isInArray(store)), () =>
      b.store(lowering.address(store.source, store.type, store.index), b.convert(store.value, store.type)),
    );
  const words = (most > 1 ? lowering.wordsOf(stores, most) : []).filter(({ parts, count }) => parts.length === count);
  for (const word of words) {
    const { source, type, index, count, parts } = word;
    const isWhole = withinExtents()(
      all(
        index.graph,
        parts.map(({ access }) => access.guard),
      ),
    );
    const atOnce = () => {
      const run = b.alloc(arrayOf(type, count), `${nameOfSource(source)}_run`);
      for (const { access, position } of parts) b.store(b.element(run, int(position)), b.convert(access.value, type));
      b.add(intrinsic('store_wide', [lowering.address(source, type, index), b.element(run, int(0))], [count]));
    };
    const oneByOne = () =>
      (parts.every(({ access }) => access.guard === isWhole) ? [] : parts).forEach(({ access }) => alone(access));
    const regionOf = (fill: () => void) => b.block(() => lowering.scoped(fill));
    b.branch(b.and(lowering.value(isWhole), lowering.isInArray(word)), regionOf(atOnce), regionOf(oneByOne));
  }
  without(
    stores,
    words.flatMap(({ parts }) => parts.map(({ access }) => access)),
  ).forEach(alone);
}

/** Does the work of one run, whose first element is bound, and adds to the `totals`. */
function writeRun(
  lowering: GatherLowering,
  elements: Elements,
  shape: Shape,
  [run, band]: readonly Axis[],
  totals: readonly Operand[],
) {
  const { b } = lowering;
  const { axes, fields, stores, sums } = elements;
  const { graph } = at(axes, 0);
  const steps = [shape.width, shape.height].map((count, i) => axis(`step ${i}`, integer(graph, count)));
  const firsts = [run, band].flatMap((along, i) =>
    along ? plus(times(along, extentOf(at(steps, i))), at(steps, i)) : [],
  );
  const moved = substitution(firsts.map((value, i) => [at(axes, i), value]));
  const isInside = all(
    graph,
    firsts.flatMap((value, i) => (isLiteral(extentOf(at(steps, i)), 1) ? [] : less(value, extentOf(at(axes, i))))),
  );
  const inRun = [...fields, ...steps];
  const writtenOut = writingOut();
  const points = pointsOf(inRun).map((point) => {
    const there = substitution(point);
    return (expr: Expr) => writtenOut(there(moved(expr)));
  });
  const formulas = [...stores.map(({ formula }) => formula), ...sums];
  const plains = points.flatMap((there) => formulas.map(({ plain }) => there(plain)));
  if (shape.isWide) lowering.widen(plains, shape.width > 1 ? shape.width : 4);

  function valueOf({ plain, atEdges }: Formula, there: (expr: Expr) => Expr): Operand {
    const extras = atEdges.filter(({ condition }) => !isLiteral(there(condition), false));
    return extras.reduce(
      (total, { condition, value }) => {
        const extra = lowering.valueIf(lowering.value(there(condition)), plain.type, () =>
          lowering.value(there(value)),
        );
        return b.binary('add', total, extra);
      },
      lowering.value(there(plain)),
    );
  }
  const addTo = (total: Operand, value: Operand) => b.store(total, b.binary('add', b.load(total), value));
  function plainly(isFinite: Operand): void {
    const results = points.flatMap((there) =>
      stores.map((store) => ({
        ...store,
        index: there(store.index),
        guard: there(all(graph, [store.guard, isInside])),
        value: valueOf(store.formula, there),
      })),
    );
    const added = sums.map((sum) => {
      const terms = points.map((there) =>
        b.select(lowering.value(there(isInside)), valueOf(sum, there), zeroOf(sum.plain.type)),
      );
      return b.sum(terms, 'sum') as Operand;
    });
    const holds = b.value(intrinsic('all_finite', [...results.map(({ value }) => value), ...added]), BOOL, 'is_finite');
    b.store(isFinite, holds);
    lowering.when(holds, () => {
      storeAll(lowering, results, shape.isWide ? shape.width : 1);
      added.forEach((value, i) => addTo(at(totals, i), value));
    });
  }
  function carefully(position: Operand): void {
    lowering.bindPosition(position, inRun);
    lowering.when(lowering.value(isInside), () => {
      const values = formulas.map(({ careful }) => lowering.value(moved(careful)));
      storeAll(
        lowering,
        stores.map((store, i) => ({
          ...store,
          index: moved(store.index),
          guard: moved(store.guard),
          value: at(values, i),
        })),
        1,
      );
      totals.forEach((total, i) => addTo(total, at(values, stores.length + i)));
    });
  }
  const isFinite = b.alloc(BOOL, 'is_finite');
  lowering.scoped(() => plainly(isFinite));
  lowering.narrow();
  lowering.when(b.not(b.load(isFinite)), () =>
    lowering.loop('point', int(0), int(points.length), int(1), carefully, { unroll: 1 }),
  );
}

/** The kernel, and where it leaves its sums. */
export function elementsKernel(shop: Workshop, elements: Elements): { step: Step; rowSums: RowSums | undefined } {
  const { name, axes, sums, sharesRows } = elements;
  const column = at(axes, 0);
  const { graph } = column;
  const widest = widthFor(elements, shop);
  const turnsFor = (width: number) =>
    (sums.length > 0 ? TURNS.summing : widest > 1 || sharesRows ? 1 : TURNS.narrow) * (widest / width);
  const runs = quotientRoundedUp(extentOf(column), widest);
  const lanes = [16, 4, 1].reduceRight<Expr>(
    (fewer, count) => select(atMost(runs, count), fewer, integer(graph, 2 * count), EXACT),
    integer(graph, 1),
  );
  const tile = axis('tile', quotientRoundedUp(runs, times(lanes, turnsFor(widest))));
  lanes.name = 'lanes';
  runs.name ??= 'runs';
  extentOf(tile).name ??= 'tiles';
  const groups = countOf(graph, [tile, ...axes.slice(1)]);
  const type = sums[0]?.plain.type;
  const place = [tile, ...axes.slice(1)].reduceRight<Expr>(
    (rest, along) => plus(times(rest, extentOf(along)), along),
    integer(graph, 0),
  );
  const rowSums = type && {
    source: shop.allocate(`${name}_sums`, type, times(groups, sums.length)),
    tile,
    placeOf: (number: number) => plus(place, times(groups, number)),
  };

  function variantOf(isWide: boolean): Variant {
    const height = isWide && sharesRows && widest > 1 && sums.length === 0 ? HEIGHT : 1;
    const shape = { width: isWide ? widest : 1, height, isWide };
    const run = axis('run', quotientRoundedUp(extentOf(column), shape.width));
    const row = sharesRows ? axis('rows', quotientRoundedUp(extentOf(at(axes, 1)), height)) : undefined;
    const bands = row
      ? [axis('down', integer(graph, BAND)), tile, axis('band', quotientRoundedUp(extentOf(row), BAND))]
      : [tile];
    const grid = [...bands, ...axes.slice(row ? 2 : 1)];
    const count = countOf(graph, grid);
    require(atMost(count, MAX_INDEX), TOO_LARGE);
    const inBlock = [16, 4, 1].reduceRight<Expr>(
      (more, each) => select(atMost(runs, each), more, integer(graph, THREADS / 2 / each), EXACT),
      integer(graph, THREADS),
    );
    const launch = { blocks: quotientRoundedUp(count, inBlock), block: [lanes, inBlock] } as const;

    function write(lowering: GatherLowering): void {
      const { b } = lowering;
      const totals = sums.map(({ plain }) => b.alloc(plain.type, 'total'));
      totals.forEach((total, i) => b.store(total, zeroOf(at(sums, i).plain.type)));
      const lane = b.convert(b.builtin('threadIdx', 'x'), INT);
      const step = b.convert(b.builtin('blockDim', 'x'), INT);
      const turns = turnsFor(shape.width);
      const first = b.binary('add', b.binary('mul', lowering.value(times(tile, turns), INT), step), lane, 'first');
      function inTurn(turn: Operand): void {
        const current = b.binary('add', first, b.binary('mul', turn, step), 'run');
        lowering.bind(run, current);
        lowering.when(b.binary('lt', current, lowering.value(extentOf(run), INT)), () =>
          writeRun(lowering, elements, shape, row ? [run, row] : [run], totals),
        );
      }
      if (turns === 1) lowering.scoped(() => inTurn(int(0)));
      else lowering.loop('turn', int(0), int(turns), int(1), inTurn, { unroll: 1 });
      totals.forEach((total, i) => {
        const sum = b.value(intrinsic('sum_along_x', [b.load(total)]), at(sums, i).plain.type, 'sum');
        const index = rowSums && substitution(row ? [[at(axes, 1), row]] : [])(rowSums.placeOf(i));
        if (index)
          lowering.when(b.binary('eq', lane, int(0)), () =>
            b.store(lowering.address(rowSums.source, sum.type, index), sum),
          );
      });
    }
    return variant(shop, isWide ? name : `${name}_unaligned`, THREADS, launch, (lowering) => {
      const { b } = lowering;
      const group = b.binary(
        'add',
        b.binary('mul', b.builtin('blockIdx', 'x'), b.builtin('blockDim', 'y')),
        b.builtin('threadIdx', 'y'),
        'group',
      );
      lowering.when(b.binary('lt', group, lowering.value(count, UNSIGNED)), () => {
        lowering.bindPosition(group, grid);
        if (row)
          lowering.bind(
            row,
            b.convert(lowering.value(plus(at(bands, 0), times(at(bands, 2), BAND)), UNSIGNED), INT, 'row'),
          );
        lowering.when(row ? b.binary('lt', lowering.value(row, INT), lowering.value(extentOf(row), INT)) : TRUE, () =>
          write(lowering),
        );
      });
    });
  }
  return { step: wideOrNot(variantOf), rowSums };
}
