// The kernel of a plan. A group of `blockDim.x` threads takes a row, and goes over its columns once for each phase.
import {
  TRUE,
  UNSIGNED,
  arrayOf,
  at,
  constant,
  derivativeType,
  intrinsic,
  lookup,
  pointerTo,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Operand, Target, Type } from '@kerngrad/ir';
import { all, atMost, conjunctsOf, equal, masked } from '../expressions/conditions';
import { variesAlong, type Axis, type Expr } from '../expressions/graph';
import { remainder } from '../expressions/integers';
import { EXACT, extentOf } from '../expressions/nodes';
import {
  buffersFor,
  forEachColumn,
  inDepth,
  loadRuns,
  prefetchRuns,
  workOnColumns,
  type Buffered,
  type Writer,
} from './columns';
import { bindCoordinates, deviceKernel, type DeviceKernel } from './device';
import { chunkAxis, countOf, gridAxes, tileAxis } from './geometry';
import type { Lowering } from './lowering';
import { overOwnRuns, type HeldRun, type OwnColumns } from './own-columns';
import { deliver, partAddress, partialSumsOf, type PartialSums } from './partial-sums';
import { rootsOfSweep, sweepsOf, type Assignment, type KernelPlan, type Sweep } from './plan';
import { addAtomically, addScatters, asScatter } from './scatter';
import { isColumnSum, loadsIn, storesOf, sumsAlongRows, type LoadAccess, type Variant } from './variants';

export interface RowKernel extends DeviceKernel {
  readonly variant: Variant;
  /** When it may be launched. */
  readonly condition: Expr;
  readonly partialSums: readonly PartialSums[];
}

interface RowWriter extends Writer {
  readonly plan: KernelPlan;
  readonly partialSums: ReadonlyMap<Assignment, PartialSums>;
  /** Where a thread has the same columns throughout. */
  readonly own?: OwnColumns;
}

const exact = (value: number) => constant(EXACT, value);

function zeroed({ b }: Lowering, type: Type, name: string | undefined): Operand {
  return b.value({ kind: 'alloc', space: 'private', zeroed: true }, pointerTo(type), name);
}

const addTo = ({ b }: Lowering, cell: Operand, value: Operand) => b.store(cell, b.binary('add', b.load(cell), value));

const sumOverGroup = ({ b }: Lowering, cell: Operand, name?: string): Operand => {
  const part = b.load(cell);
  return b.value(intrinsic('sum_along_x', [part]), part.type, name);
};

const inFirstLane = (lowering: Lowering, fill: () => void) =>
  lowering.when(lowering.b.binary('eq', lowering.b.builtin('threadIdx', 'x'), zeroOf(UNSIGNED)), fill);

/** Runs `work` for each run of columns that this thread takes. */
function overColumns(writer: RowWriter, sweep: Sweep, column: Axis, work: (run: HeldRun) => void): void {
  const { lowering, variant, own } = writer;
  const { b } = lowering;
  if (own) return overOwnRuns(writer, own, column, work);
  const [first, step] = (['threadIdx', 'blockDim'] as const).map((variable) =>
    b.binary('mul', b.convert(b.builtin(variable, 'x'), EXACT), exact(variant.width)),
  ) as [Operand, Operand];
  const name = variant.width > 1 ? 'first' : 'column';
  lowering.loop(
    name,
    first,
    lowering.value(extentOf(column), EXACT),
    step,
    (current) => {
      const loaded = buffersFor(writer, loadsIn([sweep]), column);
      lowering.scoped(() => (lowering.bind(column, current), loadRuns(writer, loaded, column)));
      work({ first: current, loaded, sums: new Map() });
    },
    { unroll: variant.width > 1 ? 2 : 4 },
  );
}

/** `totals` has the thread's part of each row sum. */
function writeColumns(writer: RowWriter, sweep: Sweep, column: Axis, totals: ReadonlyMap<Expr, Operand>): void {
  const { lowering, partialSums } = writer;
  const { b } = lowering;
  const { assignments } = sweep;
  const scatters = sweep.scatters.map(asScatter);
  const stores = assignments
    .filter(({ lacks }) => lacks.length === 0)
    .flatMap((each) =>
      storesOf(each).map((store, i) => ({
        ...store,
        value: at(each.members, i).value,
        conditions: conjunctsOf(each.box.when),
      })),
    );

  /** What is the same element for every column is first summed along the row. */
  const alongRow = [
    ...assignments
      .filter(({ lacks }) => lacks.includes(column))
      .flatMap((each) =>
        each.members.map(({ value }, i) => ({
          value,
          write: (sum: Operand) => deliver(lowering, each, partialSums.get(each), i, sum),
        })),
      ),
    ...scatters
      .filter(({ index }) => !index.axes.has(column))
      .map(({ source, type, index, value, conditions }) => ({
        value: masked(conditions, value),
        // The index need not be valid where nothing was added.
        write: (sum: Operand) =>
          lowering.when(b.binary('ne', sum, zeroOf(type)), () =>
            addAtomically(lowering, lowering.address(source, type, index), [sum]),
          ),
      })),
  ].map((each) => ({ ...each, cell: zeroed(lowering, each.value.type, 'sum') }));

  const additions = [
    ...sweep.sums.map(({ total, value }) => ({ value, cellAt: () => lookup(totals, total) })),
    ...alongRow.map(({ value, cell }) => ({ value, cellAt: () => cell })),
    ...assignments
      .filter((each) => isColumnSum(sweep, each))
      .flatMap((each) =>
        each.members.map(({ value }, i) => ({
          value,
          cellAt: (position: Operand, { sums }: HeldRun) =>
            sums.has(each)
              ? b.element(at(lookup(sums, each), i), position)
              : partAddress(lowering, lookup(partialSums, each), i),
        })),
      ),
  ];
  const work = {
    column,
    stores,
    scatters: scatters.filter(({ index }) => index.axes.has(column)),
    values: additions.map(({ value }) => value),
  };
  overColumns(writer, sweep, column, (run) => {
    const use = (position: Operand) =>
      additions.forEach(({ value, cellAt }) => addTo(lowering, cellAt(position, run), lowering.value(value)));
    workOnColumns(writer, { ...work, use, loaded: run.loaded }, run.first);
  });
  for (const { cell, write } of alongRow) {
    const sum = sumOverGroup(lowering, cell, 'sum');
    inFirstLane(lowering, () => write(sum));
  }
}

function writeSweep(writer: RowWriter, sweep: Sweep, totals: ReadonlyMap<Expr, Operand>, middle = sweep.middle): void {
  const { lowering, partialSums } = writer;
  lowering.hoist(rootsOfSweep(sweep));
  const outer = middle.at(-1);
  if (outer)
    return lowering.loop('part', exact(0), lowering.value(extentOf(outer), EXACT), exact(1), (index) => {
      lowering.bind(outer, index);
      writeSweep(writer, sweep, totals, middle.slice(0, -1));
    });
  if (sweep.column) return writeColumns(writer, sweep, sweep.column, totals);
  return inFirstLane(lowering, () => {
    for (const { total, value } of sweep.sums) addTo(lowering, lookup(totals, total), lowering.value(value));
    for (const each of sweep.assignments)
      each.members.forEach(({ value }, i) => deliver(lowering, each, partialSums.get(each), i, lowering.value(value)));
    addScatters(lowering, sweep.scatters.map(asScatter));
  });
}

function writeRow(writer: RowWriter): void {
  const { lowering, plan } = writer;
  lowering.hoist(sweepsOf(plan).flatMap(rootsOfSweep));
  for (const phase of plan.phases) {
    const sums = [...new Set(phase.flatMap((sweep) => sweep.sums.map(({ total }) => total)))];
    const totals = new Map(sums.map((total) => [total, zeroed(lowering, total.type, total.name)]));
    for (const sweep of phase) writeSweep(writer, sweep, totals);
    for (const [total, cell] of totals) lowering.bind(total, sumOverGroup(lowering, cell, total.name));
  }
}

/** Runs `fill` for each row of this group's chunk. */
function overChunk(
  { lowering, plan: { graph, summed } }: RowWriter,
  fill: (inNextRow?: (work: () => void) => void) => void,
): void {
  if (summed.length === 0) return fill();
  const chunk = chunkAxis(graph);
  const [first, end, step] = [chunk, countOf(graph, summed), extentOf(chunk)].map((each) =>
    lowering.value(each, EXACT),
  ) as [Operand, Operand, Operand];
  const names = summed.map(() => 'row');
  return lowering.loop('row', first, end, step, (row) => {
    const next = lowering.b.binary('add', row, step, 'next_row');
    const inNextRow = (work: () => void) =>
      lowering.when(lowering.b.binary('lt', next, end), () => {
        lowering.forget(summed);
        bindCoordinates(lowering, next, summed, names);
        work();
      });
    bindCoordinates(lowering, row, summed, names);
    fill(inNextRow);
  });
}

/** A thread keeps its columns from row to row, and with them its sums in columns and what no row changes. */
function writeOwnColumns(start: RowWriter, column: Axis, first: Operand, isInside: Operand): void {
  const { lowering, plan, variant, partialSums } = start;
  const { b } = lowering;
  const sweeps = sweepsOf(plan);
  const summed = sweeps.flatMap((sweep) => sweep.assignments.filter((each) => isColumnSum(sweep, each)));
  const arraysFor = ({ members, gradient, name }: Assignment) => {
    const type = inDepth(arrayOf(derivativeType(gradient.type), variant.width), variant.depth);
    return members.map(() => zeroed(lowering, type, `${name}_sums`));
  };
  const own: OwnColumns = {
    first,
    isInside,
    sums: new Map(summed.map((each) => [each, arraysFor(each)])),
    loaded: buffersFor(start, loadsIn(sweeps), column, variant.depth),
  };
  const writer = { ...start, own };
  const changes = ({ run }: Buffered<LoadAccess>) =>
    [run.start, run.guard].some((each) => variesAlong(each, plan.summed));
  const access = (how: typeof loadRuns, ofEachRow: boolean) =>
    overOwnRuns(writer, own, column, (run) => {
      lowering.bind(column, run.first);
      how(
        writer,
        run.loaded.filter((buffer) => changes(buffer) === ofEachRow),
        column,
      );
    });

  access(loadRuns, false);
  if (variant.width * variant.depth === 1 && isInside === TRUE && own.loaded.length === 0) lowering.bind(column, first);
  lowering.hoist(sweeps.flatMap(rootsOfSweep));
  overChunk(writer, (inNextRow) => {
    access(loadRuns, true);
    // Memory would otherwise stand idle while the group waits for its sums.
    if (sumsAlongRows(plan)) inNextRow?.(() => access(prefetchRuns, true));
    writeRow(writer);
  });
  overOwnRuns(writer, own, column, (run) => {
    for (const [assignment, arrays] of run.sums)
      forEachColumn(writer, column, run.first, (position) =>
        arrays.forEach((array, i) =>
          deliver(lowering, assignment, partialSums.get(assignment), i, b.load(b.element(array, position))),
        ),
      );
  });
}

function writeGroup(writer: RowWriter): void {
  const { lowering, plan, variant } = writer;
  const { b } = lowering;
  const column = sweepsOf(plan).find((sweep) => sweep.column)?.column;
  if (variant.mapping === 'looping' || !column) return overChunk(writer, () => writeRow(writer));
  const wide = (variable: 'threadIdx' | 'blockDim') => b.convert(b.builtin(variable, 'x'), EXACT);
  const runsInTile = b.binary('mul', wide('blockDim'), exact(variant.depth));
  const before =
    variant.mapping === 'tiled' ? b.binary('mul', lowering.value(tileAxis(plan.graph)), runsInTile) : exact(0);
  const first = b.binary(
    'mul',
    b.binary('add', before, wide('threadIdx')),
    exact(variant.width),
    variant.width > 1 ? 'first' : 'column',
  );
  const isInside = b.binary('lt', first, lowering.value(extentOf(column), EXACT), 'has_columns');
  // A thread without columns can leave, unless its group sums together.
  if (sumsAlongRows(plan)) return writeOwnColumns(writer, column, first, isInside);
  return lowering.when(isInside, () => writeOwnColumns(writer, column, first, TRUE));
}

export function rowKernel(primal: Func, suffix: string, plan: KernelPlan, variant: Variant, target: Target): RowKernel {
  const { graph } = plan;
  const sweeps = sweepsOf(plan);
  const extents = sweeps.flatMap(({ column }) => (column ? extentOf(column) : []));
  const conditions = extents.map((extent) => equal(remainder(extent, variant.width), 0));
  if (variant.mapping === 'resident')
    conditions.push(atMost(at(extents, 0), variant.maxThreads * variant.width * variant.depth));
  const found = sweeps.flatMap((sweep) =>
    sweep.assignments.flatMap((each) => partialSumsOf(plan, variant, sweep, each) ?? []),
  );
  const partialSums = new Map(found.map((each) => [each.assignment, each]));

  const kernel = deviceKernel(primal, suffix, variant.maxThreads, (lowering) => {
    const { b } = lowering;
    const axes = gridAxes(plan, variant);
    const blocks = b.binary('mul', b.builtin('blockIdx', 'x'), b.builtin('blockDim', 'y'));
    const group = b.binary('add', blocks, b.builtin('threadIdx', 'y'), 'group');
    lowering.when(b.binary('lt', group, lowering.value(countOf(graph, axes), UNSIGNED)), () => {
      bindCoordinates(
        lowering,
        group,
        axes,
        axes.map((along) => (plan.rows.includes(along) ? 'row' : along.label)),
      );
      writeGroup({
        lowering,
        variant,
        target,
        plan,
        partialSums,
        rely: (each) => conditions.push(each),
      });
    });
  });
  return { ...kernel, variant, condition: all(graph, conditions), partialSums: found };
}
