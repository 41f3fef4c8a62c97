// The ways in which a plan can be mapped to threads. The host takes the first whose conditions hold.
import { at, derivativeType, sizeOf, type Target } from '@kerngrad/ir';
import { conjunctsOf } from '../expressions/conditions';
import { reachable, variesAlong, type Axis, type Load } from '../expressions/graph';
import { isLiteral } from '../expressions/nodes';
import { rootsOfSweep, sweepsOf, type Assignment, type KernelPlan, type Sweep } from './plan';
import { isAligned, runsOf, type Access } from './vectors';

export interface Variant {
  /**
   * - `tiled`: a row's columns are spread over several groups of threads, and each thread has a few runs of them.
   * - `resident`: one group has the whole row in its registers.
   * - `looping`: one group strides over the row, once in each phase.
   */
  readonly mapping: 'tiled' | 'resident' | 'looping';
  /** How many neighbouring columns a thread takes at once. */
  readonly width: number;
  /** How many such runs a thread holds, a group's width apart, unless it loops. */
  readonly depth: number;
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
    source: gradient.home,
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

/** What a thread may hold of its columns. More would cost registers, and less would leave memory idle. */
const RESIDENT_BYTES = 128;
const TILED_BYTES = 64;
const MAX_DEPTH = 4;
/** More than this in one run would spill. */
const MAX_BYTES = 256;

/** The bytes that a thread holds for each of its columns: what wide loads bring, and the sums in columns. */
function bytesHeld(sweeps: readonly Sweep[], width: number): number {
  const columns = [...new Set(sweeps.flatMap(({ column }) => column ?? []))];
  const runs = columns.flatMap((column) => runsOf(loadsIn(sweeps), column));
  const sums = sweeps.flatMap((sweep) => sweep.assignments.filter((each) => isColumnSum(sweep, each)));
  return [
    ...runs.flatMap(({ source, type, start, stride }) =>
      isLiteral(isAligned(source, type, start, width), false) ? [] : stride * sizeOf(type),
    ),
    ...sums.map(({ gradient, members }) => members.length * sizeOf(derivativeType(gradient.type))),
  ].reduce((total, each) => total + each, 0);
}

/** The greatest power of two up to `most` for which so many things of a size fit in the bytes, or else 1. */
const fitting = (most: number, size: number, bytes: number): number =>
  most > 1 && most * size > bytes ? fitting(most / 2, size, bytes) : most;

export function variantsOf(plan: KernelPlan, target: Target): Variant[] {
  const sweeps = sweepsOf(plan);
  const widest = Math.max(1, ...sweeps.map((sweep) => (sweep.column ? widthFor(sweep, sweep.column, target) : 1)));
  const held = bytesHeld(sweeps, widest);
  const width = fitting(widest, held, MAX_BYTES);
  const depthFor = (bytes: number) => (held > 0 ? fitting(MAX_DEPTH, width * held, bytes) : 1);
  const pair = (mapping: Variant['mapping'], maxThreads: number, depth = 1): Variant[] => [
    { mapping, width, depth, isWide: true, maxThreads },
    { mapping, width: 1, depth: 1, isWide: false, maxThreads },
  ];
  if (plan.phases.length === 1) {
    // A thread that takes many rows, or scatters, has work enough.
    const isBrief = plan.summed.length === 0 && sweeps.every(({ scatters }) => scatters.length === 0);
    return pair('tiled', 256, isBrief ? depthFor(TILED_BYTES) : 1);
  }
  if (plan.isTransposed) return pair('looping', 256).slice(1);
  const columns = new Set(sweeps.flatMap(({ column }) => column ?? []));
  const staysInRegisters = columns.size === 1 && sweeps.every(({ middle }) => middle.length === 0);
  const depth = depthFor(RESIDENT_BYTES);
  const resident = { mapping: 'resident', width, depth, isWide: true, maxThreads: target.maxBlockThreads } as const;
  return [...(staysInRegisters ? [resident] : []), ...pair('looping', 512)];
}

/** Whether each row meets each column, as particles do, with no array that has an element for every pair. */
export function sumsOverPairs(plan: KernelPlan): boolean {
  const sweeps = sweepsOf(plan);
  const isOfPair = ({ index }: Access) =>
    variesAlong(index, plan.summed) && sweeps.some(({ column }) => column && index.axes.has(column));
  return plan.summed.length > 0 && sumsAlongRows(plan) && !loadsIn(sweeps).some(isOfPair);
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
