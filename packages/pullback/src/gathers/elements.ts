// The kernel of a gather. A group of up to a warp takes a tile of one row, and each of its threads a few runs in turn.
import { INT, TRUE, UNSIGNED, at, int, intrinsic, sizeOf, zeroOf, type Operand } from '@kerngrad/ir';
import { atMost, require, select } from '../expressions/conditions';
import { reachable, type Axis, type Expr, type Source } from '../expressions/graph';
import { quotientRoundedUp } from '../expressions/integers';
import { EXACT, axis, extentOf, integer, plus, times } from '../expressions/nodes';
import { countOf } from '../schedule/geometry';
import { placeOfRow } from '../schedule/saving-forward';
import { variant, wideOrNot, type Step, type Workshop } from './kernel';
import { MAX_INDEX, TOO_LARGE, type GatherLowering } from './lowering';
import { WORD, writeRun, type Formula, type Run } from './runs';
import { pointsIn, writingOut } from './sums';

export interface Elements extends Pick<Run, 'fields' | 'stores'> {
  readonly name: string;
  /** With the closest first. */
  readonly axes: readonly Axis[];
  /** What is summed along the closest axis. */
  readonly sums: readonly Formula[];
  /** Its elements read what those of the next row do. */
  readonly sharesRows: boolean;
}

/** Where the groups of threads leave their sums: one for each tile of the closest axis, and each point of the others. */
export interface RowSums {
  readonly source: Source;
  readonly tile: Axis;
  readonly placeOf: (number: number) => Expr;
}

const THREADS = 256;
/** The threads of a group. A short row gets fewer. */
const GROUPS = [1, 2, 8, 32];
/** The rows that a block takes, where they share what they read. */
const BAND = 8;
/** The runs that a thread takes in turn, so that its sums or its coordinates cost little. */
const TURNS = { summing: 8, narrow: 4 };
/** More arithmetic than this for each element would not fit in the registers of a run. */
const MAX_SIZE_IN_RUN = 600;

/** A run of two with no more than this needs few registers. */
const SMALL_SIZE = 200;

/** How many neighbours a thread takes, and how many blocks must fit at once. One alone mostly waits for its loads. */
function shapeFor({ stores, sums, fields }: Elements, { target }: Workshop): { widest: number; blocks: number } {
  const values = [...stores.map(({ formula }) => formula), ...sums].map(({ plain }) => plain).map(writingOut());
  const size = reachable(values).filter(({ isArithmetic }) => !isArithmetic).length * pointsIn(fields);
  if (values.some(({ hasReduction }) => hasReduction) || size > MAX_SIZE_IN_RUN) return { widest: 1, blocks: 2 };
  const widest = Math.min(WORD, ...stores.map(({ type }) => target.widestAccessBytes / sizeOf(type)));
  return { widest, blocks: widest < WORD && size <= SMALL_SIZE ? 3 : 2 };
}

/** What `valueOf` gives for the size of group that suits so many runs. */
const forGroup = (runs: Expr, valueOf: (lanes: number) => number): Expr =>
  GROUPS.slice(0, -1).reduceRight<Expr>(
    (more, lanes) => select(atMost(runs, 2 * lanes - 1), integer(runs.graph, valueOf(lanes)), more, EXACT),
    integer(runs.graph, valueOf(at(GROUPS, -1))),
  );

function writeTile(
  lowering: GatherLowering,
  run: Omit<Run, 'sums'>,
  sums: readonly Formula[],
  tile: Axis,
  turns: number,
): Operand[] {
  const { b } = lowering;
  const totals = sums.map((formula) => ({ formula, total: b.alloc(formula.plain.type, 'total') }));
  for (const { formula, total } of totals) b.store(total, zeroOf(formula.plain.type));
  const lanes = b.convert(b.builtin('blockDim', 'x'), INT);
  const before = b.binary('mul', lowering.value(times(tile, turns), INT), lanes);
  const first = b.binary('add', before, b.convert(b.builtin('threadIdx', 'x'), INT), 'first');
  function inTurn(turn: Operand): void {
    const current = b.binary('add', first, b.binary('mul', turn, lanes), 'run');
    lowering.bind(run.along, current);
    const isInside = b.binary('lt', current, lowering.value(extentOf(run.along), INT));
    lowering.when(isInside, () => writeRun(lowering, { ...run, sums: totals }));
  }
  if (turns === 1) lowering.scoped(() => inTurn(int(0)));
  else lowering.loop('turn', int(0), int(turns), int(1), inTurn, { unroll: 1 });
  return totals.map(({ formula, total }) =>
    b.value(intrinsic('sum_along_x', [b.load(total)]), formula.plain.type, 'sum'),
  );
}

/** The kernel, and where it leaves its sums. */
export function elementsKernel(shop: Workshop, elements: Elements): { step: Step; rowSums: RowSums | undefined } {
  const { name, axes, fields, stores, sums, sharesRows } = elements;
  const column = at(axes, 0);
  const { graph } = column;
  const { widest, blocks } = shapeFor(elements, shop);
  const turns = sums.length > 0 ? TURNS.summing : widest > 1 || sharesRows ? 1 : TURNS.narrow;
  const runs = quotientRoundedUp(extentOf(column), widest);
  const lanes = forGroup(runs, (count) => count);
  const tile = axis('tile', quotientRoundedUp(runs, times(lanes, turns)));
  runs.name ??= 'runs';
  extentOf(tile).name ??= 'tiles';

  const places = [tile, ...axes.slice(1)];
  const rowSums = sums[0] && {
    source: shop.allocate(`${name}_sums`, sums[0].plain.type, times(countOf(graph, places), sums.length)),
    tile,
    placeOf: (number: number) => placeOfRow(places, integer(graph, number)),
  };
  const row = sharesRows ? at(axes, 1) : undefined;
  const down = axis('down', integer(graph, BAND));
  const band = row && axis('band', quotientRoundedUp(extentOf(row), BAND));
  const grid = band ? [down, tile, band, ...axes.slice(2)] : places;
  const groups = countOf(graph, grid);
  require(atMost(groups, MAX_INDEX), TOO_LARGE);
  const inBlock = forGroup(runs, (count) => THREADS / count);
  const launch = { blocks: quotientRoundedUp(groups, inBlock), block: [lanes, inBlock] } as const;

  function writeGroup(lowering: GatherLowering, group: Operand, isWide: boolean): void {
    const { b } = lowering;
    const width = isWide ? widest : 1;
    const along = axis('run', quotientRoundedUp(extentOf(column), width));
    lowering.bindPosition(group, grid);
    if (row && band) lowering.bind(row, b.convert(lowering.value(plus(down, times(band, BAND)), UNSIGNED), INT, 'row'));
    lowering.when(row ? b.binary('lt', lowering.value(row, INT), lowering.value(extentOf(row), INT)) : TRUE, () => {
      const run = { column, along, width, isWide, fields, stores };
      const totals = writeTile(lowering, run, sums, tile, (turns * widest) / width);
      if (!rowSums) return;
      lowering.when(b.binary('eq', b.builtin('threadIdx', 'x'), zeroOf(UNSIGNED)), () =>
        totals.forEach((sum, i) => b.store(lowering.address(rowSums.source, sum.type, rowSums.placeOf(i)), sum)),
      );
    });
  }
  const variantOf = (isWide: boolean) =>
    variant(shop, isWide ? name : `${name}_unaligned`, blocks * THREADS, launch, (lowering) => {
      const { b } = lowering;
      const before = b.binary('mul', b.builtin('blockIdx', 'x'), b.builtin('blockDim', 'y'));
      const group = b.binary('add', before, b.builtin('threadIdx', 'y'), 'group');
      lowering.when(b.binary('lt', group, lowering.value(groups, UNSIGNED)), () => writeGroup(lowering, group, isWide));
    });
  return { step: wideOrNot(variantOf), rowSums };
}
