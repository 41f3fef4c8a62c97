/** The tangent of the adjoint, against differences of the adjoint or second differences of the primal. */
import { at, lookup, type Func } from '@kerngrad/ir';
import { constantState, weightsFor } from '../data/fill';
import type { State } from '../data/memory';
import { launch } from '../launch';
import { independentsOf, keepsSeeds } from '../setup';
import { curvaturesAlong } from './curvature';
import { compareProducts, compareStated, compareTangent, countElements, type Evidence } from './evidence';
import type { Launches } from './launches';
import { bystanders } from './packs';
import { firstDifference, firstUndefined } from './promises';
import { ladderIn, slopesOf, stepped, unlessHung, withoutGaps, type Reference } from './reference';
import { dot, mapState, merge, valueAt } from './vectors';

export const SECOND_ORDER = 'second order';

export interface SecondOrderTrial {
  readonly launches: Launches;
  readonly reference: Reference;
  readonly evidence: Evidence;
  readonly seeds: State;
  /** The adjoints for `seeds`. */
  readonly gradient: State;
  /** Two directions, each in every input at once. */
  readonly direction: State;
  readonly otherDirection: State;
  /** The row sums of the Hessian, where the spec states them. They replace the differences. */
  readonly stated: State | undefined;
}

/**
 * `x_b_d` is a Hessian times `x_d`, plus the adjoint for the seeds `y_b_d`. A Hessian is symmetric, which gives a test
 * that needs no differences.
 */
async function checkSymmetry(trial: SecondOrderTrial, second: Func, change: State, products: readonly State[]) {
  const { launches, evidence, seeds, gradient, direction, otherDirection } = trial;
  const { setup } = launches;
  const zeros = constantState(setup.active, 0, false);
  const columns = independentsOf(setup).filter((column) => !keepsSeeds(setup, column));
  const others = await launches.outcomesOf(second, seeds, { tangent: merge(zeros, otherDirection), second: zeros });
  const adjoints = await launches.adjoints(change);
  products.forEach((product, order) => {
    const moved = at(adjoints, order);
    const swapped = at(others, order).after({ kind: 'second' });
    const parts = [dot(moved, otherDirection, columns), dot(swapped, direction, columns)] as const;
    const expected = { sum: parts[0].sum + parts[1].sum, norm: Math.hypot(parts[0].norm, parts[1].norm) };
    compareProducts(evidence.dot, 'v · H w, against w · H v,', [dot(product, otherDirection, columns), expected], {
      isZero: expected.norm === 0,
      primalScale: dot(gradient, direction, columns).norm,
    });
  });
}

/** With symmetry, `v · H v` along a random direction settles all of the Hessian. */
async function holdToCurvatures(trial: SecondOrderTrial, second: Func): Promise<void> {
  const { launches, reference, evidence } = trial;
  const { setup } = launches;
  const zeros = constantState(setup.active, 0, false);
  const direction = mapState(merge(zeros, trial.direction), (value, _, column) =>
    keepsSeeds(setup, column) ? 0 : value,
  );
  const curvatures = await curvaturesAlong(reference, direction);
  countElements(evidence, curvatures, zeros);
  const seeds = withoutGaps(trial.seeds, curvatures);
  const expected = dot(curvatures.slope, seeds, reference.outputs);
  const sizes = {
    isZero: [...curvatures.scales.values()].every((scale) => scale === 0),
    primalScale: dot(trial.gradient, direction, setup.active).norm,
    uncertainty: dot(curvatures.uncertainty, seeds, reference.outputs).norm,
  };
  for (const outcome of await launches.outcomesOf(second, seeds, { tangent: direction, second: zeros })) {
    const actual = dot(outcome.after({ kind: 'second' }), direction, setup.active);
    compareProducts(evidence.tangentOf(''), 'v · H v', [actual, expected], sizes);
  }
}

export async function checkSecondOrder(trial: SecondOrderTrial, seed: string): Promise<void> {
  const { launches, evidence, seeds, gradient, stated } = trial;
  const { setup } = launches;
  const { second, adjoint, tangent } = setup.subject;
  if (!second || !adjoint) return;
  const outputs = independentsOf(setup);
  const zeros = constantState(setup.active, 0, false);
  const direction = merge(zeros, stated ? mapState(stated, () => 1) : trial.direction);
  const change = stated ? zeros : weightsFor(setup.active, `${seed} second`, false);

  // With `--with-primal` it also leaves what the tangent would.
  const forward = second.companion?.withPrimal ? tangent && at(await launches.tangents(direction, []), 0) : direction;
  const promised = outputs.filter((column) => launches.promisedBy(adjoint).includes(column));
  const kept = outputs.filter((column) => keepsSeeds(setup, column));
  const outcomes = await launches.outcomesOf(second, seeds, { tangent: direction, second: change });
  const products = outcomes.map((outcome) => {
    const product = outcome.after({ kind: 'second' });
    launches.expectOfAdjoint(second, outcome, seeds);
    launches.expect(`${second.name} does not keep its seeds`, firstDifference(product, change, kept, 0));
    launches.expect(`${second.name} gives an undefined derivative`, firstUndefined(product, change, outputs));
    launches.expect(
      `${second.name} does not compute what ${adjoint.name} does`,
      firstDifference(outcome.shadow, gradient, outputs, launches.tolerances.differences),
    );
    launches.expect(
      `${second.name} does not leave the tangents as it should`,
      forward && firstDifference(outcome.after({ kind: 'tangent' }), forward, promised, launches.rounding),
    );
    return product;
  });

  if (stated) {
    evidence.informative++;
    for (const product of products) compareStated(evidence.adjoint, product, stated, 'second derivative');
    return;
  }
  await checkSymmetry(trial, second, change, products);
  // Steps that are large enough for an adjoint in float cross its jumps, and none of them stops at `stop_gradient`.
  if (trial.reference.isPromoted && !setup.spec.gradient) return holdToCurvatures(trial, second);
  await holdToAdjoint(trial, direction, change, products);
}

async function holdToAdjoint(trial: SecondOrderTrial, direction: State, change: State, products: readonly State[]) {
  const { launches, evidence, seeds, gradient } = trial;
  const { setup, inputs, members } = launches;
  const { adjoint, precision } = setup.subject;
  if (!adjoint) return;
  const outputs = independentsOf(setup);
  const executable = await launches.build.main();
  const centre = new Map(outputs.map((column) => [column, lookup(gradient, column)]));
  const reference = { ladder: ladderIn(precision), outputs, centre, diverged: mapState(centre, () => 0) };
  const gradientAt = async (step: number) => {
    const primal = stepped(inputs, direction, step);
    const stateOf = bystanders(setup, members.with(0, primal));
    const request = { func: adjoint, primal, shadow: stepped(seeds, change, step), stateOf };
    return (await launch(executable, setup, request)).shadow;
  };
  // Near an optimum a gradient is far smaller than its terms, whose size shows in how fast it changes.
  const { first } = reference.ladder;
  const nearby = await gradientAt(first).catch(unlessHung);
  const magnitudes = mapState(centre, (value, i, column) => {
    const rate = nearby && Math.abs(valueAt(nearby, column, i) - value) / first;
    return Math.max(Math.abs(value), rate && Number.isFinite(rate) ? rate : 0);
  });
  const slopes = await slopesOf(reference, gradientAt, magnitudes);
  countElements(evidence, slopes, change);
  for (const product of products) compareTangent(evidence, product, slopes, gradient, 'tangent of the adjoint');
}
