import { at, lookup, type Func } from '@kerngrad/ir';
import { constantState, weightsFor } from './data/fill';
import type { Block, Column, State } from './data/memory';
import { kernelIndex, launch, type Launch, type Side } from './launch';
import type { Sweep } from './program/sweep';
import { PullbackCalls } from './pullback/calls';
import type { Build } from './run/build';
import { RunFailure, type Resources } from './run/program';
import { drawInputs, independentsOf, isDeclaredOutput, keepsSeeds, type Setup } from './setup';
import type { Precision } from './subject';
import type { Findings } from './verify/evidence';
import { firstUndefined } from './verify/promises';
import { dot, merge } from './verify/vectors';

/** A `pullback` is its backward, plus what its forward takes beyond the primal. A `cleared baseline` also zeroes its gradients. */
export const ROLES = [
  ...(['primal', 'batch', 'tangent', 'adjoint', 'baseline'] as const),
  ...(['forward', 'backward', 'pullback', 'cleared baseline'] as const),
];
export type Role = (typeof ROLES)[number];

export interface Timing extends Resources {
  readonly kernel: string;
  /** The median. */
  readonly milliseconds: number;
  readonly fastest: number;
  readonly slowest: number;
}

export interface BenchResult {
  readonly name: string;
  /** The relative error of each test that came before the timing. */
  readonly errors: Readonly<Record<string, number>>;
  /** The path that the pullback took, if there is one. */
  readonly path?: Findings['path'];
  /** If there are any, nothing was timed. */
  readonly problems: readonly string[];
  readonly timings: Partial<Record<Role, Timing>>;
  /** For a host function. */
  readonly sweep?: Sweep;
}

/** Wider than a check's: over millions of threads, some round to the other side of a threshold in one kernel only. */
const TOLERANCES: Record<Precision, number> = { double: 1e-9, float: 5e-3, __half: 5e-2, __nv_bfloat16: 2e-1 };

const WARM_UPS = 2;
const LAUNCHES = { least: 5, most: 25, budgetMilliseconds: 500 };

/** ‖a − b‖ / ‖b‖, for the column where it is largest. */
function relativeDistance(a: State, b: State, columns: readonly Column[]): number {
  const distances = columns.map((column) => {
    const left = lookup(a, column);
    const right = lookup(b, column);
    let apart = 0;
    let size = 0;
    for (let i = 0; i < left.length; i++) {
      const x = left[i] ?? NaN;
      const y = right[i] ?? NaN;
      apart += (x - y) * (x - y);
      size += y * y;
    }
    return apart === 0 ? 0 : Math.sqrt(apart / size);
  });
  return Math.max(0, ...distances);
}

/** Runs a pullback in the usual way, and gives its two launches to be timed. */
async function runPullback(calls: PullbackCalls, seeds: State) {
  const [manner] = calls.manners;
  const forward = await calls.forwardLaunch();
  const { primal: arrays, saved: bytes } = await calls.run({ ...forward, wanted: ({ writable }) => writable });
  const backward = await calls.backwardLaunch({ arrays, bytes }, seeds, manner);
  const outcome = await calls.run({ ...backward, wanted: (_, side) => side === 'shadow' });
  return { forward, backward, gradients: calls.gradientsIn(outcome, manner), path: await calls.path() };
}

function pullbackTiming({ primal, forward, backward }: BenchResult['timings']): BenchResult['timings'] {
  if (!primal || !forward || !backward) return {};
  const saving = Math.max(0, forward.milliseconds - primal.milliseconds);
  const { milliseconds, fastest, slowest } = backward;
  return {
    pullback: {
      ...backward,
      milliseconds: milliseconds + saving,
      fastest: fastest + saving,
      slowest: slowest + saving,
    },
  };
}

/** A benchmark whose results have been compared, and which can now be timed. */
export interface Verified extends Omit<BenchResult, 'timings'> {
  /** Times these roles, or all. */
  readonly time: (roles?: readonly Role[]) => Promise<BenchResult>;
}

/** Compares the kernels with one another at full size: the tangent with the primal, and each adjoint with the tangent. */
export async function verifyBench(build: Build, setup: Setup, name = setup.subject.primal.id): Promise<Verified> {
  const errors: Record<string, number> = {};
  const problems: string[] = [];
  const launches = new Map<Role, Launch>();
  let path: BenchResult['path'];
  const reporting = async (work: () => Promise<void>) =>
    work().catch((error: unknown) => {
      if (!(error instanceof RunFailure)) throw error;
      problems.push(error.message);
    });

  await reporting(async () => {
    const executable = await build.main();
    const { subject, active, spec } = setup;
    const seed = String(spec.seed ?? 1);
    const inputs = await drawInputs(setup, executable, seed, true);
    const outputs = active.filter((column) => isDeclaredOutput(setup, column));
    // Seeds that are kept stand where the gradient of the entry value would be.
    const withoutPullback = { ...setup, subject: { ...subject, pullback: undefined } };
    const ofAdjoint = independentsOf(setup).filter((column) => !keepsSeeds(withoutPullback, column));
    const seeds = merge(constantState(active, 0, true), weightsFor(outputs, `${seed} seed`, true));
    const calls = subject.pullback && new PullbackCalls(executable, setup, subject.pullback, inputs);
    const pulled = calls && (await runPullback(calls, seeds));
    const varied = pulled ? independentsOf(setup).filter((column) => pulled.gradients.has(column)) : ofAdjoint;
    const direction = merge(constantState(active, 0, true), weightsFor(varied, `${seed} direction`, true));

    const run = async (
      role: Role,
      func: Func | undefined,
      shadow: State | undefined,
      wanted: (block: Block, side: Side) => boolean,
    ) => {
      if (!func) return undefined;
      const outcome = await launch(executable, setup, { func, primal: inputs, shadow, wanted });
      launches.set(role, { func, primal: inputs, shadow });
      return outcome;
    };
    const isOutput = (block: Block) => outputs.some((column) => column.block === block);
    const results = await run('primal', subject.primal, undefined, isOutput);
    const undefinedResult = results && firstUndefined(results.primal, inputs, outputs);
    if (undefinedResult)
      throw new RunFailure('stop', `${subject.primal.name} is undefined on these inputs: ${undefinedResult}`);

    const batch = await run('batch', subject.batched, undefined, isOutput);
    if (batch && results) errors['batch against primal'] = relativeDistance(batch.primal, results.primal, outputs);
    const tangent = await run('tangent', subject.tangent, direction, isOutput);
    if (tangent && results)
      errors['tangent against primal'] = relativeDistance(tangent.primal, results.primal, outputs);
    const dotError = (tangents: State, gradients: State) => {
      const forward = dot(tangents, seeds, outputs);
      const reverse = dot(gradients, direction, varied);
      return Math.abs(forward.sum - reverse.sum) / (Math.max(forward.norm, reverse.norm) || 1);
    };
    const adjoint = await run('adjoint', subject.adjoint, seeds, (_, side) => side === 'shadow').catch(
      (error: unknown) => {
        // It may trap where a pullback does not, and the tangent is then left to compare that with.
        if (!(error instanceof RunFailure && pulled && tangent)) throw error;
      },
    );
    if (tangent && adjoint) errors['dot-product test'] = dotError(tangent.shadow, adjoint.shadow);
    const baseline = await run('baseline', subject.baseline, seeds, (_, side) => side === 'shadow');
    if (adjoint && baseline)
      errors['adjoint against baseline'] = relativeDistance(adjoint.shadow, baseline.shadow, ofAdjoint);

    if (pulled) {
      path = pulled.path;
      launches.set('forward', pulled.forward).set('backward', pulled.backward);
      if (results) errors['forward against primal'] = relativeDistance(pulled.backward.primal, results.primal, outputs);
      if (tangent) errors["pullback's dot-product test"] = dotError(tangent.shadow, pulled.gradients);
      if (adjoint) errors['pullback against adjoint'] = relativeDistance(pulled.gradients, adjoint.shadow, varied);
      const cleared = varied.filter((column) => !outputs.includes(column)).map(({ block }) => block);
      if (baseline) launches.set('cleared baseline', { ...lookup(launches, 'baseline'), cleared });
    }

    const tolerance = spec.tolerance ?? TOLERANCES[subject.precision];
    for (const [test, error] of Object.entries(errors)) {
      if (!(error <= tolerance)) problems.push(`${test}: the error is ${error.toExponential(1)}, above ${tolerance}`);
    }
  });

  const time = async (roles: readonly Role[] = ROLES): Promise<BenchResult> => {
    const timings: Partial<Record<Role, Timing>> = {};
    await reporting(async () => {
      for (const [role, request] of problems.length === 0 ? launches : [])
        if (roles.includes(role)) timings[role] = await timeLaunches(build, setup, request);
    });
    return { name, errors, path, problems, timings: { ...timings, ...pullbackTiming(timings) } };
  };
  return { name, errors, path, problems, time };
}

async function timeLaunches(build: Build, setup: Setup, request: Launch): Promise<Timing> {
  const executable = await build.main();
  const sample = async (repeats: number) =>
    (await launch(executable, setup, { ...request, repeats, wanted: () => false })).milliseconds;
  const estimate = at(await sample(WARM_UPS), -1);
  const count = Math.max(LAUNCHES.least, Math.min(LAUNCHES.most, Math.floor(LAUNCHES.budgetMilliseconds / estimate)));
  const times = (await sample(WARM_UPS + count)).slice(WARM_UPS).toSorted((a, b) => a - b);
  const resources = await executable.program.describe(kernelIndex(executable, request.func));
  return {
    kernel: request.func.name,
    milliseconds: at(times, count >> 1),
    fastest: at(times, 0),
    slowest: at(times, -1),
    ...resources,
  };
}
