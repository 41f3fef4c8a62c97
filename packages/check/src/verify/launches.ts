import type { Func } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { launch } from '../launch';
import type { Build } from '../run/build';
import type { Setup } from '../setup';
import { RESULT } from '../subject';
import type { Findings, Tolerances } from './evidence';
import { firstDifference, firstUndefined } from './promises';

/** Launches the companions on one set of inputs, and holds each launch to the promises. */
export class Launches {
  constructor(
    readonly build: Build,
    readonly setup: Setup,
    readonly tolerances: Tolerances,
    readonly findings: Findings,
    readonly inputs: State,
  ) {}

  expect(promise: string, breach: string | undefined): void {
    if (breach && !this.findings.problems.has(promise)) this.findings.problems.set(promise, `${promise}: ${breach}`);
  }

  async inBothOrders(func: Func, shadow?: State) {
    const executable = await this.build.main();
    const run = (descending: boolean) =>
      launch(executable, this.setup, { func, primal: this.inputs, shadow, descending });
    return executable.runner.kind === 'cpu' ? [await run(false), await run(true)] : [await run(false)];
  }

  /** The companion's shadows after each order of threads. */
  async shadowsAfter(func: Func, shadow: State, checkPrimal: (after: State) => void): Promise<State[]> {
    const { memory, active } = this.setup;
    const passive = memory.columns.filter((column) => !active.includes(column) && column.block.variable !== RESULT);
    return (await this.inBothOrders(func, shadow)).map((outcome) => {
      checkPrimal(outcome.primal);
      const kept = passive.filter((column) => outcome.shadow.has(column));
      this.expect(
        `${func.name} changes a passive field of a shadow`,
        firstDifference(outcome.shadow, this.inputs, kept, 0),
      );
      this.expect(`${func.name} gives an undefined derivative`, firstUndefined(outcome.shadow, shadow, active));
      return outcome.shadow;
    });
  }

  async tangents(direction: State, results: State, readOnly: readonly Column[]): Promise<State[]> {
    const { tangent, primal } = this.setup.subject;
    if (!tangent) return [];
    const shadows = await this.shadowsAfter(tangent, direction, (after) => {
      // The compiler may fuse other multiplications and additions in the two kernels.
      const { differences, dot } = this.tolerances;
      const tolerance = Math.max(dot, Math.min(differences, 100 * dot));
      const breach = firstDifference(after, results, this.setup.memory.columns, tolerance);
      this.expect(`${tangent.name} does not compute what ${primal.name} does`, breach);
    });
    for (const shadow of shadows) {
      this.expect(`${tangent.name} changes the tangent of an input`, firstDifference(shadow, direction, readOnly, 0));
    }
    return shadows;
  }

  async adjoints(seeds: State): Promise<State[]> {
    const { adjoint } = this.setup.subject;
    if (!adjoint) return [];
    const scratch = adjoint.companion?.scratch ?? [];
    const kept = this.setup.memory.columns.filter(
      ({ block }) => !scratch.includes(block.variable) && !scratch.includes(block.name),
    );
    return this.shadowsAfter(adjoint, seeds, (after) =>
      this.expect(
        `${adjoint.name} does not leave the primal as it found it`,
        firstDifference(after, this.inputs, kept, 0),
      ),
    );
  }

  /** The primal's results, unless they are nothing to differentiate. */
  async results(): Promise<State | undefined> {
    const { primal } = this.setup.subject;
    const { columns } = this.setup.memory;
    const [first, second] = await this.inBothOrders(primal);
    const undefinedResult = first && firstUndefined(first.primal, this.inputs, columns);
    this.expect(`${primal.name} itself is undefined on these inputs; check their ranges and lengths`, undefinedResult);
    const race = first && second && firstDifference(second.primal, first.primal, columns, this.tolerances.differences);
    this.expect(
      `${primal.name} itself has a race, or needs a warp to run in lockstep; in the other thread order`,
      race,
    );
    return undefinedResult || race ? undefined : first?.primal;
  }
}
