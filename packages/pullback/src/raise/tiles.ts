// A kernel's own arrays, in shared memory or in registers, as functions of their indices. A tile that only copies is seen
// through, and an array of sums becomes one sum with an index. As elsewhere, all the threads can be taken to run in step.
import { at, isFloat, lookup, sameType, sizeOf, type Location, type Type } from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, select, without } from '../expressions/conditions';
import { giveUp, reachable, variesAlong, type Axis, type Expr, type Load, type Source } from '../expressions/graph';
import { isWrap } from '../expressions/integers';
import { isLiteral, load, nameOfSource, polynomialOf, product, truth } from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { groupBy, rewritten, sameItems } from '../nests/piece';
import { createUnifier, type Stored } from './copies';
import { resultOfRecurrence, type Iterations, type Recurrence } from './loop-results';
import { overwritten } from './memory';
import { isLocal, Points } from './points';
import { staged } from './staged';
import { lost, type Memory, type State, type Write } from './state';
import type { BlockShape } from './threads';

/** The kernel's body, or the current iteration of a loop. */
interface Scope {
  readonly writes: Map<Memory, readonly Write[]>;
  /** What stands for the contents, at the iteration's start, of each array that the loop may change. */
  readonly carried: ReadonlyMap<Memory, Source>;
}

/** Which store last wrote each cell, and at which of its points. */
interface Table {
  /** The axes that a load shares with the stores, and that decide which cells those write. */
  readonly common: readonly Axis[];
  readonly cells: ReadonlyMap<string, readonly [store: number, point: number]>;
  readonly stores: readonly (Omit<Stored, 'matches'> & { readonly open: readonly Expr[]; readonly count: number })[];
}

export const UNFITTING = 'fit no shape of block';

const axesOf = (exprs: readonly Expr[]): Axis[] => [...new Set(exprs.flatMap(({ axes }) => [...axes]))];

export const isCarried = (expr: Expr): expr is Load => expr.kind === 'load' && expr.source.kind === 'scratch';

/** What differs from thread to thread, though its axes do not say so. */
export const hidesThread = (exprs: readonly Expr[]): boolean =>
  reachable(exprs).some((each) => each.kind === 'placeholder' || isCarried(each));

const MAX_NEIGHBOURS = 2;

/** Whether a value is itself a stencil. Merely seeing through a tile of such would multiply the taps of the two. */
function isStencil(value: Expr, threads: readonly Axis[]): boolean {
  const loads = reachable([value]).flatMap((expr) => (expr.kind === 'load' && variesAlong(expr, threads) ? expr : []));
  const hasWindow = (index: Expr) => {
    const strideOf = (along: Axis) =>
      polynomialOf(index)
        .coefficientOf(along)
        .mapCoefficients((each) => (each < 0n ? -each : each)).key;
    const windows = without([...index.axes], [...value.axes]);
    return windows.some((window) => threads.some((thread) => strideOf(thread) === strideOf(window)));
  };
  // Those in a sum are the terms of a loop that is partly written out.
  const taps = loads.filter(({ axes }) => without([...axes], [...value.axes]).length === 0);
  return (
    loads.some(({ operands }) => hasWindow(at(operands, 0))) ||
    groupBy(taps, ({ source }) => nameOfSource(source)).some(
      (own) => new Set(own.map(({ operands }) => operands[0])).size > MAX_NEIGHBOURS,
    )
  );
}

/** An index that wraps is outside its array. */
const unwrapped = (index: Expr): Expr =>
  polynomialOf(index)
    .variables.filter(isWrap)
    .reduce((rest, wrap) => substitution([[wrap, at(wrap.operands, 0)]])(rest), index);

export class Tiles {
  /** Whether some thread may read a cell that nothing has written. */
  readsUnwritten = false;
  private readonly scopes: Scope[] = [{ writes: new Map(), carried: new Map() }];
  private readonly declared = new Map<Memory, { readonly depth: number; readonly bytes: number }>();
  private readonly tables = new WeakMap<readonly Write[], Table>();
  private loops = 0;

  constructor(
    /** Without one, nothing that depends on the threads' indices can be followed. */
    private readonly shape: BlockShape | undefined,
    /** Short loops are written out, which also follows tables of constants and recurrences. */
    readonly unrolls: boolean,
  ) {}

  /** No two loops share an axis here. */
  numberOfLoop(): number {
    return this.loops++;
  }

  declare(memory: Memory, bytes: number): void {
    if (!this.declared.has(memory))
      this.declared.set(memory, { depth: memory.space === 'private' ? this.scopes.length - 1 : 0, bytes });
  }

  store(write: Write): void {
    const { target: memory, location } = write;
    const isForeseen = this.scopes
      .slice(lookup(this.declared, memory).depth + 1)
      .every(({ carried }) => carried.has(memory));
    if (write.adds || !isForeseen) giveUp(`it cannot follow what is stored to '${memory.name}'`, location);
    this.append({ ...write, index: unwrapped(write.index) });
  }

  private append(write: Write): void {
    const { writes } = at(this.scopes, -1);
    const earlier = writes.get(write.target) ?? [];
    const last = earlier.at(-1);
    if (last && !sameType(last.type, write.type))
      giveUp(`it writes '${write.target.name}' in more than one way`, write.location);
    const isAgain = last?.index === write.index && sameItems(last.axes, write.axes);
    writes.set(write.target, isAgain ? earlier.with(-1, overwritten(last, write)) : [...earlier, write]);
  }

  private tableOf(state: State, writes: readonly Write[]): Table {
    const known = this.tables.get(writes);
    if (known) return known;
    const { target: memory } = at(writes, 0);
    const threads = memory.space === 'shared' ? state.launch.threadAxes : [];
    const described = writes.map((write) => {
      const foreign = [...threads, ...without(write.axes, write.unfinished)];
      const local = write.conditions.filter((each) => isLocal(each) && variesAlong(each, foreign));
      if (!isLocal(write.index) || !foreign.every(isLocal))
        giveUp(`the block's shape does not decide where it stores to '${memory.name}'`, write.location);
      return { write, foreign, local };
    });
    const common = [
      ...new Set(described.flatMap(({ write, foreign, local }) => without(axesOf([write.index, ...local]), foreign))),
    ];
    const cells = new Map<string, readonly [number, number]>();
    const stores = described.map(({ write, foreign, local }, i) => {
      const points = new Points(this.shape, [...new Set([...common, ...foreign])]);
      const columns = [write.index, ...common].map((each) => points.valuesOf(each));
      const storing = points.where(local);
      const length = lookup(this.declared, memory).bytes / sizeOf(write.type);
      for (const point of storing) {
        const row = columns.map((values) => at(values, point));
        const isInside = at(row, 0) >= 0 && at(row, 0) < length;
        if (cells.get(row.join())?.[0] === i || (!isInside && local.length === write.conditions.length))
          giveUp(`its stores to '${memory.name}' ${UNFITTING}`, write.location);
        if (isInside) cells.set(row.join(), [i, point]);
      }
      return { points, foreign, open: without(write.conditions, local), count: storing.length };
    });
    this.tables.set(writes, { common, cells, stores });
    return { common, cells, stores };
  }

  /** What the stores of one scope leave at an index: nothing if they miss it. They may be the array's first. */
  private loadFrom(state: State, writes: readonly Write[], index: Expr, isFirst: boolean, location: Location) {
    const { graph, path } = state;
    const last = at(writes, -1);
    const { target: memory, type } = last;
    const unknown = () => lost(state, type, `what it reads back from '${memory.name}'`, location);
    const isOwn = ({ axes, unfinished }: Write) => memory.space === 'private' && axes.length === unfinished.length;
    if (isOwn(last) && last.index === index && without(last.conditions, path.conditions).length === 0)
      return last.value;
    if (!isLocal(index)) return unknown();

    const { common, cells, stores } = this.tableOf(state, writes);
    const varying = polynomialOf(index).terms.map(({ factors }) => factors.filter(({ axes }) => axes.size > 0));
    const basis = [
      ...new Set([...varying.flatMap((factors) => (factors.length > 0 ? product(graph, factors) : [])), ...common]),
    ];
    const axes = axesOf(basis);
    const points = new Points(this.shape, axes);
    const columns = basis.map((each) => points.valuesOf(each));
    const places = [index, ...common].map((each) => points.valuesOf(each));
    const guards = path.conditions.filter((each) => isLocal(each) && without([...each.axes], axes).length === 0);
    const rows = new Map(
      points.where(guards).map((point) => [columns.map((values) => at(values, point)).join(), point]),
    );
    const matches = stores.map((): [number[], number][] => []);
    let missed = 0;
    for (const point of rows.values()) {
      const [store, storedAt = 0] = cells.get(places.map((values) => at(values, point)).join()) ?? [];
      if (store === undefined) missed++;
      else at(matches, store).push([columns.map((values) => at(values, point)), storedAt]);
    }
    if (missed === rows.size) return undefined;
    // A cell that was never written may be taken to hold anything.
    if (missed > 0 && !isFirst) giveUp(`its stores to '${memory.name}' ${UNFITTING}`, location);
    this.readsUnwritten ||= missed > 0;

    const hit = stores
      .map((store, i) => ({ ...store, matches: at(matches, i), value: at(writes, i).value }))
      .filter((store) => store.matches.length > 0);
    if (memory.space === 'shared' && hidesThread(hit.flatMap(({ value, open }) => [value, ...open]))) return unknown();
    const unify = createUnifier(basis, index);
    const copied = unify(hit.map((store) => [store, store.value]));
    const isStage = memory.space === 'shared' && hit.some((store) => isStencil(store.value, store.foreign));
    const value = copied && isStage && isFloat(type) ? staged(copied) : copied;
    const condition = unify(hit.map((store) => [store, all(graph, store.open)]));
    if (!value || !condition) return unknown();
    const open = all(graph, without(conjunctsOf(condition), path.conditions));
    if (isLiteral(open, true)) return value;
    const isOnly = isFirst && this.neverMeet(state, writes);
    return isOnly ? value : select(open, value, unknown(), type);
  }

  load(state: State, memory: Memory, given: Expr, type: Type, location: Location): Expr {
    const index = unwrapped(given);
    const scopes = this.scopes.slice(lookup(this.declared, memory).depth);
    for (let depth = scopes.length - 1; depth >= 0; depth--) {
      const { writes, carried } = at(scopes, depth);
      const own = writes.get(memory);
      if (own && !sameType(at(own, 0).type, type)) break;
      const isFirst = scopes
        .slice(0, depth + 1)
        .every((each, i) => !each.carried.has(memory) && (i === depth || !each.writes.has(memory)));
      const value = own && this.loadFrom(state, own, index, isFirst, location);
      if (value) return value;
      const source = carried.get(memory);
      if (source) return load(source, type, index, truth(state.graph, true), location);
    }
    return lost(state, type, `what it reads from '${memory.name}'`, location);
  }

  enterLoop(along: Axis, changed: readonly Memory[]): void {
    const sourceOf = (memory: Memory, i: number): Source => ({
      kind: 'scratch',
      name: `${memory.name} ${along.id} ${i}`,
    });
    this.scopes.push({ writes: new Map(), carried: new Map(changed.map((each, i) => [each, sourceOf(each, i)])) });
  }

  private neverMeet(state: State, writes: readonly Write[]): boolean {
    const { cells, stores } = this.tableOf(state, writes);
    return stores.reduce((total, { count }) => total + count, 0) === cells.size;
  }

  /** The stores that later ones do not wholly replace, and whether no two of those meet. */
  private surviving(state: State, writes: readonly Write[]) {
    const { cells, stores } = this.tableOf(state, writes);
    const counts = writes.map(() => 0);
    for (const [store] of cells.values()) counts[store] = at(counts, store) + 1;
    const common = commonTo(stores.map(({ open }) => open));
    const areSure = stores.every(({ open }) => open.length === common.length);
    const kept = writes.filter((_, i) => !areSure || at(counts, i) > 0);
    return {
      kept,
      areApart: kept.every((write) => counts[writes.indexOf(write)] === at(stores, writes.indexOf(write)).count),
    };
  }

  /**
   * Ends a loop, whose carried numbers are `others`. A store whose index varies along it replaces elements one by one, and
   * any other may be a reduction. Gives what puts the old elements in the place of those that the loop read.
   */
  leaveLoop(state: State, iterations: Iterations, others: readonly Recurrence[]): Rewriter {
    const { along, condition, location } = iterations;
    const { graph, path } = state;
    const { writes, carried } = this.scopes.pop() as Scope;
    const inLoop = [...path.conditions, ...conjunctsOf(condition)];
    const stores = [...writes].flatMap(([memory, own]) => {
      const source = carried.get(memory);
      if (!source) return [];
      const { kept, areApart } = this.surviving(state, own);
      const finished = kept.map((write) => ({ ...write, unfinished: without(write.unfinished, [along]) }));
      const areParallel =
        areApart && finished.every(({ index }) => index.axes.has(along)) && this.neverMeet(state, finished);
      const areRepeated = areApart && finished.every(({ index }) => !index.axes.has(along));
      return finished.map((write) => {
        const current = load(source, write.type, write.index, truth(graph, true), location);
        const before = () => this.loadUnder(state, write, along);
        return { write, current, before, areParallel, areRepeated };
      });
    });

    const isRead = new Set(reachable([...stores.map(({ write }) => write.value), ...others.map(({ next }) => next)]));
    const olds = stores.filter(({ current, areParallel }) => areParallel && isRead.has(current));
    const pairs = new Map<Expr, Expr>(olds.map(({ current, before }) => [current, before()]));
    const withOldElements = rewriter((expr) => pairs.get(expr));
    const ended = stores.map(({ write: given, current, before, areParallel, areRepeated }): Write => {
      const write = rewritten(given, withOldElements);
      const unknown = () => lost(state, write.type, `what a loop leaves in '${write.target.name}'`, write.location);
      // Stores that meet in different iterations are in no order.
      if (write.index.axes.has(along)) return areParallel ? write : { ...write, value: unknown() };
      const own = without(write.conditions, inLoop);
      const steady = own.filter((each) => each.isArithmetic && !each.axes.has(along));
      const next = select(all(graph, without(own, steady)), write.value, current, write.type);
      const isRecurrence = areRepeated && isRead.has(current);
      const holding = substitution(steady.map((each) => [each, truth(graph, true)]));
      const beside = others.map((other) => ({ ...other, next: holding(other.next) }));
      const value = isRecurrence
        ? resultOfRecurrence(iterations, { start: before(), current, next: holding(next) }, beside)
        : undefined;
      return {
        ...write,
        value: value ?? unknown(),
        conditions: [...path.conditions, ...steady],
        axes: without(write.axes, [along]),
      };
    });
    for (const write of ended) this.append(write);
    return withOldElements;
  }

  /** What a store's element held before its loop. */
  private loadUnder(state: State, { target, index, type, conditions, location }: Write, along: Axis): Expr {
    const known = conditions.filter((each) => index.axes.has(along) || (each.isArithmetic && !each.axes.has(along)));
    const path = { ...state.path, conditions: [...state.path.conditions, ...known] };
    return this.load({ ...state, path }, target, index, type, location);
  }
}
