// The states that the forward saves, and the forward that saves them: the user's kernel, with stores at the start of each chunk.
import {
  AXES,
  INT,
  at,
  constant,
  copyValue,
  createBuilder,
  dividedUp,
  int,
  lesserOf,
  mapOps,
  newValue,
  pointerTo,
  regionOf,
  sizeOf,
  threadCount,
  threadRank,
  typeName,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Operand, Parameter, Type } from '@kerngrad/ir';
import { giveUp, type Expr, type Source } from '../expressions/graph';
import { quotientRoundedUp } from '../expressions/integers';
import { EXACT, extentOf, integer, product, times } from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { extent } from '../raise/threads';
import { savingKernel } from '../schedule/saving-forward';
import type { Plan } from './plan';
import type { Carried } from './read';

/** The numbers of one type. They lie by warp, chunk, number and lane, so that a warp reads whole lines at fixed offsets. */
export interface SavedStates {
  readonly source: Source & { readonly name: string };
  readonly type: Type;
  readonly numbers: readonly Carried[];
  /** They are saved once, after the loop. */
  readonly isFinal: boolean;
}

const exact = (value: number) => constant(EXACT, value);

export function savedStatesOf({ replayed, finals }: Plan): SavedStates[] {
  const arraysOf = (all: readonly Carried[], isFinal: boolean) =>
    groupBy(all, ({ type }) => typeName(type)).map((numbers, i): SavedStates => {
      const name = `${isFinal ? 'last_states' : 'checkpoints'}${i || ''}`;
      return { source: { kind: 'saved', name }, type: at(numbers, 0).type, numbers, isFinal };
    });
  return [...arraysOf(replayed, false), ...arraysOf(finals, true)];
}

/** The threads of the kernel's launch, in its blocks or in all. */
export const volumeOf = ({ recurrence: { launch } }: Plan, ...variables: readonly ('blockDim' | 'gridDim')[]): Expr =>
  product(
    launch.graph,
    variables.flatMap((variable) => AXES.map((dimension) => extent(launch.graph, variable, dimension))),
  );

export const chunksOf = ({ recurrence, chunk }: Plan): Expr => quotientRoundedUp(extentOf(recurrence.step), chunk);

export function lengthOfStates(plan: Plan, { numbers, isFinal }: SavedStates): Expr {
  const warps = quotientRoundedUp(volumeOf(plan, 'blockDim', 'gridDim'), plan.warp.size);
  const chunks = isFinal ? integer(warps.graph, 1) : chunksOf(plan);
  return times(times(warps, chunks), numbers.length * plan.warp.size);
}

/** A thread, by its number in the launch, and one of its chunks. */
export interface Place {
  readonly thread: Operand;
  readonly chunk: Operand;
  readonly chunks: Operand;
}

export const lastPlaceOf = (thread: Operand): Place => ({ thread, chunk: exact(0), chunks: exact(1) });

/** The address of each number. */
export function addressesIn(b: Builder, plan: Plan, saved: SavedStates, array: Operand, place: Place): Operand[] {
  const lanes = plan.warp.size;
  const row = b.binary('add', b.binary('mul', b.binary('div', place.thread, exact(lanes)), place.chunks), place.chunk);
  const start = b.binary('mul', row, exact(saved.numbers.length * lanes));
  const own = b.offset(array, b.binary('add', start, b.binary('rem', place.thread, exact(lanes))));
  const named = b.value({ kind: 'convert', operands: [own] }, own.type, 'saved');
  return saved.numbers.map((_, i) => b.offset(named, int(i * lanes)));
}

function numberInLaunch(b: Builder): Operand {
  const wide = (operand: Operand) => b.convert(operand, EXACT);
  const block = AXES.reduceRight<Operand>(
    (outer, axis) =>
      b.binary('add', b.binary('mul', outer, wide(b.builtin('gridDim', axis))), wide(b.builtin('blockIdx', axis))),
    exact(0),
  );
  return b.binary('add', b.binary('mul', block, wide(threadCount(b))), wide(threadRank(b)), 'thread');
}

/** Only its own thread writes a cell of a shared array, so that thread can read it at any time. */
function valueOf(b: Builder, { home, type, name }: Carried, variables: readonly Operand[]): Operand {
  if (!home) return giveUp(`its loop declares '${name}', and carries values in it`, b.location);
  if ('position' in home) return at(variables, home.position);
  const { cell, address, users } = home;
  const read = (index: Operand) => b.load(b.offset(b.convert(address, pointerTo(type)), index));
  if (cell.array.space === 'private') return read(int(cell.offset));
  const index = b.binary('add', b.convert(b.builtin('threadIdx', 'x'), INT), int(cell.offset));
  const end = Math.min(cell.offset + users, Math.floor(cell.array.bytes / sizeOf(type)));
  const hasCell = b.and(b.binary('ge', index, int(0)), b.binary('lt', index, int(end)));
  const own = b.region(() => [read(index)]);
  return at(b.branch(hasCell, own, { ops: [], yields: [zeroOf(type)] }), 0);
}

/** It takes the kernel's parameters, the number of steps, and the arrays of states. */
export function savingForward(primal: Func, plan: Plan, states: readonly SavedStates[]): Func {
  const { loop } = plan.recurrence;
  const parameter = (name: string, type: Type): Parameter => ({
    name,
    value: newValue(type, name),
    passing: 'value',
    restrict: type.kind === 'pointer',
  });
  const steps = parameter('steps', EXACT);
  const arrays = states.map(({ source, type }) => parameter(source.name, pointerTo(type)));
  const b = createBuilder(loop.location);

  function save(isFinal: boolean, place: Place, variables: readonly Operand[]): void {
    states.forEach((saved, i) => {
      const addresses = saved.isFinal === isFinal ? addressesIn(b, plan, saved, at(arrays, i).value, place) : [];
      addresses.forEach((address, k) => b.store(address, valueOf(b, at(saved.numbers, k), variables)));
    });
  }
  /** A test for a checkpoint in each step would keep the compiler from issuing several steps' loads together. */
  function runChunk(chunk: Operand, variables: readonly Operand[]): Operand[] {
    const left = b.binary('sub', steps.value, b.binary('mul', chunk, exact(plan.chunk)));
    const count = b.convert(lesserOf(b, left, exact(plan.chunk)), INT, 'count');
    const k = newValue(INT, 'k');
    const step = () => {
      regionOf(loop, 1).ops.forEach(b.keep);
      return [b.binary('add', k, int(1)), ...regionOf(loop, 1).yields];
    };
    const hints = plan.isUnrolled ? { unroll: plan.chunk } : {};
    return b.loop([k, ...loop.params], [int(0), ...variables], () => b.binary('lt', k, count), step, hints).slice(1);
  }
  function saving(): void {
    const thread = numberInLaunch(b);
    const chunks = dividedUp(b, steps.value, plan.chunk);
    const chunk = newValue(EXACT, 'chunk');
    const variables = loop.params.map(copyValue);
    const body = () => {
      save(false, { thread, chunk, chunks }, variables);
      const nexts = runChunk(chunk, variables);
      return [b.binary('add', chunk, exact(1)), ...nexts];
    };
    const test = () => b.binary('lt', chunk, chunks);
    const lasts = b.loop([chunk, ...variables], [exact(0), ...loop.operands], test, body, { unroll: 1 }).slice(1);
    loop.results.forEach((result, i) => b.add({ kind: 'convert', operands: [at(lasts, i)], results: [result] }));
    save(true, lastPlaceOf(thread), lasts);
  }
  const body = mapOps(primal.body, (op, original) => (original === loop ? b.block(saving).ops : op));
  return savingKernel(primal, body, [steps, ...arrays]);
}
