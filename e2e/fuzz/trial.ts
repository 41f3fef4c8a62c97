import { differentiate, type Backend, type Manifest } from '@kerngrad/cli';
import { CompileError, at, lookup } from '@kerngrad/ir';
import type { Plugin } from '@kerngrad/pipeline';
import { departures, faultsIn, otherBits } from './compare';
import type { Device, Executor, Launch, Result, Unit } from './executor';
import { expectationOf, type Expectation } from './expectation';
import { programFor } from './generate/arbitrary';
import { writeKernel, type Kernel } from './generate/kernel';
import { isNarrow } from './generate/parameters';
import { inputsFor, type Inputs } from './inputs';
import { caller, companionLaunch, companionName, derivativesOf, entryOf, inNamespace, oracleUnit } from './launches';
import type { Derivative } from './launches';
import { firstLinesOf, unlessItHangs } from './patience';
import { pullbackLaunch, suitedToPullback, tookRaisedPath } from './pullbacks';
import { hasPullback, optionsOf, variantFor, type Variant } from './variant';

export interface Trial {
  readonly kernel: Kernel;
  readonly variant: Variant;
}

export const trialOf = (kernel: Kernel, variant: Variant): Trial => ({
  kernel: hasPullback(variant) ? suitedToPullback(kernel) : kernel,
  variant,
});

export const trialFor = (number: number, variant = variantFor(number)): Trial =>
  trialOf(writeKernel(programFor(number)), variant);

/** A refusal, at compile time or by a documented trap, such as a full tape's, is within the rules. The others are faults. */
export type Symptom = 'refused' | 'traps' | 'internal error' | 'does not compile' | 'crashes' | 'wrong' | 'bad program';

export const isFault = (symptom: Symptom): boolean => symptom !== 'refused' && symptom !== 'traps';

export interface Finding {
  readonly symptom: Symptom;
  readonly detail: string;
}

export interface Verdict {
  /** How many launches were compared with the oracle. */
  readonly compared: number;
  /** Why the oracle's run was no fair test. */
  readonly skipped?: string | undefined;
  /** What the program has, and what the compiler chose for its loops, its memory and its sums. */
  readonly features: readonly string[];
  readonly finding?: Finding | undefined;
}

export interface Setting {
  readonly executor: Executor;
  readonly device: Device;
  readonly plugins?: readonly Plugin[];
  readonly target?: Backend | undefined;
}

export interface Differentiated extends Unit {
  readonly trial: Trial;
  /** What the compiler wrote. */
  readonly output: { readonly code: string; readonly manifest: Manifest };
  readonly launches: readonly (Launch & { readonly derivative: Derivative })[];
  readonly inputs: Inputs;
  readonly scratch: readonly string[];
  readonly choices: readonly string[];
  /** The pullback's raised path is said to sum atomically. */
  readonly isUnordered: boolean;
}

function kindsIn({ hasRoundInputs, hasSparseShadows, reals, aliasing, features }: Kernel): string[] {
  const kinds = {
    'zeros in the inputs': hasRoundInputs,
    'zeros in the seeds and tangents': hasSparseShadows,
    '16 bits': reals.some(isNarrow),
    'one array as input and output, elementwise': aliasing?.isElementwise === true,
    'one array as input and output, otherwise': aliasing?.isElementwise === false,
  };
  return [...features, ...Object.entries(kinds).flatMap(([kind, holds]) => (holds ? kind : []))];
}

const featuresOf = ({ kernel, variant }: Trial) => [
  'all',
  ...kindsIn(kernel).map((kind) => `kind: ${kind}`),
  `real: ${kernel.real}`,
  ...derivativesOf(variant).map((derivative) => `run: ${derivative}`),
  ...(['withPrimal', 'keepSeeds', 'width'] as const).flatMap((option) => (variant[option] ? `option: ${option}` : [])),
];

function derive(name: string, trial: Trial, { device, plugins, target }: Setting): Differentiated | Finding {
  const { kernel, variant } = trial;
  const text = inNamespace(name, kernel);
  const options = {
    ...optionsOf(variant),
    kernels: [entryOf(name, kernel)],
    wrt: kernel.wrt,
    of: kernel.of,
    plugins,
    target,
  };
  try {
    const { code, manifest, module } = unlessItHangs(() =>
      differentiate({ path: `${name}.${kernel.isHip ? 'hip' : 'cu'}`, text }, options),
    );
    const companions = module.functions.flatMap(({ companion }) => companion ?? []);
    const decisions = companions.flatMap((companion) => companion.decisions ?? []);
    const derivatives = derivativesOf(variant);
    const inputs = inputsFor(kernel, variant);
    const orders = device === 'cpu' ? (['ascending', 'descending'] as const) : (['ascending'] as const);
    return {
      trial,
      output: { code, manifest },
      code: text + code + derivatives.map((each) => caller(name, kernel, companionName(each, variant))).join(''),
      launches: derivatives.flatMap((derivative) => {
        const launch =
          derivative === 'pullback'
            ? pullbackLaunch(name, trial, inputs)
            : companionLaunch(name, trial, inputs, derivative);
        return orders.map((order) => ({ ...launch, derivative, order }));
      }),
      inputs,
      isUnordered: module.functions.some(({ exported }) => exported?.role === 'backward' && exported.isUnordered),
      scratch: companions
        .flatMap((companion) => (companion.public ? (companion.scratch ?? []) : []))
        .map((array) => array.replace(/.*::/, '')),
      choices: [...new Set(decisions.map(({ subject, choice }) => `${subject}: ${choice.replace(/^\d+ /, '')}`))],
    };
  } catch (error) {
    const isRefusal = error instanceof CompileError && error.failure === 'unsupported';
    return isRefusal
      ? { symptom: 'refused', detail: error.message }
      : { symptom: 'internal error', detail: firstLinesOf(error) };
  }
}

/**
 * `--keep-seeds` is meant to refuse most random programs, which then go without it. So does a device function whose
 * calls store to the same elements, since each call counts its seeds, and a kernel whose seeds and gradient are one array.
 */
function attempt(name: string, trial: Trial, setting: Setting): [Trial, Differentiated | Finding] {
  const { kernel, variant } = trial;
  const withoutKeeping = () => attempt(name, { kernel, variant: { ...variant, keepSeeds: undefined } }, setting);
  const callsOverlap = kernel.isDeviceFunction && kernel.of.includes('common');
  if (variant.keepSeeds && (callsOverlap || kernel.aliasing)) return withoutKeeping();
  const derived = derive(name, trial, setting);
  const isRefused = 'symptom' in derived && derived.symptom === 'refused';
  return variant.keepSeeds && isRefused ? withoutKeeping() : [trial, derived];
}

/** What the compiler alone makes of a program, with nothing built. */
export function compilerFinding(trial: Trial, setting: Setting): Finding | undefined {
  const [, derived] = attempt('program', trial, setting);
  return 'symptom' in derived ? derived : undefined;
}

/** A pullback takes its tapes from the workspace. */
const isDocumentedTrap = (message: string, derivative: Derivative) =>
  (derivative === 'pullback' ? /drifted/ : /--tape|drifted|cannot keep its seeds|distinct in WGSL|buffers, and/).test(
    message,
  );

/** A trap that names the two parameters which are one array, where that is allowed. */
function isAliasingTrap({ aliasing }: Kernel, result: Result): boolean {
  const words = 'failure' in result && result.failure === 'crashes' ? result.detail.split(/\W+/) : [];
  return aliasing?.isElementwise === false && words.includes('source') && words.includes(aliasing.output);
}

/** The path that a pullback took, alone and beside each of an operator's traits. */
function pathsOf({ kernel }: Trial, record: Float64Array): string[] {
  const path = tookRaisedPath(record) ? 'raised' : 'per-thread';
  return [`path: ${path}`, ...(kernel.traits ?? []).map((trait) => `path of ${trait}: ${path}`)];
}

function judge(trial: Trial, unit: Differentiated, results: readonly Result[], expected: Expectation): Verdict {
  const { inputs, scratch, launches, choices } = unit;
  const skipped = expected.unfairness;
  const trapped = new Set(
    launches.filter((_, i) => isAliasingTrap(trial.kernel, at(results, i))).map(({ derivative }) => derivative),
  );
  const recordOf = (wanted: Derivative) =>
    results.find(
      (result, i): result is Float64Array => at(launches, i).derivative === wanted && !('failure' in result),
    );
  const adjoint = recordOf('adjoint');
  const pullback = recordOf('pullback');
  const isRaised = pullback && tookRaisedPath(pullback);
  const findings = results.flatMap((result, i): Finding[] => {
    const { derivative } = at(launches, i);
    if ('failure' in result) {
      // One block tests the arguments, so in the other order the rest may race before it traps.
      if (result.detail.startsWith('race') && trapped.has(derivative)) return [];
      const traps = isAliasingTrap(trial.kernel, result) || isDocumentedTrap(result.detail, derivative);
      return [{ symptom: traps ? 'traps' : result.failure, detail: result.detail }];
    }
    if (skipped) return [];
    const standard = { trial, inputs, expected, scratch };
    const faults = faultsIn(standard, derivative, result);
    if (derivative === 'pullback' && adjoint) faults.push(...departures(standard, result, adjoint));
    if (derivative === 'pullback' && isRaised && trial.kernel.neverScatters && !unit.isUnordered)
      faults.push(...otherBits(result, pullback));
    return faults.length > 0 ? [{ symptom: 'wrong', detail: `${derivative}: ${faults.join('; ')}` }] : [];
  });
  return {
    compared: skipped ? 0 : results.filter((result) => !('failure' in result)).length,
    skipped,
    features: [...featuresOf(trial), ...expected.features, ...choices, ...(pullback ? pathsOf(trial, pullback) : [])],
    finding: findings.find(({ symptom }) => isFault(symptom)) ?? findings[0],
  };
}

/** Differentiates a batch of programs. `verdicts` takes the results of the oracles and of the units. */
export function prepareTrials(asked: readonly Trial[], setting: Setting) {
  const { device } = setting;
  const attempts = asked.map((trial, i) => attempt(`program${i}`, trial, setting));
  const oracles = attempts.map(([trial, derived], i) => {
    const inputs = 'inputs' in derived ? derived.inputs : inputsFor(trial.kernel, trial.variant);
    return oracleUnit(`oracle${i}`, trial, inputs, device);
  });
  const units = attempts.flatMap(([, derived]) => ('code' in derived ? derived : []));
  const verdicts = (results: ReadonlyMap<Unit, readonly Result[]>) =>
    attempts.map(([trial, derived], i): Verdict => {
      const record = at(lookup(results, at(oracles, i)), 0);
      const untried = (finding: Finding) => ({ compared: 0, features: featuresOf(trial), finding });
      if ('failure' in record) return untried({ symptom: 'bad program', detail: record.detail });
      if ('symptom' in derived) return untried(derived);
      return judge(trial, derived, lookup(results, derived), expectationOf(trial, record));
    });
  return { oracles, units, verdicts };
}

/** Differentiates, builds and runs a batch of programs, and compares each with the oracle. */
export function runTrials(asked: readonly Trial[], setting: Setting): Verdict[] {
  const { executor, device } = setting;
  const { oracles, units, verdicts } = prepareTrials(asked, setting);
  const results =
    device === 'cpu'
      ? executor.run([...oracles, ...units], device)
      : new Map([...executor.run(oracles, 'cpu'), ...executor.run(units, device)]);
  return verdicts(results);
}
