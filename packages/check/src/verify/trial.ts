/**
 * One set of random inputs. All active columns form one vector, which the primal maps to itself, leaving alone what
 * it does not write. The tangent must then apply that map's Jacobian and the adjoint its transpose, which covers
 * seeds too: the gradient of an output's entry value is zero if it is assigned, and the seed if it is added to.
 */
import { lookup } from '@kerngrad/ir';
import { constantState, weightsFor } from '../data/fill';
import { type Column, type State } from '../data/memory';
import type { Build } from '../run/build';
import { drawInputs, independentsOf, isDeclaredOutput, keepsSeeds, type Setup } from '../setup';
import { compareProducts, compareStated, compareTangent, countElements, evidenceFor } from './evidence';
import type { Evidence, Findings, Tolerances } from './evidence';
import { Launches } from './launches';
import { drawMembers } from './packs';
import { firstDifference, sameNumber } from './promises';
import { chooseReference, slopesAlong, withoutGaps, type Reference } from './reference';
import { checkSecondOrder, SECOND_ORDER } from './second-order';
import { checkStatedTangent, STATED_DIRECTION, statedFor } from './stated';
import { dot, groupByName, largest, mapState, merge, rootMeanSquare, valueAt } from './vectors';

interface Seeded {
  readonly seeds: State;
  /** The adjoints for `seeds`, in each order of threads. */
  readonly gradients: readonly State[];
}

/** What the rows of one trial share. */
export interface Trial extends Seeded {
  readonly launches: Launches;
  readonly reference: Reference;
  readonly results: State;
  readonly poles: Seeded | undefined;
  /** The size of the seeded outputs. */
  readonly primalScale: number;
}

/** One parameter or field, with a random direction in it and the tangents along that, in each order of threads. */
interface Part {
  readonly evidence: Evidence;
  readonly columns: readonly Column[];
  readonly direction: State;
  readonly tangents: readonly State[];
}

/** Steps in proportion to the values, so that small positive ones stay positive. */
function directionFor(columns: readonly Column[], inputs: State, seed: string): State {
  const least = new Map(columns.map((column) => [column, rootMeanSquare(lookup(inputs, column)) / 4 || 1]));
  return weightsFor(columns, `${seed} direction`, false, (column, i) => {
    const size = Math.abs(valueAt(inputs, column, i));
    return Number.isFinite(size) ? Math.max(lookup(least, column), size) : 0;
  });
}

/** This and the next return whether the derivative is zero. */
async function holdToDifferences(trial: Trial, { evidence, columns, direction, tangents }: Part): Promise<boolean> {
  const { launches, reference, seeds, primalScale } = trial;
  const slopes = await slopesAlong(reference, direction);
  const isZero = [...slopes.scales.values()].every((scale) => scale === 0);
  countElements(evidence, slopes, direction);
  for (const tangent of tangents) compareTangent(evidence, tangent, slopes, trial.results);

  const gaps = [slopes.unsettled, slopes.sentinels];
  const settled = (state: State) => withoutGaps(state, slopes);
  const hasGaps = gaps.flatMap((state) => [...state.values()]).some((flags) => flags.includes(1));
  const expected = dot(settled(slopes.slope), seeds, reference.outputs);
  const uncertainty = dot(settled(slopes.uncertainty), seeds, reference.outputs).norm;
  for (const gradient of hasGaps && trial.gradients.length > 0
    ? await launches.adjoints(settled(seeds))
    : trial.gradients) {
    const products = [dot(gradient, direction, columns), expected] as const;
    compareProducts(evidence.adjoint, 'the adjoint along a random direction', products, {
      isZero,
      primalScale,
      uncertainty,
    });
  }
  return isZero;
}

function holdToStated(trial: Trial, { evidence, columns, direction, tangents }: Part, stated: State): boolean {
  const isZero = [...stated.values()].every((values) => largest(values) === 0);
  evidence.informative += Number(!isZero);
  const expected = dot(stated, direction, columns);
  for (const tangent of Number.isFinite(expected.sum) ? tangents : []) {
    const products = [dot(tangent, trial.seeds, trial.reference.outputs), expected] as const;
    compareProducts(evidence.tangentOf(''), 'the sum of the tangents', products, {
      isZero,
      primalScale: trial.primalScale,
    });
  }
  for (const gradient of trial.gradients) compareStated(evidence.adjoint, gradient, stated, 'adjoint');
  return isZero;
}

/** The dot test. A sum that is not finite is left out, as each launch is held to where it may be. */
function holdToEachOther(trial: Trial, part: Part, { seeds, gradients }: Seeded, isZero: boolean): void {
  part.tangents.forEach((tangent, order) => {
    const gradient = gradients[order];
    if (!gradient) return;
    const products = [
      dot(gradient, part.direction, part.columns),
      dot(tangent, seeds, trial.reference.outputs),
    ] as const;
    if (!products.every(({ sum }) => Number.isFinite(sum))) return;
    const sizes = { isZero, primalScale: trial.primalScale };
    compareProducts(part.evidence.dot, 'adjoint · direction, against tangent · seed,', products, sizes);
  });
}

async function checkRow(trial: Trial, part: Part): Promise<void> {
  const { setup } = trial.launches;
  // Seeds that are kept stand where the gradient of the entry value would be.
  const isKept = part.columns.some((column) => keepsSeeds(setup, column));
  const own = isKept ? { ...trial, gradients: [] } : trial;
  const stated = statedFor(setup, 'gradient', part.columns);
  const isZero = stated.size > 0 ? holdToStated(own, part, stated) : await holdToDifferences(own, part);
  holdToEachOther(own, part, own, isZero);
  if (!trial.poles || isKept) return;
  holdToEachOther(own, part, trial.poles, false);
  const reachesPoles = (gradient: State) =>
    part.columns.some((column) => lookup(gradient, column).some((value) => value !== 0));
  part.evidence.informative += Number(trial.poles.gradients.some(reachesPoles));
}

/** An infinite output has no differences, but some of its derivatives may be finite, as that of `log(0) - b * b` by `b`. */
async function seedPoles(launches: Launches, results: State, weights: State): Promise<Seeded | undefined> {
  const atPoles = mapState(weights, (weight, i, column) =>
    Math.abs(valueAt(results, column, i)) === Infinity ? weight : 0,
  );
  if ([...atPoles.values()].every((values) => largest(values) === 0)) return undefined;
  const seeds = merge(constantState(launches.setup.active, 0, false), atPoles);
  return { seeds, gradients: await launches.adjoints(seeds) };
}

/** Runs the adjoint again with something already in the adjoints of what is only read, which must be added to. */
async function checkAccumulation({ launches, seeds, gradients: [gradient] }: Trial, weights: State): Promise<void> {
  const { setup, tolerances } = launches;
  if (!gradient || setup.subject.pullback) return;
  // A power of two keeps the weights exact in any precision, and one above the gradient keeps the two from cancelling.
  const sizeOf = (column: Column) => 2 ** Math.max(0, 2 + Math.ceil(Math.log2(largest(lookup(gradient, column)))));
  const sizes = new Map([...weights.keys()].map((column) => [column, sizeOf(column)]));
  const earlier = mapState(weights, (weight, _, column) => weight * lookup(sizes, column));
  const expected = merge(
    gradient,
    mapState(earlier, (value, i, column) => value + valueAt(gradient, column, i)),
  );
  for (const after of await launches.adjoints(merge(seeds, earlier))) {
    launches.expect(
      `${setup.subject.adjoint?.name} does not just add to the adjoints of what is only read`,
      firstDifference(after, expected, independentsOf(setup), tolerances.differences),
    );
  }
}

/** Gives nothing if the primal's results are nothing to differentiate. */
export async function runTrial(
  build: Build,
  setup: Setup,
  tolerances: Tolerances,
  findings: Findings,
  seed: string,
): Promise<Trial | undefined> {
  const inputs = await drawInputs(setup, await build.main(), seed, false);
  const members = await drawMembers(setup, await build.main(), inputs, seed);
  const launches = new Launches(build, setup, tolerances, findings, members);
  const results = await launches.results();
  if (!results) return undefined;

  const { active, spec } = setup;
  const changed = (column: Column) =>
    lookup(results, column).some((value, i) => !sameNumber(value, valueAt(inputs, column, i)));
  const outputs = active.filter((column) => isDeclaredOutput(setup, column) || changed(column));
  const readOnly = active.filter((column) => !outputs.includes(column));
  const reference = await chooseReference(build, setup, {
    inputs,
    results,
    outputs,
    tolerance: tolerances.differences,
  });
  if (reference.caveat) findings.notes.add(reference.caveat);

  const zeros = constantState(active, 0, false);
  const weights = weightsFor(outputs, `${seed} seed`, false);
  const random = mapState(weights, (weight, i, column) => (Number.isFinite(valueAt(results, column, i)) ? weight : 0));
  const unstated = (spec.gradient ?? spec.hessian) ? constantState(outputs, 1, false) : random;
  const seeds = merge(zeros, unstated, statedFor(setup, 'seeds', active));
  const finite = mapState(results, (value) => (Number.isFinite(value) ? value : 0));
  const primalScale = dot(finite, seeds, outputs).norm;
  const gradients = await launches.adjoints(seeds);
  const trial = {
    launches,
    reference,
    results,
    seeds,
    gradients,
    poles: await seedPoles(launches, results, weights),
    primalScale,
  };
  await checkAccumulation(trial, weightsFor(readOnly, `${seed} earlier`, false));

  // A result's tangent is only written, so it starts as noise.
  const independents = independentsOf(setup);
  const blank = merge(weightsFor(active, `${seed} noise`, false), constantState(independents, 0, false));
  for (const [name, columns] of groupByName(independents)) {
    const direction = directionFor(columns, inputs, seed);
    const tangents = await launches.tangents(merge(blank, direction), readOnly);
    await checkRow(trial, { evidence: evidenceFor(findings, name), columns, direction, tangents });
  }

  if (spec.tangent) await checkStatedTangent(launches, evidenceFor(findings, STATED_DIRECTION));

  const [gradient] = trial.gradients;
  if (!setup.subject.second || !gradient) return trial;
  const stated = spec.hessian && statedFor(setup, 'hessian', independents);
  const direction = directionFor(independents, inputs, seed);
  const otherDirection = directionFor(independents, inputs, `${seed} other`);
  const evidence = evidenceFor(findings, SECOND_ORDER);
  await checkSecondOrder({ launches, reference, evidence, seeds, gradient, direction, otherDirection, stated }, seed);
  return trial;
}
