// A recurrence's own arrays, as variables. Each thread has one for each element of a private array. Of a shared array it has
// those that it stores to, which must be at `threadIdx.x` plus a constant, and any thread can read them at a constant index.
import { at, pointee, resultOf, sameType, sizeOf } from '@kerngrad/ir';
import type { Alloc, Location, Type, Value } from '@kerngrad/ir';
import { all, differenceIn, select } from '../expressions/conditions';
import { giveUp, type Expr } from '../expressions/graph';
import { integer, minus, operandsIf, placeholder, polynomialOf } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { limitOf } from '../nests/reindex';
import type { Memory, Pointer, State } from '../raise/state';
import { broadcast } from './exchanges';

export interface OwnArray {
  readonly space: 'private' | 'shared';
  readonly name: string;
  readonly bytes: number;
  readonly cells: Cell[];
}

export interface Cell {
  readonly array: OwnArray;
  readonly type: Type;
  /** In numbers of its type. In a shared array, this is from the thread's index. */
  readonly offset: number;
}

/** What one reading of a kernel leaves for the next. */
export interface Layout {
  readonly arrays: Map<unknown, OwnArray>;
  /** The cells that the loop stores to. */
  readonly carried: Set<Cell>;
}

export const isOwn = (memory: Memory): memory is OwnArray => memory.space === 'private' || memory.space === 'shared';

function cellOf(array: OwnArray, type: Type, offset: number, location: Location): Cell {
  const start = offset * sizeOf(type);
  const end = start + sizeOf(type);
  const overlaps = (other: Cell) =>
    array.space === 'shared' ||
    (other.offset * sizeOf(other.type) < end && start < (other.offset + 1) * sizeOf(other.type));
  if (array.cells.some((other) => !sameType(other.type, type) && overlaps(other)))
    giveUp(`it uses '${array.name}' as two types`, location);
  const known = array.cells.find((cell) => cell.offset === offset && sameType(cell.type, type));
  if (known) return known;
  array.cells.push({ array, type, offset });
  return at(array.cells, -1);
}

/** The loop, to the cells. The threads that do not meet its conditions keep what they held before it. */
interface InLoop {
  readonly step: Expr;
  readonly conditions: readonly Expr[];
  readonly before: ReadonlyMap<Cell, Expr>;
}

export class Cells {
  privates = new Map<Cell, Expr>();
  /** A store here is a choice between the new value and the old, since other threads see it from outside its branch. */
  readonly shared = new Map<Cell, Expr>();
  /** The address of each array that is declared outside the loop. */
  readonly addresses = new Map<OwnArray, Value>();
  /** For each shared cell, a bound on the number of threads that use theirs. */
  readonly users = new Map<Cell, number>();
  loop: InLoop | undefined;
  private leastThreads = 1;
  private mostThreads = Infinity;

  constructor(
    private readonly state: State,
    private readonly layout: Layout,
  ) {}

  private get thread(): Expr {
    return this.state.launch.builtin({ variable: 'threadIdx', axis: 'x' });
  }

  valuesOf({ array }: Cell): Map<Cell, Expr> {
    return array.space === 'shared' ? this.shared : this.privates;
  }

  allocate(op: Alloc): Pointer {
    const { space, location } = op;
    if (space === 'dynamic-shared') return giveUp('its recurrence uses dynamic shared memory', location);
    const address = resultOf(op);
    const key = op.declaration ?? op;
    const array = this.layout.arrays.get(key) ?? {
      space,
      name: address.name ?? 'array',
      bytes: sizeOf(pointee(address)),
      cells: [],
    };
    this.layout.arrays.set(key, array);
    if (!this.loop) this.addresses.set(array, address);
    for (const cell of array.cells) this.privates.delete(cell);
    return { kind: 'pointer', memory: array, bytes: integer(this.state.graph, 0) };
  }

  private indexOf(array: OwnArray, bytes: Expr, type: Type, location: Location) {
    const index = type.kind === 'scalar' ? polynomialOf(bytes).dividedBy(BigInt(sizeOf(type))) : undefined;
    const own = array.space === 'shared' ? index?.minus(polynomialOf(this.thread)).asConstant : undefined;
    const offset = own ?? index?.asConstant;
    const wanted = array.space === 'shared' ? 'a constant, or threadIdx.x plus one' : 'a constant';
    if (offset === undefined)
      return giveUp(`its recurrence has an index into '${array.name}' that is not ${wanted}`, location);
    return { offset: Number(offset), isOwn: own !== undefined };
  }

  /** The one thread that can be here, if the path says so. */
  private soleThread(): number | undefined {
    const { thread, state } = this;
    const differences = state.path.conditions.flatMap((each) => differenceIn(each, 'eq') ?? []);
    return differences.map((each) => minus(thread, each)).find(({ kind }) => kind === 'literal')?.range[0];
  }

  /** The cell that this thread has at an offset from its index. */
  private ownCell(array: OwnArray, type: Type, offset: number, location: Location): Cell {
    const { thread, state } = this;
    const cell = cellOf(array, type, offset, location);
    const picking = state.path.conditions.filter((each) => each.axes.size > 0 || !each.isArithmetic);
    const limits = picking.filter(({ axes }) => axes.size === 1).map((each) => limitOf(each, thread)?.extent.range[1]);
    const users = Math.min((this.soleThread() ?? Infinity) + 1, ...limits.map((limit) => limit ?? Infinity));
    this.users.set(cell, Math.max(users, this.users.get(cell) ?? 0));
    if (picking.length === 0) this.mostThreads = Math.min(this.mostThreads, array.bytes / sizeOf(type) - offset);
    return cell;
  }

  /** A choice by the thread's index is settled in one thread. */
  private inThread(value: Expr, thread: number): Expr {
    const [condition, a, b] = operandsIf(value, 'select') ?? [];
    if (!condition?.isArithmetic || !a || !b) return value;
    const settled = substitution([[this.thread, integer(value.graph, thread)]])(condition);
    return settled.kind === 'literal' ? this.inThread(settled.value ? a : b, thread) : value;
  }

  load(array: OwnArray, bytes: Expr, type: Type, location: Location): Expr {
    const { graph } = this.state;
    const { offset, isOwn } = this.indexOf(array, bytes, type, location);
    const unset = () => placeholder(graph, type, `an element of '${array.name}' that it may not have set`, location);
    if (array.space === 'private') return this.privates.get(cellOf(array, type, offset, location)) ?? unset();
    if (isOwn) return this.shared.get(this.ownCell(array, type, offset, location)) ?? unset();

    const below = array.cells.filter((cell) => cell.offset <= offset && this.shared.has(cell));
    const nearest = below.toSorted((a, b) => b.offset - a.offset)[0];
    const value = nearest && this.shared.get(cellOf(array, type, nearest.offset, location));
    if (!nearest || !value) return unset();
    const thread = offset - nearest.offset;
    this.leastThreads = Math.max(this.leastThreads, thread + 1);
    const before = this.loop?.before.get(nearest);
    const held = this.loop && before ? select(all(graph, this.loop.conditions), value, before) : value;
    return broadcast(this.inThread(held, thread), thread, this.loop?.step ?? integer(graph, 0), location);
  }

  store(array: OwnArray, bytes: Expr, value: Expr, type: Type, location: Location): void {
    const { graph, path } = this.state;
    const { offset, isOwn } = this.indexOf(array, bytes, type, location);
    const isShared = array.space === 'shared';
    const thread = isShared && !isOwn ? this.soleThread() : 0;
    if (thread === undefined) return giveUp(`several threads store to one element of '${array.name}'`, location);
    const cell = isShared
      ? this.ownCell(array, type, offset - thread, location)
      : cellOf(array, type, offset, location);
    if (this.loop && (isShared || this.addresses.has(array))) this.layout.carried.add(cell);
    const old = isShared ? this.shared.get(cell) : undefined;
    const open = path.conditions.filter((each) => !this.loop?.conditions.includes(each));
    this.valuesOf(cell).set(cell, old ? select(all(graph, open), value, old) : value);
  }

  /** The widths of block for which each element that is read has its thread, and no element has two. */
  widths(location: Location): readonly [least: number, most: number] | undefined {
    if (this.users.size === 0) return undefined;
    const gaps = [...this.users].flatMap(([cell, users]) =>
      [...this.users.keys()]
        .map((other) => (other.array === cell.array ? other.offset - cell.offset : 0))
        .filter((gap) => gap > 0 && gap < users),
    );
    const most = Math.min(this.mostThreads, ...gaps);
    if (most < Math.max(2, this.leastThreads)) giveUp('the threads of its recurrence read their neighbours', location);
    return [this.leastThreads, most];
  }
}
