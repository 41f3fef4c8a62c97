// Reads a kernel as what comes before one loop, a step of that loop, and what comes after. All other loops are written out,
// so that a small array becomes as many variables.
import {
  BOOL,
  at,
  contains,
  freeValues,
  fullMask,
  functionById,
  isFloat,
  leavesOf,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  sameOperand,
  sameType,
} from '@kerngrad/ir';
import type { Alloc, Loop, Op, Operand, Region, Shuffle, Type, Value } from '@kerngrad/ir';
import { all, atLeast, conjunctsOf, differenceIn, not, require, select } from '../expressions/conditions';
import { Graph, giveUp, isUniform, reachable, type Axis, type Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { EXACT, axis, binary, integer, literal, load, plus, times, truth } from '../expressions/nodes';
import { asData } from '../expressions/operations';
import { substitution } from '../expressions/rewrite';
import { LOOP, limitOf } from '../nests/reindex';
import { meet, requireMet } from '../raise/barriers';
import { choose, pathWhere } from '../raise/branches';
import { bind, moved, requireStep, stepsOf } from '../raise/counters';
import { indexOf, overwritten } from '../raise/memory';
import { readRegion } from '../raise/read';
import { datumOf, exprOf, lost, operandAsExpr, pointerOf, within } from '../raise/state';
import type { Datum, State, Write } from '../raise/state';
import { stateAtEntry, type Subject } from '../raise/statements';
import { Launch } from '../raise/threads';
import { Cells, isOwn, type Cell, type Layout } from './cells';
import { shuffled } from './exchanges';

/** Where the kernel keeps a number of its state: among what the loop carries, or in an array that at most `users` threads use. */
export type Home =
  { readonly position: number } | { readonly cell: Cell; readonly address: Value; readonly users: number };

/** One number of the state. */
export interface Carried {
  readonly name: string;
  readonly type: Type;
  readonly home: Home | undefined;
  /** Before the loop, where it may be unset. */
  readonly start: Expr | undefined;
  /** These two stand for it at the start of a step, and after the loop. */
  readonly current: Expr;
  readonly last: Expr;
  readonly next: Expr;
}

interface Steps {
  readonly step: Axis;
  /** Under which a thread runs the loop. */
  readonly conditions: readonly Expr[];
  readonly state: readonly Carried[];
}

export interface Recurrence extends Steps {
  readonly launch: Launch;
  readonly loop: Loop;
  /** To device memory. The axes of each are the step or none. */
  readonly writes: readonly Write[];
  /** The widths that a block can have, if it has shared arrays. */
  readonly widths: readonly [least: number, most: number] | undefined;
}

const MAX_UNROLLED = 256;
/** An iteration that only some threads make lies within the one before, and reading such a nest takes cubic time. */
const MAX_NESTED = 64;
const MAX_EXPRESSIONS = 20_000;

const followsLaunch = (expr: Expr) =>
  reachable([expr], ({ kind }) => kind !== 'axis').some(
    (each) => each.kind === 'input' && each.source.kind === 'extent',
  );

class Reader {
  readonly state: State;
  readonly cells: Cells;
  readonly writes: Write[] = [];
  steps: Steps | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly loop: Loop,
    private readonly layout: Layout,
  ) {
    this.state = stateAtEntry(subject, new Launch(new Graph()), new Map());
    this.cells = new Cells(this.state, layout);
  }

  region({ ops, yields }: Region): readonly Datum[] {
    const { state } = this;
    for (const op of ops) {
      if (state.graph.size > MAX_EXPRESSIONS) giveUp('the step of its recurrence is too long', op.location);
      const data = this.op(op) ?? readRegion(state, { ops: [op], yields: op.results }, this.subject.target);
      op.results.forEach((result, i) => {
        const datum = at(data, i);
        if (datum.kind === 'apply') datum.name ??= result.name;
        state.values.set(result, datum);
      });
    }
    return yields.map((operand) => datumOf(state, operand, this.loop.location));
  }

  /** Gives nothing for the operations that mean the same as in any raised kernel. */
  private op(op: Op): readonly Datum[] | undefined {
    const { state } = this;
    const { location } = op;
    if (op.kind === 'alloc') return [this.allocate(op)];
    if (op.kind === 'load') {
      const { memory, bytes } = pointerOf(state, operandOf(op), location);
      if (memory.space === 'shared') requireMet(state, location);
      return isOwn(memory) ? [this.cells.load(memory, bytes, resultOf(op).type, location)] : undefined;
    }
    if (op.kind === 'store' || op.kind === 'accumulate') return (this.store(op), []);
    // Data may come from a thread's state, which has no axis for the thread.
    if (op.kind === 'barrier' || op.kind === 'shuffle') meet(state, location, ({ isArithmetic }) => !isArithmetic);
    if (op.kind === 'shuffle') return [this.shuffle(op)];
    if (op.kind === 'loop') return op === this.loop ? this.recur() : this.unroll(op, this.operandsOf(op));
    if (op.kind === 'if') {
      const side = (i: number) => () => this.region(regionOf(op, i));
      return this.branch(operandAsExpr(state, operandOf(op), location), side(0), side(1), op);
    }
    if (op.kind !== 'call') return undefined;
    const callee = functionById(state.module, op.callee);
    this.operandsOf(op).forEach((datum, i) => state.values.set(at(callee.params, i).value, datum));
    return this.region(callee.body);
  }

  private operandsOf({ operands, location }: Op): Datum[] {
    return operands.map((operand) => datumOf(this.state, operand, location));
  }

  private allocate(op: Alloc): Datum {
    const { graph } = this.state;
    const pointer = this.cells.allocate(op);
    const { memory } = pointer;
    for (const { type, offset } of op.zeroed ? leavesOf(pointee(resultOf(op))) : [])
      if (isOwn(memory)) this.cells.store(memory, integer(graph, offset), literal(graph, type, 0), type, op.location);
    return pointer;
  }

  private store(op: Op): void {
    const { state, cells, writes } = this;
    const { location } = op;
    const pointer = pointerOf(state, operandOf(op), location);
    const { memory, bytes } = pointer;
    const { type } = operandOf(op, 1);
    const value = operandAsExpr(state, operandOf(op, 1), location);
    const adds = op.kind === 'accumulate';
    if (memory.space === 'shared') requireMet(state, location);
    if (isOwn(memory)) {
      const stored = adds ? binary('add', cells.load(memory, bytes, type, location), value, location) : value;
      return cells.store(memory, bytes, asData(stored, type), type, location);
    }
    if (memory.space === 'by-value') giveUp(`it changes its argument '${memory.name}'`, location);
    const { conditions, axes } = state.path;
    const index = indexOf(pointer, type, location);
    const write = { target: memory, index, value, conditions, axes, unfinished: [], type, adds, location };
    const others = writes.filter(({ target }) => target === memory);
    if (others.some((other) => other.adds !== adds || !sameType(other.type, type)))
      giveUp(`it writes '${memory.name}' in more than one way`, location);
    const earlier = others.find((other) => !adds && other.index === index && other.axes === axes);
    if (earlier) writes[writes.indexOf(earlier)] = overwritten(earlier, write);
    else writes.push(write);
  }

  private shuffle(op: Shuffle): Expr {
    const { state } = this;
    const { target } = this.subject;
    const [value, amount, width] = [1, 2, 3].map((i) => operandAsExpr(state, operandOf(op, i), op.location)) as [
      Expr,
      Expr,
      Expr,
    ];
    const isPlain =
      sameOperand(operandOf(op), fullMask(target)) &&
      amount.kind === 'literal' &&
      width.kind === 'literal' &&
      amount.range[0] >= 0 &&
      amount.value < width.value &&
      width.range[0] <= (target.leastWarpSize ?? target.warpSize);
    const { type } = resultOf(op);
    if (!isPlain || !isFloat(type))
      return lost(state, type, 'a shuffle of an integer, of part of a warp, or from a lane that varies', op.location);
    return shuffled(op.mode, value, amount.range[0], width.range[0], op.location);
  }

  private branch(condition: Expr, then: () => readonly Datum[], otherwise: () => readonly Datum[], op: Op) {
    const { state, cells } = this;
    if (condition.kind === 'literal') return condition.value ? then() : otherwise();
    const before = cells.privates;
    const side = (holds: Expr, read: () => readonly Datum[]) => {
      cells.privates = new Map(before);
      return { data: within(state, pathWhere(state, holds), read), privates: cells.privates };
    };
    const taken = side(condition, then);
    const skipped = side(not(condition), otherwise);
    for (const [cell, value] of taken.privates)
      cells.privates.set(cell, select(condition, value, skipped.privates.get(cell) ?? value));
    return op.results.map(({ type }, i) =>
      choose(state, condition, at(taken.data, i), at(skipped.data, i), type, op.location),
    );
  }

  private test(loop: Loop, values: readonly Datum[]): Expr {
    bind(this.state, loop, values);
    return exprOf(this.state, at(this.region(regionOf(loop, 0)), 0), BOOL, loop.location);
  }

  /** An innermost loop of an unknown length is taken to fit in the shortest private array that it uses. The host tests that. */
  private roomFor(loop: Loop): number {
    if (contains(regionOf(loop, 1), ({ kind }) => kind === 'loop')) return Infinity;
    const lengths = [...freeValues(loop)].map((value) => {
      const datum = this.state.values.get(value);
      const type = datum?.kind === 'pointer' && datum.memory.space === 'private' ? pointee(value) : undefined;
      return type?.kind === 'array' ? type.length : Infinity;
    });
    return Math.min(...lengths);
  }

  private unroll(loop: Loop, values: readonly Datum[], count = 0): readonly Datum[] {
    const { location } = loop;
    const test = this.test(loop, values);
    const isOpen = isUniform(test) && conjunctsOf(test).length === 1 && test.kind !== 'literal';
    const room = isOpen ? this.roomFor(loop) : MAX_UNROLLED;
    const most = isOpen || test.kind === 'literal' ? MAX_UNROLLED : MAX_NESTED;
    if (loop.hints.search || count > most || room > MAX_UNROLLED)
      giveUp('its recurrence has a second loop whose length has no small bound', location);
    if (isOpen && count >= room) return (require(not(test), 'a loop in it is longer than its array', location), values);
    // The host tests that a loop which strides over the launch gives no thread a second iteration.
    const difference = count > 0 && followsLaunch(test) ? differenceIn(test, 'lt') : undefined;
    const lowest = difference && boundOf(difference, 'lower');
    if (lowest) return (require(atLeast(lowest, 0), 'its threads stride over several recurrences', location), values);
    const goOn = () => this.unroll(loop, this.region(regionOf(loop, 1)), count + 1);
    return this.branch(test, goOn, () => values, loop);
  }

  /** The loop's counters as functions of the step, and the number of steps. */
  private count(inits: readonly Datum[]) {
    const { state, loop } = this;
    const { location } = loop;
    const strides = stepsOf(state, loop, (probe, region) => readRegion(probe, region, this.subject.target), inits);
    const counterAt = (step: Expr, i: number) => strides[i] && moved(at(inits, i), times(strides[i], step));
    const valuesAt = (step: Expr, other: (param: Value, i: number) => Datum) =>
      loop.params.map((param, i) => counterAt(step, i) ?? other(param, i));
    const unknown = ({ type }: Operand) => lost(state, type, 'a pointer or an object that its loop carries', location);
    const count = lost(state, EXACT, 'a count of steps', location);
    const test = this.test(loop, valuesAt(count, unknown));
    const limit = limitOf(test, count);
    if (!limit?.isExact)
      return giveUp('the number of steps of its recurrence is not the same for all threads', location);
    require(atLeast(limit.extent, 1), 'a loop in it never runs', location);
    const step = axis(`${LOOP} of steps`, limit.extent);
    for (const each of [step, plus(step, 1)])
      if (this.test(loop, valuesAt(each, unknown)) !== substitution([[count, each]])(test))
        giveUp('a counter may wrap round', location);
    return { step, counterAt, valuesAt, unknown };
  }

  private recur(): readonly Datum[] {
    const { state, cells, loop, layout } = this;
    const { graph, path } = state;
    const { location } = loop;
    if (this.steps) giveUp('it runs its recurrence more than once', location);
    const inits = this.operandsOf(loop);
    const { step, counterAt, valuesAt, unknown } = this.count(inits);

    let numbers = 0;
    function carry(name: string, type: Type, start: Expr | undefined) {
      const standIn = (when: Expr) =>
        Object.assign(load({ kind: 'saved', name: `state ${numbers++}` }, type, when, truth(graph, true), location), {
          name,
        });
      return { name, type, start, current: standIn(step), last: standIn(integer(graph, 0)) };
    }
    // An array that is already split has its index in each name.
    const stems = loop.params.map(({ name = 'state' }) => name.replace(/(?<=\D)[\d_]+$/, ''));
    const nameAt = (i: number) =>
      stems.filter((stem) => stem === stems[i]).length > 2 ? at(stems, i) : (at(loop.params, i).name ?? 'state');
    const variables = loop.params.map(({ type }, i) =>
      counterAt(step, i) || type.kind !== 'scalar'
        ? undefined
        : carry(nameAt(i), type, asData(exprOf(state, at(inits, i), type, location), type)),
    );
    const inArrays = [...layout.carried].map((cell) => ({
      cell,
      ...carry(cell.array.name, cell.type, cells.valuesOf(cell).get(cell)),
    }));

    const before = new Map(cells.shared);
    for (const { cell, current } of inArrays) cells.valuesOf(cell).set(cell, current);
    cells.loop = { step, conditions: path.conditions, before };
    bind(
      state,
      loop,
      valuesAt(step, (param, i) => variables[i]?.current ?? unknown(param)),
    );
    const nexts = within(state, { axes: [step] }, () => this.region(regionOf(loop, 1)));
    // The next step comes to the first barrier again.
    requireMet(state, location);
    cells.loop = undefined;

    const ofVariables = loop.params.flatMap(({ type }, position) => {
      const expected = counterAt(plus(step, 1), position);
      if (expected) requireStep(loop, position, at(nexts, position), expected);
      const variable = variables[position];
      const next = () => asData(exprOf(state, at(nexts, position), type, location), type);
      return variable ? [{ ...variable, home: { position }, next: next() }] : [];
    });
    const ofArrays = inArrays.map(({ cell, ...carried }) => {
      const address = cells.addresses.get(cell.array);
      const next = cells.valuesOf(cell).get(cell) ?? carried.current;
      const kept = before.get(cell);
      cells.valuesOf(cell).set(cell, kept ? select(all(graph, path.conditions), carried.last, kept) : carried.last);
      return { ...carried, next, home: address && { cell, address, users: cells.users.get(cell) ?? Infinity } };
    });
    this.steps = { step, conditions: path.conditions, state: [...ofVariables, ...ofArrays] };
    return valuesAt(at(step.operands, 0), (param, i) => variables[i]?.last ?? unknown(param));
  }
}

/** Each reading finds cells that the loop stores to, and the next takes those for state. The last finds no more. */
export function readRecurrence(subject: Subject, loop: Loop): Recurrence {
  const layout: Layout = { arrays: new Map(), carried: new Set() };
  for (;;) {
    const known = layout.carried.size;
    const reader = new Reader(subject, loop, layout);
    reader.region(subject.kernel.body);
    const { state, cells, writes, steps } = reader;
    if (!steps) return giveUp('a loop in it never runs', loop.location);
    const updated = writes.find(({ target }) => state.inputs.has(target));
    if (updated) giveUp(`its recurrence reads '${updated.target.name}' and also writes it`, updated.location);
    if (layout.carried.size === known)
      return { ...steps, launch: state.launch, loop, writes, widths: cells.widths(loop.location) };
  }
}
