// Shuffles, and shared memory at addresses that follow from the thread's index. Since the kernel has no races, all the
// threads can be taken to run in step, and barriers add nothing.
import { operandOf, sameType, sizeOf, type Location, type Shuffle, type Type } from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, either, select, without } from '../expressions/conditions';
import { giveUp, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { own, type Held, type LaneAlgebra } from './lanes';
import { noteRead, requireUnread } from './memory';
import { datumOf, heldBy, inEachLane, isActive, openConditions, operandAsExpr } from './state';
import type { Cell, Datum, Pointer, State } from './state';
import { valueIn, type Numbers } from './threads';

function sourceLane({ mode }: Shuffle, lane: number, by: number, width: number): number {
  const first = lane - (lane % width);
  switch (mode) {
    case 'index':
      return first + (by & (width - 1));
    case 'up':
      return lane - by >= first ? lane - by : lane;
    case 'down':
      return lane + by < first + width ? lane + by : lane;
    case 'xor':
      return (lane ^ by) < first + width ? lane ^ by : lane;
  }
}

export function shuffle(state: State, op: Shuffle, warpSize: number): Datum {
  const { lanes, launch, path } = state;
  const [by, width] = [2, 3].map((i) => lanes?.block.evaluate(operandAsExpr(state, operandOf(op, i), op.location)));
  if (!by || !width) return giveUp('it shuffles from a lane that depends on data', op.location);
  if (path.isDivergent || openConditions(state).some((condition) => condition.axes.has(launch.lane as Axis)))
    giveUp('only some lanes of a group reach a shuffle', op.location);
  const value = datumOf(state, operandOf(op, 1), op.location);
  return inEachLane(state, (thread) => {
    const lane = thread % warpSize;
    const source = thread - lane + sourceLane(op, lane, valueIn(by, thread) & (warpSize - 1), valueIn(width, thread));
    return source < (lanes?.block.size ?? 0) && isActive(state, source) ? heldBy(value, source) : undefined;
  });
}

/** Each thread's byte in shared memory, if the block's shape decides it. */
export function cellsAt(state: State, { memory, bytes }: Pointer, location: Location): Numbers | undefined {
  if (memory.space !== 'shared' || state.tiles) return undefined;
  const isSymbolic = state.writes.some(({ target }) => target === memory);
  const addresses = state.lanes?.block.evaluate(bytes);
  if (!addresses && state.cells.has(memory))
    giveUp(`it indexes '${memory.name}' both by thread and in other ways`, location);
  return isSymbolic ? undefined : addresses;
}

function readCell(state: State, lanes: LaneAlgebra, cell: Cell | undefined, type: Type, thread: number) {
  if (!cell || !sameType(cell.type, type) || without(cell.conditions, state.path.conditions).length > 0)
    return undefined;
  // The writer must have been on the same side of every branch.
  const isAlike = (expr: Expr) => lanes.isValidIn({ kind: 'own', expr, thread: cell.thread }, thread);
  return cell.conditions.every(isAlike) ? cell.held : undefined;
}

export function loadCells(state: State, { memory }: Pointer, addresses: Numbers, type: Type): Datum {
  const cells = state.cells.get(memory);
  const noted = new Set<number>();
  return inEachLane(state, (thread) => {
    const address = valueIn(addresses, thread);
    const cell = cells?.get(address);
    if (!noted.has(address) && without(state.path.axes, cell?.axes ?? []).length > 0)
      noteRead(state, memory, address, cell?.axes ?? []);
    noted.add(address);
    return readCell(state, state.lanes as LaneAlgebra, cell, type, thread);
  });
}

/** The cell after a store under conditions that may not hold, as in the two branches of an `if`. */
function overwritten(earlier: Cell | undefined, cell: Cell): Cell {
  const { held, conditions, thread } = cell;
  const open = earlier ? without(conditions, commonTo([earlier.conditions, conditions])) : [];
  if (open.length === 0 || earlier?.thread !== thread || earlier.axes.length !== cell.axes.length) return cell;
  const isOwn = (each: Held | undefined) => each?.kind === 'own' && each.thread === thread;
  if (!isOwn(held) || !isOwn(earlier.held) || held?.kind !== 'own' || earlier.held?.kind !== 'own') return cell;
  const { graph } = held.expr;
  return {
    ...cell,
    held: own(select(all(graph, open), held.expr, earlier.held.expr), thread),
    conditions: conjunctsOf(either(all(graph, earlier.conditions), all(graph, conditions))),
  };
}

export function storeCells(
  state: State,
  { memory }: Pointer,
  addresses: Numbers,
  type: Type,
  valueOf: (thread: number, current: () => Held | undefined) => Held | undefined,
  location: Location,
): void {
  const lanes = state.lanes as LaneAlgebra;
  const { axes, isDivergent } = state.path;
  if (isDivergent) giveUp(`a loop writes the same element of '${memory.name}' again and again`, location);
  const cells = state.cells.get(memory) ?? new Map<number, Cell>();
  state.cells.set(memory, cells);
  if ([...cells.values()].some((each) => sizeOf(each.type) !== sizeOf(type)))
    giveUp(`it uses '${memory.name}' for numbers of several sizes`, location);
  const conditions = openConditions(state);
  const isUneven = conditions.some((condition) => variesAlong(condition, state.launch.threadAxes));
  const written = new Set<number>();
  lanes.block.each((thread) => {
    if (!isActive(state, thread)) return;
    const address = valueIn(addresses, thread);
    const earlier = cells.get(address);
    if (axes.length > 0) requireUnread(state, memory, address, axes, location);
    const current = () =>
      earlier?.axes.length === axes.length ? readCell(state, lanes, earlier, type, thread) : undefined;
    // Where data picks which of several threads stores, the outcome is not known.
    const held = isUneven && written.has(address) ? undefined : valueOf(thread, current);
    written.add(address);
    cells.set(address, overwritten(earlier, { held, type, thread, conditions, axes }));
  });
}

/** What the last iteration of a loop left is not followed. */
export function forgetCells({ cells }: State, loop: Axis): void {
  for (const memory of cells.values())
    for (const [address, cell] of memory) if (cell.axes.includes(loop)) memory.delete(address);
}
