// The ways in which a plan can be mapped to threads. The host takes the first whose conditions hold.
import { at, sizeOf, type Target } from '@kerngrad/ir';
import { conjunctsOf } from '../expressions/conditions';
import { reachable, type Axis, type Load } from '../expressions/graph';
import { rootsOfSweep, sweepsOf, type Assignment, type KernelPlan, type Sweep } from './plan';
import { runsOf, type Access } from './vectors';

export interface Variant {
  /**
   * - `tiled`: a row's columns are spread over several groups of threads, and each thread has one run of them.
   * - `resident`: one group has the whole row in its registers.
   * - `looping`: one group strides over the row, once in each phase.
   */
  readonly mapping: 'tiled' | 'resident' | 'looping';
  /** How many neighbouring columns a thread takes at once. */
  readonly width: number;
  /** It uses wide accesses, and so needs aligned arrays. */
  readonly isWide: boolean;
  readonly maxThreads: number;
}

export interface LoadAccess extends Access {
  readonly load: Load;
}

export const loadsIn = (sweeps: readonly Sweep[]): LoadAccess[] =>
  reachable(sweeps.flatMap(rootsOfSweep), ({ kind }) => kind !== 'axis')
    .filter((expr) => expr.kind === 'load')
    .map((load) => ({ ...load, load, index: at(load.operands, 0), conditions: conjunctsOf(at(load.operands, 1)) }));

export const storesOf = ({ gradient, members }: Assignment): Access[] =>
  members.map(({ index }) => ({
    source: { kind: 'gradient', parameter: gradient.parameter },
    type: gradient.type,
    index,
    conditions: [],
  }));

export const isColumnSum = ({ column }: Sweep, { lacks }: Assignment): boolean =>
  column !== undefined && lacks.length > 0 && !lacks.includes(column);

/** Eight numbers a thread keep a row's sums cheap, and leave registers for the sums in columns. */
const MAX_WIDTH = 8;

/** The fewest columns with which every access is a whole number of the widest. */
function widthFor(sweep: Sweep, column: Axis, { widestAccessBytes }: Target): number {
  const scattered = sweep.scatters.map((piece) => ({
    ...piece,
    source: { kind: 'scratch', name: '' } as const,
    type: piece.value.type,
  }));
  const accesses = scattered.length > 0 ? scattered : [...loadsIn([sweep]), ...sweep.assignments.flatMap(storesOf)];
  const bytes = runsOf<Access>(accesses, column).map(({ stride, type }) => stride * sizeOf(type));
  return Math.min(MAX_WIDTH, Math.max(1, ...bytes.map((each) => widestAccessBytes / (each & -each))));
}

export function variantsOf(plan: KernelPlan, target: Target): Variant[] {
  const sweeps = sweepsOf(plan);
  const width = Math.max(1, ...sweeps.map((sweep) => (sweep.column ? widthFor(sweep, sweep.column, target) : 1)));
  const pair = (mapping: Variant['mapping'], maxThreads: number): Variant[] => [
    { mapping, width, isWide: true, maxThreads },
    { mapping, width: 1, isWide: false, maxThreads },
  ];
  if (plan.phases.length === 1) return pair('tiled', 256);
  if (plan.isTransposed) return pair('looping', 256).slice(1);
  const columns = new Set(sweeps.flatMap(({ column }) => column ?? []));
  const sumsColumns = sweeps.some((sweep) => sweep.assignments.some((assignment) => isColumnSum(sweep, assignment)));
  const staysInRegisters = sumsColumns && columns.size === 1 && sweeps.every(({ middle }) => middle.length === 0);
  const resident = { mapping: 'resident', width: MAX_WIDTH, isWide: true, maxThreads: target.maxBlockThreads } as const;
  return [...(staysInRegisters ? [resident] : []), ...pair('looping', 512)];
}

/** Whether the threads of a group ever sum together. */
export const sumsAlongRows = (plan: KernelPlan): boolean =>
  sweepsOf(plan).some(
    ({ column, sums, assignments, scatters }) =>
      column &&
      (sums.length > 0 ||
        assignments.some(({ lacks }) => lacks.includes(column)) ||
        scatters.some(({ index }) => !index.axes.has(column))),
  );
