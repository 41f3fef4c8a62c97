// The kernel that reverses a recurrence. It has a thread for each of the primal's, in whole warps.
import {
  AXES,
  BOOL,
  FLOAT,
  INT,
  arrayOf,
  at,
  constant,
  int,
  intrinsic,
  lesserOf,
  lookup,
  newValue,
  typeName,
  zeroOf,
  type Builder,
  type Func,
  type Operand,
  type Target,
} from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import type { Expr, Source } from '../expressions/graph';
import { EXACT, extentOf, nameOfSource, operandsIf } from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { bindCoordinates, deviceKernelWith, type DeviceKernel } from '../schedule/device';
import { Lowering } from '../schedule/lowering';
import { addressesIn, chunksOf, lastPlaceOf, savedStatesOf, volumeOf, type Place } from './checkpoints';
import { deliver, type Deliverer } from './deliver';
import { StepLowering, type Thread } from './lowering';
import { isFromMemory, type Plan } from './plan';
import { rootsOfActions, type Action } from './transpose';

/** It is set where plain products gave a gradient that is not finite. The careful kernel runs only then. */
export const NEEDS_CARE: Source = { kind: 'scratch', name: 'needs_care' };

/** Threads that share no memory get small blocks, so that few of them still spread over the card. */
export const OWN_BLOCK = 64;

const exact = (value: number) => constant(EXACT, value);

export const needsCare = (lowering: Lowering): Operand =>
  lowering.b.convert(lowering.b.load(lowering.arrayOf(NEEDS_CARE, INT)), BOOL);

/** An array for each variable, with a row for each step of a chunk. Gives the address of each value in a row. */
function tapeFor(b: Builder, { chunk }: Plan, values: readonly Expr[], suffix: string) {
  const nameOf = (expr: Expr) =>
    expr.kind === 'load' && isFromMemory(expr) ? nameOfSource(expr.source) : (expr.name ?? 'sum');
  const entries = groupBy(values, (expr) => `${nameOf(expr)} ${typeName(expr.type)}`).flatMap((group) => {
    const { type } = at(group, 0);
    const row = group.length > 1 ? arrayOf(type, group.length) : type;
    const array = b.alloc(arrayOf(row, chunk), `${nameOf(at(group, 0))}_${suffix}`);
    const addressOf = (i: number) => (k: Operand) =>
      group.length > 1 ? b.element(b.element(array, k), int(i)) : b.element(array, k);
    return group.map((expr, i) => [expr, addressOf(i)] as const);
  });
  return new Map(entries);
}

class Backward {
  private readonly b: Builder;
  private readonly lowering: StepLowering;
  private readonly plan: Plan;
  /** The sum of all that the thread delivers, which is finite only if each is. */
  private readonly check: Operand;

  constructor(
    private readonly deliverer: Deliverer,
    /** The number of the primal's thread. */
    private readonly number: Operand,
    private readonly isCareful: boolean,
  ) {
    ({ lowering: this.lowering, plan: this.plan } = deliverer);
    this.b = this.lowering.b;
    this.check = this.b.alloc(FLOAT, 'check');
    this.b.store(this.check, zeroOf(FLOAT));
  }

  private perform(actions: readonly Action[], results: readonly Expr[] = []): Operand[] {
    const { b, lowering, plan, check } = this;
    lowering.publish([...rootsOfActions(actions), ...results]);
    for (const action of actions) {
      if (action.kind === 'compute') lowering.value(action.value);
      else if (action.kind === 'sum') lowering.sumOverBlock(action.sums);
      else {
        const values = action.addends.map(({ value }) => lowering.value(value));
        for (const value of values) b.store(check, b.binary('add', b.load(check), b.convert(value, FLOAT)));
        const deliveries = plan.deliveries.filter(({ gradient }) => gradient === action.gradient);
        deliver(this.deliverer, at(deliveries, 0), action.addends);
      }
    }
    return results.map((result) => lowering.value(result));
  }

  /** A thread that skipped the loop has saved nothing. */
  private restore(isFinal: boolean, place: Place): (readonly [Expr, Operand])[] {
    const { b, lowering, plan } = this;
    const { launch, conditions } = plan.recurrence;
    const arrays = savedStatesOf(plan).filter((saved) => saved.isFinal === isFinal);
    const numbers = arrays.flatMap((saved) => saved.numbers);
    if (numbers.length === 0) return [];
    const read = () =>
      arrays
        .flatMap((saved) => addressesIn(b, plan, saved, lowering.arrayOf(saved.source, saved.type), place))
        .map((address, i) => b.load(address, at(numbers, i).name));
    const zeros = { ops: [], yields: numbers.map(({ type }) => zeroOf(type)) };
    const values = b.branch(lowering.value(all(launch.graph, conditions)), b.region(read), zeros);
    return numbers.map(({ current, last }, i) => [isFinal ? last : current, at(values, i)] as const);
  }

  /** Computes what no step changes. */
  private hoist(): void {
    const { lowering, plan } = this;
    const missing = lowering.missing([...plan.roots, ...plan.taped, ...plan.replayed.map(({ next }) => next)]);
    const changing = new Set<Expr>([plan.recurrence.step]);
    for (const expr of missing)
      if (expr.kind === 'placeholder' || expr.operands.some((each) => changing.has(each))) changing.add(expr);
    const isDear = (expr: Expr) => !expr.isArithmetic || operandsIf(expr, 'div', 'rem') !== undefined;
    const fixed = missing.filter((expr) => !changing.has(expr) && expr.kind !== 'literal' && isDear(expr));
    lowering.publish(fixed);
    for (const expr of fixed) lowering.value(expr);
  }

  /** Runs `fill` for the steps of the chunk that starts at `first`, with their places in it. */
  private eachStep(first: Operand, count: Operand, isReversed: boolean, fill: (k: Operand) => void): void {
    const { b, lowering, plan } = this;
    const k = newValue(INT, 'k');
    const body = () => {
      lowering.scoped(() => {
        lowering.bind(plan.recurrence.step, b.binary('add', first, b.convert(k, EXACT), 'step'));
        fill(k);
      });
      lowering.recalled = new Map();
      return [b.binary(isReversed ? 'sub' : 'add', k, int(1))];
    };
    const test = () => (isReversed ? b.binary('ge', k, int(0)) : b.binary('lt', k, count));
    const start = isReversed ? b.binary('sub', count, int(1)) : int(0);
    b.loop([k], [start], test, body, { unroll: count.kind === 'constant' || 1 });
  }

  /** Past the end of the loop it repeats the last step, so that no branch stands between the loads. */
  private fetch(first: Operand, count: Operand, loads: readonly Expr[]) {
    const { b, lowering, plan } = this;
    const tape = tapeFor(b, plan, loads, 'chunk');
    const fetch = (k: Operand) => {
      const place = count.kind === 'constant' ? k : lesserOf(b, k, b.binary('sub', count, int(1)));
      lowering.bind(plan.recurrence.step, b.binary('add', first, b.convert(place, EXACT), 'step'));
      for (const [expr, addressAt] of tape) b.store(addressAt(k), lowering.value(expr));
    };
    if (tape.size > 0) lowering.loop('k', int(0), int(plan.chunk), int(1), fetch, { unroll: true });
    return tape;
  }

  /** A chunk that is known to be whole is unrolled. */
  private reverseChunk(chunk: Operand, isWhole: boolean, running: ReadonlyMap<Expr, Operand>): void {
    const { b, lowering, plan } = this;
    const { recurrence, reversal, replayed, taped } = plan;
    const chunks = lowering.value(chunksOf(plan), EXACT);
    const first = b.binary('mul', chunk, exact(plan.chunk), 'first');
    const left = b.binary('sub', lowering.value(extentOf(recurrence.step), EXACT), first);
    const count = isWhole ? int(plan.chunk) : b.convert(lesserOf(b, left, exact(plan.chunk)), INT, 'count');
    const state = new Map(
      this.restore(false, { thread: this.number, chunk, chunks }).map(([current, value]) => {
        const variable = b.alloc(current.type, current.name);
        b.store(variable, value);
        return [current, variable];
      }),
    );
    const fetched = this.fetch(first, count, this.isCareful || (plan.isUnrolled && !isWhole) ? [] : plan.fetched);
    const tape = tapeFor(b, plan, taped, 'tape');
    const recall = (from: typeof tape, k: Operand) => {
      for (const [expr, addressAt] of from) lowering.recalled.set(expr, () => b.load(addressAt(k), expr.name));
    };

    this.eachStep(first, count, false, (k) => {
      recall(fetched, k);
      for (const [current, variable] of state) lowering.bind(current, b.load(variable));
      const nexts = replayed.map(({ next }) => next);
      lowering.publish([...taped, ...nexts]);
      for (const [expr, addressAt] of tape) b.store(addressAt(k), lowering.value(expr));
      for (const { current, next, type } of replayed) b.store(lookup(state, current), lowering.value(next, type));
    });
    this.eachStep(first, count, true, (k) => {
      recall(fetched, k);
      recall(tape, k);
      for (const [current, variable] of running) lowering.bind(current, b.load(variable));
      const nexts = this.perform(
        reversal.inStep,
        reversal.running.map(({ next }) => next),
      );
      reversal.running.forEach(({ current }, i) => b.store(lookup(running, current), at(nexts, i)));
    });
  }

  run(): void {
    const { b, lowering, plan } = this;
    const { reversal, recurrence } = plan;
    const runsLoop = all(recurrence.launch.graph, recurrence.conditions);
    this.perform([], [runsLoop]);
    for (const [last, value] of this.restore(true, lastPlaceOf(this.number))) lowering.bind(last, value);
    const starts = this.perform(
      reversal.after,
      reversal.running.map(({ start }) => start),
    );
    const running = new Map(reversal.running.map(({ current }) => [current, b.alloc(current.type, current.name)]));
    [...running.values()].forEach((variable, i) => b.store(variable, at(starts, i)));

    this.hoist();
    const isUnrolled = plan.isUnrolled && !this.isCareful;
    const chunks = lowering.value(chunksOf(plan), EXACT);
    const steps = lowering.value(extentOf(recurrence.step), EXACT);
    const end = isUnrolled ? b.binary('div', steps, exact(plan.chunk), 'whole_chunks') : chunks;
    if (isUnrolled) lowering.when(b.binary('lt', end, chunks), () => this.reverseChunk(end, false, running));
    const chunk = newValue(EXACT, 'chunk');
    const body = () => {
      lowering.scoped(() => this.reverseChunk(chunk, isUnrolled, running));
      return [b.binary('sub', chunk, exact(1))];
    };
    b.loop([chunk], [b.binary('sub', end, exact(1))], () => b.binary('ge', chunk, exact(0)), body, { unroll: 1 });

    for (const [current, variable] of running) lowering.bind(current, b.load(variable));
    this.perform(reversal.before);
    if (this.isCareful) return;
    const isFinite = b.value(intrinsic('all_finite', [b.load(this.check)]), BOOL);
    b.when(b.not(isFinite), () => b.store(lowering.arrayOf(NEEDS_CARE, INT), int(1)));
  }
}

/** With `mostThreads`, its blocks are the primal's, filled up to whole warps. Otherwise they are its own. */
export function backwardKernel(
  primal: Func,
  plan: Plan,
  mostThreads: number | undefined,
  target: Target,
  isCareful: boolean,
): DeviceKernel {
  const { launch } = plan.recurrence;
  const warpSize = plan.warp.size;
  const bound = Math.ceil((mostThreads ?? OWN_BLOCK) / warpSize) * warpSize;
  return deviceKernelWith(primal, isCareful ? 'steps_careful' : 'steps', bound, (b, environment) => {
    const sizes = new Lowering(b, environment);
    const inBlock = b.convert(b.builtin('threadIdx', 'x'), INT, 'thread');
    const lane = b.binary('rem', inBlock, int(warpSize), 'lane');
    const block = b.convert(b.builtin('blockIdx', 'x'), EXACT);
    const width = mostThreads ? sizes.value(volumeOf(plan, 'blockDim'), EXACT) : exact(OWN_BLOCK);
    const start = b.binary('mul', block, width);
    const end = mostThreads ? b.binary('add', start, width) : sizes.value(volumeOf(plan, 'blockDim', 'gridDim'), EXACT);
    const position = b.binary('add', start, b.convert(inBlock, EXACT), 'position');
    const isReal = b.binary('lt', position, end, 'is_real');
    const number = b.select(isReal, position, b.binary('sub', end, exact(1)), 'number');

    const thread: Thread = { isReal, inBlock, lane, warpSize, mostWarps: bound / warpSize };
    const lowering = new StepLowering(b, environment, thread, target, isCareful);
    const labels = ['threadIdx', 'blockIdx'].flatMap((variable) => AXES.map((axis) => `${variable}.${axis}`));
    const axes = labels.flatMap((label) => launch.axes.filter((each) => each.label === label));
    const names = axes.map(({ label }) => label.replace('Idx.', '_'));
    bindCoordinates(lowering, number, axes, names);
    lowering.bind(plan.warp.lane, lane);

    const hasWork = mostThreads ? [] : [b.binary('lt', b.binary('sub', position, b.convert(lane, EXACT)), end)];
    const runs = [...hasWork, ...(isCareful ? [needsCare(lowering)] : [])].reduce(b.and, constant(BOOL, true));
    lowering.when(runs, () => new Backward({ lowering, plan, thread, target }, number, isCareful).run());
  });
}
