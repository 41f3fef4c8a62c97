// Reverse mode on a recurrence: a sweep of what follows the loop, one of a step, and one of what comes before.
import { at, derivativeType, isFloat } from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, either, masked, not, without } from '../expressions/conditions';
import { giveUp, isUniform, type Expr } from '../expressions/graph';
import {
  NOWHERE,
  binary,
  integer,
  isLiteral,
  literal,
  load,
  placeholder,
  polynomialOf,
  sum,
  truth,
} from '../expressions/nodes';
import { groupBy, rootsOf } from '../nests/piece';
import type { Write } from '../raise/state';
import { converted, dependencesOf, type Linearize } from '../transpose/partials';
import type { Gradient } from '../transpose/transpose';
import { asBroadcast, asExchange, type Warp } from './exchanges';
import type { Carried, Recurrence } from './read';

/** It is zero where a condition fails, whatever the value is there. */
interface Adjoint {
  readonly value: Expr;
  readonly conditions: readonly Expr[];
}

/** What a thread adds to one element of a gradient. The element is the thread's to touch only if the guard holds. */
export interface Addend {
  readonly index: Expr;
  readonly guard: Expr;
  readonly value: Expr;
}

/** The adjoint of a value that the first `length` threads broadcast. Each warp has a part for each warp's worth of those. */
export interface BlockSum {
  readonly total: Expr;
  readonly length: number;
  readonly parts: readonly Expr[];
}

/** In order, since the order in which adjoints are computed decides how many registers they take. */
export type Action =
  | { readonly kind: 'compute'; readonly value: Expr }
  | { readonly kind: 'sum'; readonly sums: readonly BlockSum[] }
  /** The indices differ by amounts that are the same in all threads. */
  | { readonly kind: 'deliver'; readonly gradient: Gradient; readonly addends: readonly Addend[] };

/** An adjoint that lives across the steps: that of a number of the state, or the sum for a value that no step changes. */
export interface Running {
  readonly current: Expr;
  readonly start: Expr;
  readonly next: Expr;
}

export interface Reversal {
  readonly after: readonly Action[];
  readonly inStep: readonly Action[];
  readonly before: readonly Action[];
  readonly running: readonly Running[];
  /** Whether a step does more with the state than add to it. */
  readonly recurs: boolean;
}

interface Transposition {
  readonly recurrence: Recurrence;
  /** The writes that have seeds. */
  readonly statements: readonly Write[];
  readonly warp: Warp;
  readonly gradientOf: (expr: Expr) => Gradient | undefined;
  readonly linearize: Linearize;
}

type Adjoints = Map<Expr, Adjoint>;

const valueOf = ({ conditions, value }: Adjoint, given: readonly Expr[] = []): Expr =>
  masked(without(conditions, given), value);

const under = ({ value, conditions }: Adjoint, more: readonly Expr[]): Adjoint => ({
  value,
  conditions: conjunctsOf(all(value.graph, [...conditions, ...more])),
});

function added(a: Adjoint, b: Adjoint): Adjoint {
  const conditions = commonTo([a.conditions, b.conditions]);
  const ownOf = (part: Adjoint) => all(part.value.graph, without(part.conditions, conditions));
  if (a.value === b.value && ownOf(a) === not(ownOf(b))) return { value: a.value, conditions };
  return { value: binary('add', valueOf(a, conditions), valueOf(b, conditions)), conditions };
}

/** All that the roots are computed from, in any step. */
export function acrossSteps({ state }: Recurrence, roots: readonly Expr[], fromStart: boolean): Expr[] {
  const found = new Set(roots);
  const sources = new Map<Expr, readonly Expr[]>(
    state.flatMap(({ current, last, next, start }) => [
      [current, [next, ...(fromStart && start ? [start] : [])]] as const,
      [last, fromStart ? [current] : []] as const,
    ]),
  );
  for (const expr of found) for (const each of sources.get(expr) ?? expr.operands) found.add(each);
  return [...found].sort((a, b) => a.id - b.id);
}

function variedAmong(used: readonly Expr[], { recurrence, gradientOf }: Transposition): Set<Expr> {
  const varied = new Set<Expr>();
  const numbers = new Map(recurrence.state.flatMap((each) => [each.current, each.last].map((key) => [key, each])));
  const sourcesOf = (expr: Expr): readonly (Expr | undefined)[] => {
    const carried = numbers.get(expr);
    return carried ? [carried.start, carried.next] : expr.kind === 'apply' ? expr.operands : [];
  };
  const isVaried = (expr: Expr) => gradientOf(expr) ?? sourcesOf(expr).some((each) => each && varied.has(each));
  for (let known = -1; known < varied.size;) {
    known = varied.size;
    for (const expr of used) if (!varied.has(expr) && isVaried(expr) && isFloat(expr.type)) varied.add(expr);
  }
  return varied;
}

const indexOf = (expr: Expr) => expr.operands[0] ?? integer(expr.graph, 0);

/** An index, without the terms that are the same in all threads and steps. */
export const baseOf = (index: Expr): Expr =>
  sum(
    index.graph,
    polynomialOf(index).filter(({ factors }) => !factors.every(isUniform)),
  );

/** Takes the adjoints of some expressions back to what those are computed from. */
class Sweep {
  readonly actions: Action[] = [];
  private readonly sums = new Map<Expr, BlockSum>();

  constructor(
    private readonly transposition: Transposition,
    private readonly varied: ReadonlySet<Expr>,
    readonly adjoints: Adjoints,
  ) {}

  contribute(to: Expr, part: Adjoint): void {
    if (!this.varied.has(to) || part.conditions.some((each) => isLiteral(each, false))) return;
    const earlier = this.adjoints.get(to);
    const adjoint = earlier ? added(earlier, part) : part;
    if (to.name && adjoint.value.kind === 'apply') adjoint.value.name ??= `${to.name}_b`;
    this.adjoints.set(to, adjoint);
    this.actions.push({ kind: 'compute', value: adjoint.value });
  }

  private take(expr: Expr): Adjoint | undefined {
    const adjoint = this.adjoints.get(expr);
    this.adjoints.delete(expr);
    return adjoint;
  }

  private deliver(gradient: Gradient, loads: readonly Expr[]): void {
    const useful = loads.filter((each) => this.adjoints.has(each));
    const addends = groupBy(useful, indexOf).map((same): Addend => {
      const guards = same.map(({ operands, graph }) => operands[1] ?? truth(graph, true));
      const parts = same.flatMap((each, i) => [this.take(each) ?? []].flat().map((own) => under(own, [at(guards, i)])));
      return { index: indexOf(at(same, 0)), guard: guards.reduce(either), value: valueOf(parts.reduce(added)) };
    });
    if (addends.length > 0) this.actions.push({ kind: 'deliver', gradient, addends });
  }

  /** Sums over the warp as soon as it can, so that few of the terms wait in registers. */
  private summer(value: Expr, readers: readonly Expr[]): (reader: Expr) => void {
    const { warp } = this.transposition;
    const threadOf = (reader: Expr) => asBroadcast(reader)?.amount ?? 0;
    const length = Math.max(...readers.map(threadOf)) + 1;
    const type = derivativeType(value.type);
    const terms: Expr[] = Array.from({ length }, () => literal(value.graph, type, 0));
    const waiting = new Set(readers.map(threadOf));
    return (reader) => {
      const thread = threadOf(reader);
      const adjoint = this.take(reader);
      if (adjoint) terms[thread] = valueOf(adjoint);
      waiting.delete(thread);
      for (let count = 2; count <= warp.size; count *= 2) {
        const first = thread - (thread % count);
        if (first + count > length || [...waiting].some((other) => other >= first && other < first + count)) break;
        this.actions.push({ kind: 'compute', value: warp.transposedSums(terms.slice(first, first + count)) });
      }
      if (waiting.size > 0 || terms.every((term) => isLiteral(term, 0))) return;
      const parts = Array.from({ length: Math.ceil(length / warp.size) }, (_, i) =>
        warp.sums(terms.slice(i * warp.size, (i + 1) * warp.size), warp.size),
      );
      const total = placeholder(value.graph, type, 'a sum over the block', NOWHERE);
      total.name = `${value.name ?? 'shared'}_b`;
      this.sums.set(value, { total, length, parts });
    };
  }

  /** All the sums that are ready share one pair of barriers. */
  private finishSums(): void {
    if (this.sums.size > 0) this.actions.push({ kind: 'sum', sums: [...this.sums.values()] });
    for (const [value, { total }] of this.sums) this.contribute(value, { value: total, conditions: [] });
    this.sums.clear();
  }

  private passOn(expr: Expr): void {
    const { warp, linearize } = this.transposition;
    const adjoint = this.take(expr);
    const exchange = asExchange(expr);
    if (!adjoint || expr.kind !== 'apply') return;
    if (exchange && exchange.mode !== 'broadcast') {
      const value = warp.transposeShuffle(exchange.mode, exchange, valueOf(adjoint));
      return this.contribute(exchange.value, { value, conditions: [] });
    }
    for (const { input, guard, transpose } of dependencesOf(expr, (each) => this.varied.has(each), linearize))
      this.contribute(input, under({ ...adjoint, value: transpose(adjoint.value) }, [guard]));
  }

  /** `exprs` are in the order of their computation. */
  run(exprs: readonly Expr[]): void {
    const { gradientOf } = this.transposition;
    const special = new Map<Expr, (expr: Expr) => void>();
    for (const ofOne of groupBy(exprs.filter(gradientOf), gradientOf))
      for (const loads of groupBy(ofOne, (each) => baseOf(indexOf(each))))
        for (const each of loads)
          special.set(each, () => {
            const gradient = gradientOf(each);
            if (gradient && each === loads[0]) this.deliver(gradient, loads);
          });
    for (const readers of groupBy(exprs.filter(asBroadcast), ({ operands }) => operands[0])) {
      const add = this.summer(at(at(readers, 0).operands, 0), readers);
      for (const each of readers) special.set(each, add);
    }
    for (const expr of exprs.toReversed()) {
      if (this.sums.has(expr)) this.finishSums();
      const handle = special.get(expr);
      if (handle) handle(expr);
      else this.passOn(expr);
    }
    this.finishSums();
  }
}

function seed(sweep: Sweep, { target, index, value, conditions, type, location }: Write): void {
  if (target.space !== 'device' || target.source.kind !== 'argument')
    return giveUp(`it writes the global '${target.name}'`, location);
  const source = { kind: 'seed', parameter: target.source.parameter } as const;
  const given = load(source, type, index, all(index.graph, conditions), location);
  sweep.contribute(value, under({ value: converted(given, derivativeType(type)), conditions }, []));
}

export function reverse(transposition: Transposition): Reversal {
  const { recurrence, statements } = transposition;
  const { step, conditions, launch } = recurrence;
  const used = acrossSteps(recurrence, [...statements.flatMap(rootsOf), ...conditions], true);
  const unknown = used.find((expr) => expr.kind === 'placeholder');
  if (unknown) giveUp(`its outputs depend on ${unknown.description}`, unknown.location);
  const varied = variedAmong(used, transposition);
  const state = recurrence.state.filter(({ current }) => varied.has(current));

  const standIns = new Set(state.flatMap(({ current, last }) => [current, last]));
  const late = new Set(recurrence.state.map(({ last }) => last));
  for (const expr of used) if (expr.operands.some((each) => late.has(each))) late.add(expr);
  const exprs = used.filter((expr) => varied.has(expr) && !standIns.has(expr));
  const zeroOf = ({ type }: Expr) => literal(launch.graph, derivativeType(type), 0);
  const runningFor = ({ type, name }: Expr): Expr =>
    Object.assign(placeholder(launch.graph, derivativeType(type), 'a running adjoint', NOWHERE), {
      name: `${name ?? 'sum'}_b`,
    });

  const after = new Sweep(transposition, varied, new Map());
  for (const write of statements) if (write.axes.length === 0) seed(after, write);
  after.run(exprs.filter((expr) => late.has(expr)));

  const inStep = new Sweep(transposition, varied, new Map());
  const ofState = state.map((carried) => ({ carried, adjoint: runningFor(carried.current) }));
  for (const { carried, adjoint } of ofState)
    inStep.contribute(carried.next, under({ value: adjoint, conditions }, []));
  for (const write of statements) if (write.axes.length > 0) seed(inStep, write);
  inStep.run(exprs.filter(({ axes }) => axes.has(step)));

  const before = new Sweep(transposition, varied, new Map([...after.adjoints].filter(([expr]) => !late.has(expr))));
  const ofNumber = ({ current, last, start }: Carried, adjoint: Expr): Running => {
    const first = after.adjoints.get(last);
    const next = inStep.adjoints.get(current);
    if (start) before.contribute(start, under({ value: adjoint, conditions }, []));
    return {
      current: adjoint,
      start: first ? valueOf(first) : zeroOf(current),
      next: next ? valueOf(next, conditions) : zeroOf(current),
    };
  };
  const ofNumbers = ofState.map(({ carried, adjoint }) => ofNumber(carried, adjoint));
  const sums = [...inStep.adjoints]
    .filter(([expr]) => !standIns.has(expr))
    .map(([expr, adjoint]): Running => {
      const current = runningFor(expr);
      const fixed = adjoint.conditions.filter(({ axes }) => !axes.has(step));
      before.contribute(expr, { value: current, conditions: fixed });
      return { current, start: zeroOf(expr), next: binary('add', current, valueOf(adjoint, fixed)) };
    });
  before.run(exprs.filter((expr) => !late.has(expr) && !expr.axes.has(step)));

  return {
    after: after.actions,
    inStep: inStep.actions,
    before: before.actions,
    running: [...ofNumbers, ...sums],
    recurs: ofNumbers.some(({ current, next }) => next !== current && !isLiteral(next, 0)),
  };
}

/** What some actions compute. */
export const rootsOfActions = (actions: readonly Action[]): Expr[] =>
  actions.flatMap((action) => {
    if (action.kind === 'compute') return [action.value];
    if (action.kind === 'sum') return action.sums.flatMap(({ parts }) => parts);
    return action.addends.flatMap(({ index, guard, value }) => [index, guard, value]);
  });
