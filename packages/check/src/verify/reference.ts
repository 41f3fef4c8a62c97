/** The derivative that companions are held to: differences of the primal, in double wherever that can be had. */
import { lookup } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import type { Build } from '../run/build';
import { RunFailure } from '../run/program';
import type { Setup } from '../setup';
import type { Precision, Subject } from '../subject';
import { differences, roundingNoise, type Ladder } from './differences';
import { evaluatorOf, frozenEvaluatorOf, type Evaluator } from './evaluator';
import { fittedDifferences } from './fit';
import { concatenate, largest, mapState, merge, rootMeanSquare, split, valueAt } from './vectors';

const EPSILONS: Record<Precision, number> = {
  double: 2 ** -52,
  float: 2 ** -23,
  __half: 2 ** -10,
  __nv_bfloat16: 2 ** -7,
};

export const ladderIn = (precision: Precision): Ladder =>
  precision === 'double'
    ? { epsilon: EPSILONS[precision], first: 2 ** -5, last: 2 ** -32 }
    : { epsilon: EPSILONS[precision], first: 2 ** -3, last: 2 ** -14, isFitted: precision !== 'float' };

/** The most of a result that may be left out of a comparison before the comparison means nothing. */
export const MAX_SHARE_LEFT_OUT = 0.1;

const LARGEST_FLOATS = 3.4e38;

export interface Reference {
  readonly evaluate: Evaluator;
  /** Whether that runs the copy of the source in double. */
  readonly isPromoted: boolean;
  readonly ladder: Ladder;
  readonly inputs: State;
  /** The active columns that the primal writes, and their values as this executable computes them. */
  readonly outputs: readonly Column[];
  readonly centre: State;
  /** 1 where rounding sent the real primal another way than this one, as across a threshold. */
  readonly diverged: State;
  /** Why the differences are not in double, or do not stop where gradients do. */
  readonly caveat?: string;
}

export const needsPromotion = ({ precision, stopsGradients }: Subject): boolean =>
  precision !== 'double' || stopsGradients === true;

export async function chooseReference(
  build: Build,
  setup: Setup,
  run: {
    readonly inputs: State;
    readonly results: State;
    readonly outputs: readonly Column[];
    readonly tolerance: number;
    /** False where the source in double has been found wanting. At a special point it could agree by chance. */
    readonly mayPromote?: boolean;
  },
): Promise<Reference> {
  const { precision, stopsGradients } = setup.subject;
  const { inputs, results, outputs } = run;
  const ofOutputs = (state: State): State => new Map(outputs.map((column) => [column, lookup(state, column)]));
  const own: Reference = {
    evaluate: evaluatorOf(await build.main(), setup, outputs),
    isPromoted: false,
    ladder: ladderIn(precision),
    inputs,
    outputs,
    centre: ofOutputs(results),
    diverged: mapState(ofOutputs(results), () => 0),
  };
  if (!needsPromotion(setup.subject) || run.mayPromote === false) return own;

  const lack = stopsGradients ? 'see through stop_gradient' : `are only in ${precision}`;
  const fallBack = (why: string) => ({ ...own, caveat: `the differences ${lack}, as the source in double ${why}` });
  const executable = await build.promoted();
  if (executable instanceof RunFailure) return fallBack(`does not build: ${executable.message.split('\n')[0]}`);
  const evaluate = stopsGradients
    ? await frozenEvaluatorOf(executable, setup, outputs, inputs).catch(unlessHung)
    : evaluatorOf(executable, setup, outputs);
  if (!evaluate) return fallBack('cannot record its values; try smaller sizes');
  const outcome = await evaluate(inputs).catch(unlessHung);
  if (!outcome) return fallBack('does not run');

  const centre = mapState(ofOutputs(results), (real, i, column) =>
    Number.isFinite(real) ? valueAt(outcome, column, i) : real,
  );
  const sizes = new Map(outputs.map((column) => [column, largest(lookup(results, column))]));
  const diverged = mapState(centre, (value, i, column) => {
    const real = valueAt(results, column, i);
    if (!Number.isFinite(real)) return 0;
    // `numeric_limits<float>::max()` becomes that of double.
    if (Math.abs(real) > LARGEST_FLOATS && value / real >= 1) return 0;
    return Number(value !== real && !(Math.abs(value - real) <= run.tolerance * lookup(sizes, column)));
  });
  const written = mapState(centre, (_, i, column) =>
    Number(valueAt(results, column, i) !== valueAt(inputs, column, i)),
  );
  const count = (flags: State) => concatenate(flags, outputs).reduce((sum, flag) => sum + flag, 0);
  if (count(diverged) > MAX_SHARE_LEFT_OUT * count(written)) return fallBack('gives other results');
  // A kink nearer than the real primal's rounding could lie on either side of it, so the steps stop short of that.
  const ladder = precision === 'double' ? own.ladder : { epsilon: EPSILONS.double, first: 2 ** -5, last: 2 ** -22 };
  return { evaluate, isPromoted: true, ladder, inputs, outputs, centre, diverged };
}

/** A step may well leave the function's domain, so only a hang ends the check. */
export function unlessHung(error: unknown): undefined {
  if (error instanceof RunFailure && error.kind !== 'hang') return undefined;
  throw error;
}

/** The outputs' derivatives along one direction. Elements that the differences could not settle are marked. */
export interface Slopes {
  readonly slope: State;
  readonly uncertainty: State;
  readonly unsettled: State;
  /** 1 for what would drown any sum that it is in: an infinity, or a huge constant such as a mask's `-1e30`. */
  readonly sentinels: State;
  /** For each output, the largest derivative that can be told from zero. */
  readonly scales: ReadonlyMap<Column, number>;
  /** How many times its uncertainty a derivative must be, to be told from zero. */
  readonly clearance: number;
}

/**
 * By the order of the differences. An uncertainty above this share of the derivatives is a kink or a jump, unless
 * rounding explains it.
 */
const SETTLED = { 1: 1e-6, 2: 1e-4 };

/** How many times larger than the elements that move a constant must be to count as a sentinel. */
const SENTINEL_RATIO = 1e5;

/** The state a signed step away. */
export const stepped = (start: State, direction: State, step: number): State =>
  merge(
    start,
    mapState(direction, (change, i, column) => valueAt(start, column, i) + step * change),
  );

export const slopesAlong = (reference: Reference, direction: State): Promise<Slopes> =>
  slopesOf(reference, (step) => reference.evaluate(stepped(reference.inputs, direction, step)));

/** The state with zeros for the outputs that a sum of derivatives cannot include. */
export const withoutGaps = (state: State, { unsettled, sentinels }: Slopes): State =>
  mapState(state, (value, i, column) => (unsettled.get(column)?.[i] || sentinels.get(column)?.[i] ? 0 : value));

/** `moved` has the outputs a step away to either side. */
function findSentinels(centre: State, moved: readonly State[]): State {
  const stays = (value: number, i: number, column: Column) =>
    moved.every((state) => valueAt(state, column, i) === value);
  const limits = new Map(
    [...centre].map(([column, values]) => [
      column,
      SENTINEL_RATIO * (rootMeanSquare(values.filter((value, i) => !stays(value, i, column))) || SENTINEL_RATIO),
    ]),
  );
  return mapState(centre, (value, i, column) =>
    Number(!Number.isFinite(value) || (stays(value, i, column) && Math.abs(value) > lookup(limits, column))),
  );
}

/** The derivatives of whatever `run` gives a signed step from the centre. It rounds as numbers of `magnitudes` do. */
export async function slopesOf(
  reference: Pick<Reference, 'ladder' | 'outputs' | 'centre' | 'diverged'>,
  run: (step: number) => Promise<State>,
  magnitudes = reference.centre,
): Promise<Slopes> {
  const { ladder, outputs, centre } = reference;
  const firstSteps = new Map<number, State | undefined>();
  for (const step of [ladder.first, -ladder.first]) firstSteps.set(step, await run(step).catch(unlessHung));
  const evaluate = async (step: number) => {
    const state = firstSteps.has(step) ? firstSteps.get(step) : await run(step).catch(unlessHung);
    return state && concatenate(state, outputs);
  };
  const sentinels = findSentinels(
    centre,
    [...firstSteps.values()].filter((state) => state !== undefined),
  );
  const ordinary = (column: Column) => lookup(magnitudes, column).filter((_, i) => !valueAt(sentinels, column, i));
  const typical = new Map(outputs.map((column) => [column, rootMeanSquare(ordinary(column))]));
  const sizes = mapState(magnitudes, (value, _, column) => Math.max(Math.abs(value), lookup(typical, column)));
  const found = await (ladder.isFitted ? fittedDifferences : differences)(
    evaluate,
    concatenate(centre, outputs),
    concatenate(sizes, outputs),
    ladder,
  );
  const slope = split(found.slope, outputs);
  const uncertainty = split(found.uncertainty, outputs);

  const clearance = ladder.isFitted ? 10 : 100;
  const clear = mapState(slope, (value, i, column) =>
    Math.abs(value) > clearance * valueAt(uncertainty, column, i) ? value : 0,
  );
  const scales = new Map(outputs.map((column) => [column, largest(lookup(clear, column))]));
  const unsettled = mapState(uncertainty, (bound, i, column) => {
    const size = valueAt(sizes, column, i);
    const limit = Math.max(
      SETTLED[ladder.order ?? 1] * (lookup(scales, column) || size),
      (ladder.isFitted ? 2 : 1000) * roundingNoise(ladder, size, ladder.first),
    );
    return Number(!(Number.isFinite(bound) && bound <= limit) || valueAt(reference.diverged, column, i) === 1);
  });
  return { slope, uncertainty, unsettled, sentinels, scales, clearance };
}
