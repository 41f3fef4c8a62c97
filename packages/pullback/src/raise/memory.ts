// Loads and stores whose addresses stay symbolic. A load of what the kernel stored takes the stored expression.
import { at, leavesOf, pointee, sameType, sizeOf, type Location, type Type } from '@kerngrad/ir';
import { all, atLeast, commonTo, conjunctsOf, either, require, select, without } from '../expressions/conditions';
import { giveUp, isUniform, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { input, isLiteral, load, polynomialOf, sum } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { merged } from '../nests/normalize';
import { sameItems } from '../nests/piece';
import { LOOP } from '../nests/reindex';
import { lost, type Memory, type Pointer, type Read, type State, type Write } from './state';

export function indexOf({ memory, bytes }: Pointer, type: Type, location: Location): Expr {
  const index = type.kind === 'scalar' ? polynomialOf(bytes).dividedBy(BigInt(sizeOf(type))) : undefined;
  return index ? sum(bytes.graph, index) : giveUp(`it does not use '${memory.name}' as an array of numbers`, location);
}

/** Notes that the index has been read. `axes` are the loops whose current iteration wrote it. */
export function noteRead(state: State, memory: Memory, index: Expr | number, axes: readonly Axis[]): void {
  if (state.path.axes.length > 0) state.reads.push({ memory, index, axes, within: state.path.axes });
}

/** Gives up if an earlier load in one of these loops would see this store in its next iteration. */
export function requireUnread(
  state: State,
  memory: Memory,
  index: Expr | number,
  loops: readonly Axis[],
  location: Location,
): void {
  const isCarried = ({ axes, within, isStaged }: Read) =>
    (isStaged ? state.path.axes : loops).some((loop) => within.includes(loop) && !axes.includes(loop));
  if (state.reads.some((read) => read.memory === memory && read.index === index && isCarried(read)))
    giveUp(`a loop carries values from one iteration to the next in '${memory.name}'`, location);
}

/** Nothing tests a thread's own arrays at the launch, so their indices must be seen to be equal or to differ. */
function requireComparable(state: State, memory: Memory, index: Expr, location: Location): void {
  const isComparable = (other: Expr) =>
    index.kind === 'literal' ? other.kind === 'literal' : index.kind === 'axis' && other === index;
  if (
    memory.space === 'private' &&
    !state.writes.every((write) => write.target !== memory || isComparable(write.index))
  )
    giveUp(`it indexes its array '${memory.name}' by values that cannot be followed`, location);
}

/** What a loop of all the threads copied to shared memory, at the element that this thread reads. */
function staged(state: State, write: Write, index: Expr): Expr | undefined {
  if (variesAlong(write.index, write.unfinished)) return undefined;
  const threads = state.launch.threadAxes.filter((each) => write.index.axes.has(each));
  const copy = merged({ ...write, axes: [...threads, ...write.axes.filter((each) => write.index.axes.has(each))] });
  const [along, other] = copy.axes;
  if (!along?.label.startsWith(LOOP) || other) return undefined;
  const base = polynomialOf(copy.index).without(along);
  const position = polynomialOf(index).minus(base).dividedBy(polynomialOf(copy.index).coefficientOf(along));
  if (!position || !isUniform(sum(index.graph, base))) return undefined;
  if ([copy.value, ...copy.conditions].some((each) => variesAlong(each, state.launch.threadAxes))) return undefined;
  const moved = substitution([[along, sum(index.graph, position)]]);
  const isWritten = copy.conditions
    .flatMap((each) => conjunctsOf(moved(each)))
    .every((each) => state.path.conditions.includes(each));
  const lowest = isWritten && copy.conditions.length > 0 && boundOf(sum(index.graph, position), 'lower');
  if (!lowest || lowest.range[1] < 0) return undefined;
  // What lies before the copy is another's.
  require(atLeast(lowest, 0), `it reads before its copy in '${write.target.name}'`, write.location);
  const { target: memory, unfinished: axes } = write;
  state.reads.push({ memory, index: write.index, isStaged: true, axes, within: state.path.axes });
  return moved(copy.value);
}

function loadWritten(state: State, writes: readonly Write[], index: Expr, type: Type, location: Location): Expr {
  const { target: memory } = at(writes, 0);
  state.forwarded.add(memory);
  const usable = writes.every((write) => !write.adds && sameType(write.type, type)) && index.isArithmetic ? writes : [];
  const same = usable.find((write) => write.index === index);
  noteRead(state, memory, index, same?.axes ?? []);
  const unknown = () => lost(state, type, `what it reads back from '${memory.name}'`, location);
  if (same) {
    const open = without(same.conditions, state.path.conditions);
    return open.length === 0 ? same.value : select(all(state.graph, open), same.value, unknown());
  }
  const copies = memory.space === 'shared' ? usable.flatMap((write) => staged(state, write, index) ?? []) : [];
  return copies[0] ?? unknown();
}

export function loadAt(state: State, pointer: Pointer, type: Type, location: Location): Expr {
  const { memory, bytes } = pointer;
  const { graph, path, lanes, launch, tiles } = state;
  const writes = state.writes.filter(({ target }) => target === memory);
  if (memory.space === 'by-value' && memory.source.kind === 'argument') {
    const { parameter } = memory.source;
    const leaf = leavesOf(pointee(parameter.value)).find(
      ({ offset }) => bytes.kind === 'literal' && offset === Number(bytes.value),
    );
    if (leaf?.type.kind !== 'scalar' || !sameType(leaf.type, type))
      return lost(state, type, `what it takes from the struct '${memory.name}'`, location);
    return input(graph, { kind: 'argument', parameter, path: leaf.path }, type);
  }
  if (type.kind !== 'scalar') return lost(state, type, `a pointer or a state in '${memory.name}'`, location);
  const index = indexOf(pointer, type, location);
  if (tiles && memory.space !== 'device') return tiles.load(state, memory, index, type, location);
  requireComparable(state, memory, index, location);
  const followsStore = writes.length > 0;
  if (followsStore && (!tiles || writes.some((write) => write.index === index)))
    return loadWritten(state, writes, index, type, location);
  if (tiles) state.oldReads.push({ ...path, target: memory, index, type, location, followsStore });
  if (memory.space !== 'device') {
    noteRead(state, memory, index, []);
    return lost(state, type, `what it reads from '${memory.name}'`, location);
  }
  state.inputs.add(memory);
  // If one lane may read an element that is the same for the group, then so may the rest.
  const picksLanes = (condition: Expr) =>
    launch.lane &&
    !index.axes.has(launch.lane) &&
    sameItems([...condition.axes], [launch.lane]) &&
    lanes?.block.evaluate(condition);
  const guards = path.conditions.filter((condition) => !picksLanes(condition));
  return load(memory.source, type, index, all(graph, guards), location);
}

export const areExclusive = (a: Write, b: Write): boolean =>
  isLiteral(all(a.index.graph, [...a.conditions, ...b.conditions]), false);

/** Whether no condition of just one of them picks among the threads that share the index. */
function sameThreads(a: Write, b: Write): boolean {
  const own = without([...a.conditions, ...b.conditions], commonTo([a.conditions, b.conditions]));
  return own.every(({ axes }) => [...axes].every((along) => a.index.axes.has(along)));
}

/** Two stores to one element, as one. */
export function overwritten(earlier: Write, later: Write): Write {
  const { graph } = later.index;
  const own = without(later.conditions, commonTo([earlier.conditions, later.conditions]));
  return {
    ...later,
    value: select(all(graph, own), later.value, earlier.value),
    conditions: conjunctsOf(either(all(graph, earlier.conditions), all(graph, later.conditions))),
  };
}

/** A thread that skips a store keeps the earlier value only if all the threads that share the element skip it too. */
function keptBeside(state: State, earlier: Write, later: Write): Write {
  const { target, index, type, location } = later;
  const sharers = target.space === 'shared' ? without(state.launch.threadAxes, [...index.axes]) : [];
  if (!without(later.conditions, earlier.conditions).some((each) => variesAlong(each, sharers))) return earlier;
  return { ...earlier, value: lost(state, type, `what another thread stores to '${target.name}'`, location) };
}

export function storeAt(
  state: State,
  pointer: Pointer,
  value: Expr,
  type: Type,
  adds: boolean,
  location: Location,
): void {
  const { memory } = pointer;
  const { conditions, axes } = state.path;
  if (memory.space === 'by-value') giveUp(`it changes its argument '${memory.name}'`, location);
  if (state.inputs.has(memory) && !state.tiles) giveUp(`it reads '${memory.name}' and also writes it`, location);
  const index = indexOf(pointer, type, location);
  const write: Write = { target: memory, index, value, conditions, axes, unfinished: axes, type, adds, location };
  if (state.tiles && memory.space !== 'device') return state.tiles.store(write);
  requireComparable(state, memory, index, location);
  requireUnread(
    state,
    memory,
    index,
    axes.filter((each) => !index.axes.has(each)),
    location,
  );

  const others = state.writes.filter(({ target }) => target === memory);
  if (others.some((other) => other.adds !== adds || !sameType(other.type, type)))
    giveUp(`it writes '${memory.name}' in more than one way`, location);
  // Stores in two branches stay apart for now, since each may be left to other threads.
  const isApart = (other: Write) =>
    memory.space === 'device' && areExclusive(other, write) && !sameThreads(other, write);
  const [earlier, another] = adds ? [] : others.filter((other) => other.index === index && !isApart(other));
  const isAlike = earlier !== undefined && sameItems(earlier.axes, axes);
  if (another || (earlier && !isAlike && memory.space === 'device'))
    giveUp(`it writes an element of '${memory.name}' again and again`, location);
  const kept = isAlike ? overwritten(keptBeside(state, earlier, write), write) : write;
  state.writes = [...state.writes.filter((each) => each !== earlier), kept];
}

/**
 * An array may be updated in place, if each load comes before every store that could reach its element. That is plain if it
 * comes before all of them. Otherwise it must be of the element that its own point then stores to, and no other point does.
 */
export function requireOldReads({ oldReads, writes, forwarded }: State): void {
  for (const { target, index, conditions, axes, type, location, followsStore } of oldReads) {
    const stores = writes.filter((write) => write.target === target);
    const isOwn = (write: Write) =>
      write.index === index &&
      sameItems(write.axes, axes) &&
      axes.every((along) => index.axes.has(along)) &&
      write.conditions.every((each) => !each.isArithmetic || conditions.includes(each));
    const isEarly = !followsStore && stores.every((write) => !write.axes.some((along) => axes.includes(along)));
    if (stores.some((write) => write.adds || !sameType(write.type, type)) || !(isEarly || stores.some(isOwn)))
      giveUp(`it may read what it has itself stored to '${target.name}'`, location);
    if (stores.length > 0) forwarded.add(target);
  }
}

/** After a loop, an element that every iteration stored to holds a value that is not followed. */
export function leaveLoop(state: State, loop: Axis): void {
  state.reads = state.reads
    .map((read) => ({ ...read, within: without(read.within, [loop]) }))
    .filter(({ within }) => within.length > 0);
  state.writes = state.writes.map((open) => {
    const write = { ...open, unfinished: without(open.unfinished, [loop]) };
    if (write.adds || !write.axes.includes(loop) || write.index.axes.has(loop)) return write;
    if (state.inputs.has(write.target)) giveUp(`a loop updates one element of '${write.target.name}'`, write.location);
    const value = lost(state, write.type, `what a loop leaves in '${write.target.name}'`, write.location);
    return { ...write, value, conditions: [], axes: without(write.axes, [loop]) };
  });
}
