// One thread's run of neighbouring columns: wide loads, the arithmetic of each column, and wide stores.
import { arrayOf, int, intrinsic, pointerTo } from '@kerngrad/ir';
import type { Operand, Target, Type } from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import type { Axis, Expr } from '../expressions/graph';
import { EXACT, isLiteral, nameOfSource, plus, times } from '../expressions/nodes';
import type { Lowering } from './lowering';
import { addAtomically, addScatters, hasWideAtomics, type Scatter } from './scatter';
import type { LoadAccess, Variant } from './variants';
import { elementsPerAccess, isAligned, runsOf, type Access, type Run } from './vectors';

export interface Writer {
  readonly lowering: Lowering;
  readonly variant: Variant;
  readonly target: Target;
  /** Adds a condition under which the variant may be launched. */
  readonly rely: (condition: Expr) => void;
}

export interface Store extends Access {
  readonly value: Expr;
}

/** A run's elements for the thread's columns, in an array of its own. */
export interface Buffered<A extends Access> {
  readonly run: Run<A>;
  readonly array: Operand;
  readonly perAccess: number;
}

export const inDepth = (type: Type, depth: number): Type => (depth > 1 ? arrayOf(type, depth) : type);

/** The runs that gain from wide accesses, each with an array to hold it, or with `depth` such arrays. */
export function buffersFor<A extends Access>(
  writer: Writer,
  accesses: readonly A[],
  column: Axis,
  depth = 1,
): Buffered<A>[] {
  const { lowering, variant, target, rely } = writer;
  return (variant.isWide ? runsOf(accesses, column) : []).flatMap((run) => {
    const count = run.stride * variant.width;
    const perAccess = elementsPerAccess(run.type, count, target.widestAccessBytes);
    const aligned = isAligned(run.source, run.type, run.start, perAccess);
    if (perAccess === 1 || isLiteral(aligned, false)) return [];
    rely(all(column.graph, [aligned, run.requirement]));
    const spec = { kind: 'alloc', space: 'private', zeroed: !isLiteral(run.guard, true) } as const;
    const name = `${nameOfSource(run.source)}_run`;
    return [
      { run, array: lowering.b.value(spec, pointerTo(inDepth(arrayOf(run.type, count), depth)), name), perAccess },
    ];
  });
}

/** Visits each wide access of a run, with its place in the thread's array and its address in memory. */
function forEachAccess<A extends Access>(
  { lowering, variant }: Writer,
  { run, perAccess }: Buffered<A>,
  column: Axis,
  visit: (position: number, address: Operand) => void,
): void {
  const { b } = lowering;
  lowering.when(lowering.value(run.guard), () => {
    const first = lowering.address(run.source, run.type, plus(run.start, times(column, run.stride)));
    for (let i = 0; i < run.stride * variant.width; i += perAccess) visit(i, i === 0 ? first : b.offset(first, int(i)));
  });
}

/** Reads the runs that start at the bound column. */
export function loadRuns(writer: Writer, buffers: readonly Buffered<LoadAccess>[], column: Axis): void {
  const { b } = writer.lowering;
  for (const buffer of buffers)
    forEachAccess(writer, buffer, column, (position, address) =>
      b.add(intrinsic('load_wide', [b.element(buffer.array, int(position)), address], [buffer.perAccess])),
    );
}

/** Asks for the runs that start at the bound column to be brought into the cache. */
export function prefetchRuns(writer: Writer, buffers: readonly Buffered<LoadAccess>[], column: Axis): void {
  for (const buffer of buffers)
    forEachAccess(
      writer,
      buffer,
      column,
      (position, address) => position === 0 && writer.lowering.b.add(intrinsic('prefetch', [address])),
    );
}

export interface ColumnWork {
  readonly column: Axis;
  /** They have been read. */
  readonly loaded: readonly Buffered<LoadAccess>[];
  readonly stores: readonly Store[];
  readonly scatters: readonly Scatter[];
  /** Other values that a column needs, and what to do once they are computed. */
  readonly values: readonly Expr[];
  readonly use: (position: Operand) => void;
}

/** Visits the thread's columns, with the column bound to each in turn. */
export function forEachColumn(
  { lowering, variant }: Writer,
  column: Axis,
  first: Operand,
  visit: (position: Operand) => void,
): void {
  const { b } = lowering;
  const bound = (position: Operand, value: Operand) => (lowering.bind(column, value), visit(position));
  if (variant.width === 1) return lowering.scoped(() => bound(int(0), first));
  const each = (k: Operand) => bound(k, b.binary('add', first, b.convert(k, EXACT), 'column'));
  lowering.loop('k', int(0), int(variant.width), int(1), each, { unroll: true });
}

/** Does the work of the columns from `first`. */
export function workOnColumns(writer: Writer, work: ColumnWork, first: Operand): void {
  const { lowering, variant, rely } = writer;
  const { b } = lowering;
  const { column, loaded } = work;
  const stored = buffersFor(writer, work.stores, column);
  const isSteady = ({ type, conditions }: Scatter) =>
    hasWideAtomics(type) && conditions.every(({ axes }) => !axes.has(column));
  const added = variant.width > 1 ? buffersFor(writer, distinctIndices(work.scatters.filter(isSteady)), column) : [];
  const buffered = new Set<Access>(
    [...stored, ...added].flatMap(({ run }) => run.accesses.map(({ access }) => access)),
  );

  forEachColumn(writer, column, first, (position) => {
    const cellOf = ({ run, array }: Buffered<Access>, offset: number) =>
      b.element(array, b.binary('add', b.binary('mul', position, int(run.stride)), int(offset)));
    for (const buffer of loaded)
      for (const { access, offset } of buffer.run.accesses)
        lowering.bind(access.load, b.load(cellOf(buffer, offset), access.load.name ?? nameOfSource(access.source)));
    // All the values come first, so that one test finds whether any product needs care.
    for (const value of [...work.values, ...work.stores.map((store) => store.value)]) lowering.value(value);
    work.use(position);
    for (const buffer of [...stored, ...added])
      for (const { access, offset } of buffer.run.accesses)
        b.store(cellOf(buffer, offset), lowering.value(access.value, access.type));
    for (const { source, type, index, value, conditions } of work.stores.filter((store) => !buffered.has(store)))
      lowering.when(lowering.value(all(column.graph, conditions)), () =>
        b.store(lowering.address(source, type, index), lowering.value(value, type)),
      );
    addScatters(
      lowering,
      work.scatters.filter((scatter) => !buffered.has(scatter)),
      variant.isWide ? rely : undefined,
    );
  });

  lowering.scoped(() => {
    lowering.bind(column, first);
    for (const buffer of stored)
      forEachAccess(writer, buffer, column, (position, address) =>
        b.add(intrinsic('store_wide', [address, b.element(buffer.array, int(position))], [buffer.perAccess])),
      );
    for (const buffer of added)
      forEachAccess(writer, buffer, column, (position, address) => {
        const values = Array.from({ length: buffer.perAccess }, (_, i) =>
          b.load(b.element(buffer.array, int(position + i))),
        );
        addAtomically(lowering, address, values);
      });
  });
}

/** A cell of a buffer takes one value, so a second scatter to the same index stays on its own. */
const distinctIndices = (scatters: readonly Scatter[]): Scatter[] =>
  scatters.filter((each, i) => scatters.findIndex(({ index }) => index === each.index) === i);
