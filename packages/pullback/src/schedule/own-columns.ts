// The columns that a thread holds in its registers: one run of neighbours, or several that are a group's width apart.
import { constant, int, type Operand } from '@kerngrad/ir';
import type { Axis } from '../expressions/graph';
import { EXACT, extentOf } from '../expressions/nodes';
import type { Buffered, Writer } from './columns';
import type { Assignment } from './plan';
import type { LoadAccess } from './variants';

export interface HeldRun {
  /** Its first column. */
  readonly first: Operand;
  readonly loaded: readonly Buffered<LoadAccess>[];
  /** For each sum in columns that stays in registers, an array for each member. */
  readonly sums: ReadonlyMap<Assignment, readonly Operand[]>;
}

/** With several runs, each array has a row for each of them. */
export interface OwnColumns extends HeldRun {
  /** Whether the first run is in the row. */
  readonly isInside: Operand;
}

/** Visits those of the thread's runs that are in the row. */
export function overOwnRuns(
  { lowering, variant }: Writer,
  own: OwnColumns,
  column: Axis,
  visit: (run: HeldRun) => void,
): void {
  const { b } = lowering;
  if (variant.depth === 1) return lowering.when(own.isInside, () => visit(own));
  const step = b.binary('mul', b.convert(b.builtin('blockDim', 'x'), EXACT), constant(EXACT, variant.width), 'step');
  function visitAt(run: Operand): void {
    const first = b.binary('add', own.first, b.binary('mul', b.convert(run, EXACT), step), 'start');
    lowering.when(b.binary('lt', first, lowering.value(extentOf(column), EXACT)), () =>
      visit({
        first,
        loaded: own.loaded.map((buffer) => ({ ...buffer, array: b.element(buffer.array, run) })),
        sums: new Map([...own.sums].map(([each, arrays]) => [each, arrays.map((array) => b.element(array, run))])),
      }),
    );
  }
  return lowering.loop('run', int(0), int(variant.depth), int(1), visitAt, { unroll: true });
}
