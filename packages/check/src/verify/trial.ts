/**
 * One set of random inputs. All active columns form one vector, which the primal maps to itself, leaving alone what
 * it does not write. The tangent must then apply that map's Jacobian and the adjoint its transpose, which covers
 * seeds too: the gradient of an output's entry value is zero if it is assigned, and the seed if it is added to.
 */
import { lookup, misuse, type Func } from '@kerngrad/ir';
import { constantState, fillColumn, randomWeights } from '../data/fill';
import { namesFor, type Column, type State } from '../data/memory';
import { launch } from '../launch';
import type { Build } from '../run/build';
import { drawInputs, isDeclaredOutput, type Setup } from '../setup';
import { parseFill } from '../spec/expression';
import { RESULT } from '../subject';
import { elementName, firstDifference, firstUndefined, sameNumber } from './promises';
import { chooseReference, rootMeanSquare, slopesAlong, type Slopes } from './reference';
import { Tally } from './tally';
import { dot, groupByName, largest, mapState, merge, valueAt, type Product } from './vectors';

/** What the trials have found out about one parameter or field. */
export class Evidence {
  /** By the output's name, as outputs may differ in scale. */
  readonly tangent = new Map<string, Tally>();
  adjoint: Tally | undefined;
  dot: Tally | undefined;
  /** Output elements with a derivative other than 0, and other than the 1 of an element that is left alone. */
  informative = 0;
  unsettled = 0;
}

export interface Findings {
  readonly rows: Map<string, Evidence>;
  /** By kind, so that each is told once. */
  readonly problems: Map<string, string>;
  readonly notes: Set<string>;
}

export interface Tolerances {
  readonly differences: number;
  readonly dot: number;
}

/** Launches the companions on one set of inputs, and holds each launch to the promises. */
class Trial {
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
      const breach = firstDifference(after, results, this.setup.memory.columns, this.tolerances.dot);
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

/** Steps in proportion to the values, so that small positive ones stay positive. */
function directionFor(columns: readonly Column[], inputs: State, seed: string): State {
  return new Map(
    columns.map((column) => {
      const least = rootMeanSquare(inputs, column) / 4 || 1;
      const size = (i: number) =>
        Number.isFinite(valueAt(inputs, column, i)) ? Math.max(least, Math.abs(valueAt(inputs, column, i))) : 0;
      return [column, randomWeights(column, `${seed} direction`, false, size)];
    }),
  );
}

/** The gradient that the spec states for these columns, if it does. */
function statedGradient({ spec, args }: Setup, columns: readonly Column[]): State | undefined {
  const stated = new Map(Object.entries(spec.gradient ?? {}));
  const name = columns.flatMap(namesFor).find((each) => stated.has(each));
  if (name === undefined) return undefined;
  const fill = parseFill(lookup(stated, name), `the gradient of ${name}`);
  if (fill.items.length === 0 || fill.items.some((item) => item.high))
    misuse(`the gradient of ${name} must be exact numbers`);
  return new Map(
    columns.map((column) => [column, fillColumn(column, name, fill, { args, seed: '', periodic: false })]),
  );
}

function compareTangent(evidence: Evidence, slopes: Slopes, tangent: State, results: State): void {
  for (const [column, slope] of slopes.slope) {
    const tally = evidence.tangent.get(column.name) ?? new Tally();
    evidence.tangent.set(column.name, tally);
    const [scale, primalScale] = [lookup(slopes.scales, column), largest(lookup(results, column))];
    slope.forEach((expected, i) => {
      if (valueAt(slopes.unsettled, column, i)) return;
      const [actual, uncertainty] = [valueAt(tangent, column, i), valueAt(slopes.uncertainty, column, i)];
      tally.add({
        actual,
        expected,
        uncertainty,
        scale,
        primalScale,
        where: () => `the tangent of ${elementName(column, i)}`,
      });
    });
  }
}

function countElements(evidence: Evidence, slopes: Slopes, direction: State): void {
  for (const [column, slope] of slopes.slope) {
    slope.forEach((value, i) => {
      const margin = 100 * valueAt(slopes.uncertainty, column, i);
      if (valueAt(slopes.unsettled, column, i)) evidence.unsettled++;
      else if (Math.abs(value) > margin && !(Math.abs(value - (direction.get(column)?.[i] ?? 0)) <= margin))
        evidence.informative++;
    });
  }
}

export async function runTrial(
  build: Build,
  setup: Setup,
  tolerances: Tolerances,
  findings: Findings,
  seed: string,
): Promise<void> {
  const inputs = await drawInputs(setup, await build.main(), seed, false);
  const trial = new Trial(build, setup, tolerances, findings, inputs);
  const results = await trial.results();
  if (!results) return;

  const { active, spec } = setup;
  const changed = (column: Column) =>
    lookup(results, column).some((value, i) => !sameNumber(value, valueAt(inputs, column, i)));
  const outputs = active.filter((column) => isDeclaredOutput(setup, column) || changed(column));
  const readOnly = active.filter((column) => !outputs.includes(column));
  const zeros = constantState(active, 0, false);
  const weights = (columns: readonly Column[], key: string): State =>
    new Map(columns.map((column) => [column, randomWeights(column, `${seed} ${key}`, false)]));
  const seeds = merge(zeros, spec.gradient ? constantState(outputs, 1, false) : weights(outputs, 'seed'));
  // A result's tangent is only written, so it starts as noise.
  const blank = merge(
    zeros,
    weights(
      active.filter((column) => column.block.variable === RESULT),
      'noise',
    ),
  );
  const primalScale = dot(
    mapState(results, (value) => (Number.isFinite(value) ? value : 0)),
    seeds,
    outputs,
  ).norm;

  const gradients = await trial.adjoints(seeds);
  await checkAccumulation(trial, seeds, gradients, weights(readOnly, 'earlier'));
  const reference = await chooseReference(build, setup, {
    inputs,
    results,
    outputs,
    tolerance: tolerances.differences,
  });
  if (reference.caveat) findings.notes.add(reference.caveat);

  for (const [name, columns] of groupByName(active.filter((column) => column.block.variable !== RESULT))) {
    const evidence = findings.rows.get(name) ?? new Evidence();
    findings.rows.set(name, evidence);
    const direction = directionFor(columns, inputs, seed);
    const tangents = await trial.tangents(merge(blank, direction), results, readOnly);
    const stated = statedGradient(setup, columns);
    const slopes = stated ? undefined : await slopesAlong(reference, setup, direction);
    const isZero = slopes
      ? [...slopes.scales.values()].every((scale) => scale === 0)
      : [...(stated?.values() ?? [])].every((v) => largest(v) === 0);
    const compare = (tally: Tally, actual: Product, expected: Product, uncertainty: number, what: string) =>
      tally.add({
        actual: actual.sum,
        expected: expected.sum,
        uncertainty,
        scale: isZero ? 0 : Math.max(actual.norm, expected.norm),
        primalScale,
        where: () => what,
      });

    if (slopes) {
      countElements(evidence, slopes, direction);
      for (const tangent of tangents) compareTangent(evidence, slopes, tangent, results);
      const settled = (state: State) =>
        mapState(state, (value, i, column) => (slopes.unsettled.get(column)?.[i] ? 0 : value));
      const hasGaps = [...slopes.unsettled.values()].some((flags) => flags.includes(1));
      const [expected, uncertainty] = [
        dot(settled(slopes.slope), seeds, outputs),
        dot(settled(slopes.uncertainty), seeds, outputs),
      ];
      for (const gradient of hasGaps ? await trial.adjoints(settled(seeds)) : gradients) {
        const actual = dot(gradient, direction, columns);
        compare(
          (evidence.adjoint ??= new Tally()),
          actual,
          expected,
          uncertainty.norm,
          'the adjoint along a random direction',
        );
      }
    } else if (stated) {
      evidence.informative += Number(!isZero);
      for (const tangent of tangents) {
        const tally = evidence.tangent.get(name) ?? new Tally();
        evidence.tangent.set(name, tally);
        compare(tally, dot(tangent, seeds, outputs), dot(stated, direction, columns), 0, 'the sum of the tangents');
      }
      for (const gradient of gradients) compareGradient((evidence.adjoint ??= new Tally()), gradient, stated);
    }
    tangents.forEach((tangent, order) => {
      const gradient = gradients[order];
      if (!gradient) return;
      const [forward, reverse] = [dot(tangent, seeds, outputs), dot(gradient, direction, columns)];
      compare((evidence.dot ??= new Tally()), reverse, forward, 0, 'adjoint · direction, against tangent · seed,');
    });
  }
}

function compareGradient(tally: Tally, gradient: State, stated: State): void {
  for (const [column, values] of stated) {
    values.forEach((expected, i) => {
      const where = () => `the adjoint of ${elementName(column, i)}`;
      tally.add({
        actual: valueAt(gradient, column, i),
        expected,
        uncertainty: 0,
        scale: Math.abs(expected),
        primalScale: 1,
        where,
      });
    });
  }
}

/** Runs the adjoint again with something already in the adjoints of what is only read, which must be added to. */
async function checkAccumulation(
  trial: Trial,
  seeds: State,
  [gradient]: readonly State[],
  weights: State,
): Promise<void> {
  if (!gradient) return;
  // Powers of two near each gradient's size, which keep the sums exact enough in any precision.
  const sizes = new Map(
    [...weights.keys()].map((column) => [column, 2 ** Math.ceil(Math.log2(largest(lookup(gradient, column))))]),
  );
  const earlier = mapState(weights, (weight, _, column) => weight * Math.max(lookup(sizes, column), 1));
  const expected = merge(
    gradient,
    mapState(earlier, (value, i, column) => value + valueAt(gradient, column, i)),
  );
  for (const after of await trial.adjoints(merge(seeds, earlier))) {
    trial.expect(
      `${trial.setup.subject.adjoint?.name} does not just add to the adjoints of what is only read`,
      firstDifference(
        after,
        expected,
        trial.setup.active.filter((column) => column.block.variable !== RESULT),
        trial.tolerances.differences,
      ),
    );
  }
}
