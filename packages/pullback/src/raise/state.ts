// What the reader of a kernel knows at one point of it.
import {
  isInteger,
  resultOf,
  type Alloc,
  type Func,
  type Location,
  type Module,
  type Op,
  type Operand,
  type Type,
  type Value,
} from '@kerngrad/ir';
import { giveUp, type Axis, type Expr, type Graph, type Source } from '../expressions/graph';
import { integer, literal, placeholder } from '../expressions/nodes';
import type { Piece } from '../nests/piece';
import { own, type Held, type LaneAlgebra, type Lanes } from './lanes';
import type { Launch } from './threads';
import type { Tiles } from './tiles';

/** An object in memory. An argument's is the array that it points at, or a struct that is passed by value. */
export type Memory =
  | { readonly space: 'device'; readonly name: string; readonly source: Source }
  | { readonly space: 'by-value'; readonly name: string; readonly source: Source }
  | { readonly space: 'private' | 'shared'; readonly name: string };

export interface Pointer {
  readonly kind: 'pointer';
  readonly memory: Memory;
  readonly bytes: Expr;
}

/** Most values are one expression for all threads. Those that have passed between threads are followed in each. */
export type Datum = Expr | Pointer | Lanes;

/** A store or a sum into memory. Its axes are those of the loops round it, and its index counts elements of its value's type. */
export interface Write extends Piece<Memory> {
  readonly type: Type;
  readonly adds: boolean;
  /** The loops round it that have not ended, whose later iterations have not yet stored. */
  readonly unfinished: readonly Axis[];
}

export interface Path {
  readonly conditions: readonly Expr[];
  /** Those of the enclosing loops. */
  readonly axes: readonly Axis[];
  /** The threads that can be here. Without it, all can. */
  readonly active?: readonly boolean[] | undefined;
  /** An operation here runs once for each point of the axes. */
  readonly runsOnce: boolean;
  /** Within a loop whose iterations differ from thread to thread, so that they cannot communicate. */
  readonly isDivergent: boolean;
}

/** A value of the kernel that the first lane of each group holds, so that the forward can save it. */
export interface Witness {
  readonly expr: Expr;
  readonly conditions: readonly Expr[];
  readonly axes: readonly Axis[];
}

/** A cell of shared memory whose address follows from the thread's index. */
export interface Cell {
  readonly held: Held | undefined;
  readonly type: Type;
  readonly thread: number;
  /** What held at the store, beside the conditions on the thread's index. */
  readonly conditions: readonly Expr[];
  readonly axes: readonly Axis[];
}

export interface Read {
  readonly memory: Memory;
  /** An index, or the byte of a cell. For a load from a staged copy, the index by which that was stored. */
  readonly index: Expr | number;
  /** It may have read what any iteration of the copy stored. */
  readonly isStaged?: boolean;
  /** The loops whose current iteration wrote what it read. */
  readonly axes: readonly Axis[];
  /** The loops that it is in. */
  readonly within: readonly Axis[];
}

export interface OldRead extends Pick<Write, 'target' | 'index' | 'conditions' | 'axes' | 'type' | 'location'> {
  /** The kernel has already stored to other elements of the array. */
  readonly followsStore: boolean;
}

export interface State {
  readonly module: Module;
  readonly kernel: Func;
  readonly graph: Graph;
  readonly launch: Launch;
  /** Set if the threads communicate. */
  readonly lanes: LaneAlgebra | undefined;
  /** Set if its own arrays are followed as functions of their indices, in the place of `lanes` and `cells`. */
  readonly tiles: Tiles | undefined;
  /** With `tiles`: the loads that take the old contents of an array in device memory. */
  readonly oldReads: OldRead[];
  /** Kept between readings, so that their results can be compared. */
  readonly memories: Map<unknown, Memory>;
  readonly values: Map<Value, Datum>;
  readonly cells: Map<Memory, Map<number, Cell>>;
  readonly witnesses: Map<Value, Witness>;
  readonly loops: Map<Op, Axis>;
  /** What a thread must have satisfied to come to every barrier so far. */
  readonly met: Set<Expr>;
  /** The loads so far in the enclosing loops. */
  reads: Read[];
  /** The arrays from which a load took what the kernel had stored, and those from which one took an input. */
  readonly forwarded: Set<Memory>;
  readonly inputs: Set<Memory>;
  writes: Write[];
  path: Path;
}

export const lost = (state: State, type: Type, what: string, location: Location): Expr =>
  placeholder(state.graph, type, what, location);

export function datumOf(state: State, operand: Operand, location: Location): Datum {
  if (operand.kind === 'value') return state.values.get(operand) ?? lost(state, operand.type, 'a value', location);
  if (operand.type.kind !== 'scalar') return lost(state, operand.type, 'a constant pointer or state', location);
  return literal(state.graph, operand.type, operand.kind === 'constant' ? operand.value : 0);
}

export const isActive = ({ path }: State, thread: number): boolean => path.active?.[thread] ?? true;

export const MIXED = 'a value that threads exchange in something other than a sum or a maximum';

/** The one expression that all the threads on this path have. */
export function exprOf(state: State, datum: Datum, type: Type, location: Location): Expr {
  if (datum.kind === 'pointer') return giveUp('it computes with an address', location);
  if (datum.kind !== 'lanes') return datum;
  return state.lanes?.agreed(datum, (thread) => isActive(state, thread)) ?? lost(state, type, MIXED, location);
}

export const operandAsExpr = (state: State, operand: Operand, location: Location): Expr =>
  exprOf(state, datumOf(state, operand, location), operand.type, location);

export function pointerOf(state: State, operand: Operand, location: Location): Pointer {
  const datum = datumOf(state, operand, location);
  return datum.kind === 'pointer' ? datum : giveUp('it uses a pointer that it loads or chooses', location);
}

export function pointerTo(state: State, key: unknown, memory: Memory): Pointer {
  if (!state.memories.has(key)) state.memories.set(key, memory);
  return { kind: 'pointer', memory: state.memories.get(key) ?? memory, bytes: integer(state.graph, 0) };
}

export const sharedArrayOf = (state: State, op: Alloc): Pointer =>
  pointerTo(state, op.space === 'shared' ? ((state.tiles && op.declaration) ?? op) : op.space, {
    space: 'shared',
    name: resultOf(op).name ?? 'an array',
  });

export const heldBy = (datum: Datum, thread: number): Held | undefined =>
  datum.kind === 'lanes' ? datum.held[thread] : datum.kind === 'pointer' ? undefined : own(datum, thread);

/** A value for each thread on this path. If the whole block agrees, it is one expression again. */
export function inEachLane(state: State, valueOf: (thread: number) => Held | undefined): Datum {
  const { lanes } = state;
  if (!lanes) return giveUp('its threads communicate');
  const held = lanes.block.each((thread) => (isActive(state, thread) ? valueOf(thread) : undefined));
  return lanes.agreed({ kind: 'lanes', held }, () => true) ?? { kind: 'lanes', held };
}

/** The conditions of the path that the block's shape does not decide. */
export const openConditions = ({ path, lanes }: State): Expr[] =>
  path.conditions.filter((condition) => !lanes?.block.evaluate(condition));

export function within<T>(state: State, change: Partial<Path>, read: () => T): T {
  const outer = state.path;
  state.path = { ...outer, ...change };
  const result = read();
  state.path = outer;
  return result;
}

export const isIndex = ({ type }: Operand): boolean => isInteger(type) || type.kind === 'pointer';
