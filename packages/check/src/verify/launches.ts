import { at, type Func } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { launch, type Copy, type Outcome } from '../launch';
import { pullbackGradients } from '../pullback/gradients';
import type { Build } from '../run/build';
import { keepsSeeds, type Setup } from '../setup';
import { RESULT } from '../subject';
import { roundingOf, type Findings, type Tolerances } from './evidence';
import { bystanders, firstAsymmetry, firstDeparture } from './packs';
import { firstDifference, firstOtherBits, firstUndefined } from './promises';
import { statedFor } from './stated';
import { valueAt } from './vectors';

const REPEATS_ON_GPU = 4;

/** Launches the companions on one set of inputs, and holds each launch to the promises. */
export class Launches {
  readonly #seen = new Set<Func>();
  #results: State | undefined;
  slowestSeconds = 0;
  /** Set where the order of the threads decides the results, as it does a slot from a counter. */
  keepsOrder = false;

  constructor(
    readonly build: Build,
    readonly setup: Setup,
    readonly tolerances: Tolerances,
    readonly findings: Findings,
    /** The inputs of each member of the batch. Without one, there is one member. */
    readonly members: readonly State[],
  ) {}

  get inputs(): State {
    return at(this.members, 0);
  }

  get rounding(): number {
    return roundingOf(this.tolerances);
  }

  expect(promise: string, breach: string | undefined): void {
    if (breach && !this.findings.problems.has(promise)) this.findings.problems.set(promise, `${promise}: ${breach}`);
  }

  async inBothOrders(func: Func, shadow?: State, others?: Partial<Record<Copy['kind'], State>>): Promise<Outcome[]> {
    const executable = await this.build.main();
    const beside = bystanders(this.setup, this.members);
    const stateOf = (copy: Copy) => beside(copy) ?? others?.[copy.kind];
    const run = async (descending: boolean) => {
      const start = performance.now();
      const outcome = await launch(executable, this.setup, { func, primal: this.inputs, shadow, stateOf, descending });
      this.slowestSeconds = Math.max(this.slowestSeconds, (performance.now() - start) / 1000);
      return outcome;
    };
    return executable.runner.kind === 'cpu' && !this.keepsOrder
      ? [await run(false), await run(true)]
      : [await run(false)];
  }

  /** The primal's columns whose contents a companion promises. */
  promisedBy({ companion }: Func): Column[] {
    const scratch = companion?.scratch ?? [];
    return this.setup.memory.columns.filter(
      ({ block }) => !scratch.includes(block.variable) && !scratch.includes(block.name),
    );
  }

  /** Launches a companion in each order of threads, and holds it to what all companions promise. */
  async outcomesOf(func: Func, shadow: State, others?: Partial<Record<Copy['kind'], State>>): Promise<Outcome[]> {
    const { memory, active } = this.setup;
    const passive = memory.columns.filter((column) => !active.includes(column) && column.block.variable !== RESULT);
    const outcomes = await this.inBothOrders(func, shadow, others);
    for (const outcome of outcomes) {
      const kept = passive.filter((column) => outcome.shadow.has(column));
      this.expect(
        `${func.name} changes a passive field of a shadow`,
        firstDifference(outcome.shadow, this.inputs, kept, 0),
      );
      this.expectDefined(func, outcome.shadow, shadow);
    }
    if (this.#seen.has(func)) return outcomes;
    this.#seen.add(func);
    const given = { members: this.members, columns: this.promisedBy(func), tolerance: this.tolerances.differences };
    const asymmetry = await firstAsymmetry(await this.build.main(), this.setup, func, given);
    this.expect(`${func.name} does not treat the places of its packs alike`, asymmetry);
    return outcomes;
  }

  /** A derivative may be infinite or NaN only where its result is, or what it starts from. */
  expectDefined(func: Func, after: State, before: State): void {
    const { active, subject } = this.setup;
    const isPole = (column: Column, i: number) => !Number.isFinite(valueAt(this.#results ?? this.inputs, column, i));
    const spoils = (column: Column) =>
      before
        .get(column)
        ?.some((value, i) => !Number.isFinite(value) || (func !== subject.tangent && value !== 0 && isPole(column, i)));
    if (active.some(spoils)) return;
    const breach = firstUndefined(after, before, active, func === subject.tangent ? isPole : undefined);
    this.expect(`${func.name} gives an undefined derivative`, breach);
  }

  expectResults(func: Func, after: State, columns: readonly Column[]): void {
    const breach = this.#results && firstDifference(after, this.#results, columns, this.rounding);
    this.expect(`${func.name} does not compute what ${this.setup.subject.primal.name} does`, breach);
  }

  async tangents(direction: State, readOnly: readonly Column[]): Promise<State[]> {
    const { tangent } = this.setup.subject;
    if (!tangent) return [];
    return (await this.outcomesOf(tangent, direction)).map(({ primal, shadow }) => {
      this.expectResults(tangent, primal, this.setup.memory.columns);
      this.expect(`${tangent.name} changes the tangent of an input`, firstDifference(shadow, direction, readOnly, 0));
      return shadow;
    });
  }

  /** What an adjoint, or its tangent, promises about the primal's data and about the seeds. */
  expectOfAdjoint(func: Func, { primal, shadow }: Outcome, seeds: State): void {
    const columns = this.promisedBy(func).filter(({ block }) => block.variable !== RESULT);
    const untouched = `${func.name} does not leave the primal as it found it`;
    if (func.companion?.withPrimal) this.expectResults(func, primal, columns);
    else this.expect(untouched, firstDifference(primal, this.inputs, columns, 0));
    const kept = this.setup.active.filter((column) => keepsSeeds(this.setup, column));
    this.expect(`${func.name} does not keep its seeds`, firstDifference(shadow, seeds, kept, 0));
  }

  /** Scratch is assigned before it is read, so the primal must give the same results on whatever the adjoint left. */
  async #expectScratchUnread(func: Func, { primal: left }: Outcome): Promise<void> {
    const { columns } = this.setup.memory;
    if (func.companion?.withPrimal || !firstDifference(left, this.inputs, columns, 0)) return;
    const again = await launch(await this.build.main(), this.setup, { func: this.setup.subject.primal, primal: left });
    const breach = this.#results && firstDifference(again.primal, this.#results, columns, this.rounding);
    this.expect(`${func.name} changes an input, so that a launch after it gives other results`, breach);
  }

  /** The CPU has run threads and blocks in both orders. A GPU picks its own, so it gets more launches. */
  async #expectSameBits(func: Func, seeds: State, [first, ...others]: readonly Outcome[]): Promise<void> {
    const repeats = others.length > 0 ? 0 : REPEATS_ON_GPU;
    for (let i = 0; i < repeats; i++) others.push(...(await this.inBothOrders(func, seeds)));
    for (const other of others) {
      const breach = first && firstOtherBits(other.shadow, first.shadow, this.setup.active);
      this.expect(`${func.name} does not give the same bits on every run`, breach);
    }
    this.findings.notes.add(`the bits of ${others.length + 1} runs of the adjoint were compared`);
  }

  async adjoints(seeds: State): Promise<State[]> {
    const { adjoint, pullback } = this.setup.subject;
    if (pullback) {
      const isFirst = !this.#seen.has(pullback.backward);
      this.#seen.add(pullback.backward);
      return pullbackGradients(this, pullback, seeds, isFirst ? this.#results : undefined);
    }
    if (!adjoint) return [];
    const isFirst = !this.#seen.has(adjoint);
    const outcomes = await this.outcomesOf(adjoint, seeds);
    if (isFirst) await this.#expectScratchUnread(adjoint, at(outcomes, 0));
    if (adjoint.companion?.workspace?.isExact) await this.#expectSameBits(adjoint, seeds, outcomes);
    return outcomes.map((outcome) => {
      this.expectOfAdjoint(adjoint, outcome, seeds);
      return outcome.shadow;
    });
  }

  /** A primal that we wrote ourselves must give what the source does. */
  async #expectSourceResults(results: State): Promise<void> {
    const original = await this.build.original();
    if (!original) return;
    const { subject, memory } = this.setup;
    const run = (descending: boolean) =>
      launch(original, this.setup, { func: subject.primal, primal: this.inputs, descending });
    const { primal: wanted } = await run(false);
    if (firstDifference((await run(true)).primal, wanted, memory.columns, this.tolerances.differences)) {
      this.findings.notes.add(
        `${subject.primal.name} has a race, or needs a warp to run in lockstep, so it was not compared with its source`,
      );
      return;
    }
    const breach = firstDifference(results, wanted, memory.columns, this.rounding);
    this.expect(`${subject.primal.name} does not compute what its source does on the CPU runner`, breach);
  }

  /** The primal's results, unless they are nothing to differentiate. */
  async results(): Promise<State | undefined> {
    const { primal, batched, takesTurns } = this.setup.subject;
    const { columns } = this.setup.memory;
    const [first, second] = await this.inBothOrders(primal);
    // A NaN is how a stray read shows, so it is left out only if the spec gives it a seed of zero.
    const seeds = statedFor(this.setup, 'seeds', this.setup.active);
    const isLeftOut = (column: Column, i: number) =>
      !Number.isNaN(first?.primal.get(column)?.[i]) || seeds.get(column)?.[i] === 0;
    const undefinedResult = first && firstUndefined(first.primal, this.inputs, columns, isLeftOut);
    const pole = first && firstUndefined(first.primal, this.inputs, this.setup.active);
    if (pole && !undefinedResult) this.findings.notes.add(`${pole}; differences leave out what is not finite`);
    this.expect(`${primal.name} itself is undefined on these inputs; check their ranges and lengths`, undefinedResult);
    const change =
      first && second && firstDifference(second.primal, first.primal, columns, this.tolerances.differences);
    this.keepsOrder = Boolean(change && takesTurns);
    if (this.keepsOrder || (takesTurns && !second))
      this.findings.notes.add(
        `${primal.name} uses what an atomic returns, and only the CPU runner keeps its threads in one order`,
      );
    const race = this.keepsOrder ? undefined : change;
    this.expect(
      `${primal.name} itself has a race, or needs a warp to run in lockstep; in the other thread order`,
      race,
    );
    if (undefinedResult || race) return undefined;
    if (first && !takesTurns) await this.#expectSourceResults(first.primal);
    const departure = await firstDeparture(await this.build.main(), this.setup, this.members, this.rounding);
    this.expect(`${batched?.name} does not compute what ${primal.name} does`, departure);
    return (this.#results = first?.primal);
  }
}
