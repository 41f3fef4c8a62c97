/** Compares the companions with the primal's derivatives at a point, on the outputs that are differentiable there. */
import { at, lookup } from '@kerngrad/ir';
import { constantState, weightsFor } from '../data/fill';
import type { Column, State } from '../data/memory';
import { randomStream } from '../data/random';
import { launch } from '../launch';
import { PullbackCalls } from '../pullback/calls';
import type { Setup } from '../setup';
import type { Precision } from '../subject';
import type { Launches } from '../verify/launches';
import { bystanders } from '../verify/packs';
import { chooseReference, stepped, type Reference } from '../verify/reference';
import { dot, mapState, median, merge, valueAt } from '../verify/vectors';
import { Neighbourhood, STEPS } from './neighbourhood';
import type { Cell, Domain } from './points';

/** Special points are often ill conditioned, and a derivative that a guard or a tie spoils is off by its own size. */
const TOLERANCES: Record<Precision, number> = { double: 1e-3, float: 5e-2, __half: 0.1, __nv_bfloat16: 0.25 };

const UNCERTAINTY_MARGIN = 10;

/** A limiter of several arguments is flat along most directions, so it takes many to show its kink. */
const CONFIRMATIONS = 64;

export interface Mismatch {
  /** The tangent's output. The adjoint is compared for all outputs at once. */
  readonly output?: Cell;
  readonly actual: number;
  readonly expected: number;
}

/** The usual size of each output and of its derivative, at ordinary inputs. */
export interface Scales {
  readonly values: State;
  readonly slopes: State;
}

/** Moves only what the spec lets vary, by about 1 unless its range is narrower or the number is larger. */
export function directionAt({ lows, highs, varied }: Domain, inputs: State, seed: string): State {
  return weightsFor(varied, `${seed} probe`, false, (column, i) => {
    const width = valueAt(highs, column, i) - valueAt(lows, column, i);
    return Math.min(width || 0, Math.max(1, Math.abs(valueAt(inputs, column, i))));
  });
}

/**
 * Some kinks hide from dense random directions. The least of many numbers rises only if all of them do, and a mask such
 * as `w != 0` stays shut only while its own inputs stand still.
 */
function confirmingDirection(domain: Domain, inputs: State, round: number): State {
  const dense = directionAt(domain, inputs, `round ${round}`);
  if (round === 0) return mapState(dense, Math.abs);
  if (round % 2 === 0) return dense;
  const random = randomStream('sparse', round);
  const chosen = at(domain.varied, (round >> 2) % domain.varied.length);
  const moves = (column: Column) => (round % 4 === 1 ? column === chosen : random() < 0.5);
  return mapState(dense, (size, _, column) => (moves(column) ? size : 0));
}

export async function scalesOf(reference: Reference, direction: State): Promise<Scales> {
  const { centre, inputs, evaluate } = reference;
  const moved = await evaluate(stepped(inputs, direction, STEPS.fine));
  const usual = (state: State): State =>
    new Map([...state].map(([column, values]) => [column, Float64Array.from(values).fill(median(values))]));
  const slopes = mapState(centre, (value, i, column) => (valueAt(moved, column, i) - value) / STEPS.fine);
  return { values: usual(centre), slopes: usual(slopes) };
}

export class Examiner {
  constructor(
    readonly launches: Launches,
    /** That of `launches`, with less patience. */
    readonly setup: Setup,
    readonly domain: Domain,
    readonly scales: Scales,
    readonly mayPromote: boolean,
  ) {}

  get #tolerance(): number {
    return Math.max(TOLERANCES[this.setup.subject.precision], this.launches.tolerances.differences);
  }

  async #derivative(role: 'tangent' | 'adjoint', inputs: State, given: State): Promise<State | undefined> {
    const { setup, launches } = this;
    const func = setup.subject[role];
    const shadow = merge(constantState(setup.active, 0, false), given);
    if (role === 'adjoint' && setup.subject.pullback) {
      const calls = new PullbackCalls(await launches.build.main(), setup, setup.subject.pullback, inputs);
      return calls.gradients(await calls.forward(), shadow);
    }
    const stateOf = bystanders(setup, launches.members.with(0, inputs));
    return func && (await launch(await launches.build.main(), setup, { func, primal: inputs, shadow, stateOf })).shadow;
  }

  /** How far each output's derivative may be from its measured slope, or 0 where there is no slope to speak of. */
  #allowances({ uncertainty }: Neighbourhood, slopes: State): State {
    const { values, slopes: usual } = this.scales;
    return mapState(slopes, (slope, i, column) => {
      const rounding = this.launches.tolerances.differences * valueAt(values, column, i);
      const scale = Math.max(Math.abs(slope), valueAt(usual, column, i), rounding) || 1;
      const doubt = UNCERTAINTY_MARGIN * valueAt(uncertainty, column, i);
      return Number.isFinite(doubt) && doubt <= scale / 2 ? doubt + this.#tolerance * scale : 0;
    });
  }

  async #adjointMismatch(
    inputs: State,
    direction: State,
    slopes: State,
    allowances: State,
  ): Promise<Mismatch | undefined> {
    const outputs = [...slopes.keys()];
    const seeds = weightsFor(outputs, 'probe seed', false, (column, i) => Math.sign(valueAt(allowances, column, i)));
    const isSeeded = [...seeds.values()].some((values) => values.some((seed) => seed !== 0));
    const gradient = isSeeded && (await this.#derivative('adjoint', inputs, seeds));
    if (!gradient) return undefined;
    const actual = dot(gradient, direction, this.domain.varied).sum;
    const expected = dot(slopes, seeds, outputs).sum;
    // Where the primal is undefined, its gradient is of no use to anyone.
    if (!Number.isFinite(actual) && [...slopes.values()].some((values) => values.some(Number.isNaN))) return undefined;
    return Math.abs(actual - expected) <= 2 * dot(allowances, seeds, outputs).norm ? undefined : { actual, expected };
  }

  /**
   * A derivative along `direction` that differs from the primal's slope. Unless the search is `thorough`, the
   * point may yet be a kink. A launch that fails throws.
   */
  async mismatchAt(inputs: State, direction: State, thorough: boolean): Promise<Mismatch | undefined> {
    const { setup, launches, domain } = this;
    const { build, tolerances } = launches;
    const { primal: results } = await launch(await build.main(), setup, { func: setup.subject.primal, primal: inputs });
    const outputs = [...this.scales.values.keys()];
    const reference = await chooseReference(build, setup, {
      inputs,
      results,
      outputs,
      tolerance: tolerances.differences,
      mayPromote: this.mayPromote,
    });
    const around = new Neighbourhood(reference, this.scales.values);
    const slopes = await around.slopesAlong(direction);
    const tangent = await this.#derivative('tangent', inputs, direction);
    const compare = async () => {
      const allowances = this.#allowances(around, slopes);
      const found = tangent && tangentMismatch(tangent, slopes, allowances);
      return found ?? this.#adjointMismatch(inputs, direction, slopes, allowances);
    };

    if (!(await compare())) return undefined;
    await around.compareSteps(direction, slopes);
    let mismatch = await compare();
    for (let round = 0; mismatch && round < (thorough ? CONFIRMATIONS : 2); round++) {
      await around.compareSum(direction, slopes, confirmingDirection(domain, inputs, round));
      mismatch = await compare();
    }
    return mismatch;
  }
}

function tangentMismatch(tangent: State, slopes: State, allowances: State): Mismatch | undefined {
  const isWrong = (column: Column) => (allowed: number, i: number) =>
    allowed > 0 && !(Math.abs(valueAt(tangent, column, i) - valueAt(slopes, column, i)) <= allowed);
  for (const column of slopes.keys()) {
    const index = lookup(allowances, column).findIndex(isWrong(column));
    if (index < 0) continue;
    return {
      output: { column, index },
      actual: valueAt(tangent, column, index),
      expected: valueAt(slopes, column, index),
    };
  }
  return undefined;
}
