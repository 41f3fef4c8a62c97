import { differentiate } from '@kerngrad/cli';
import { CompileError, at, lookup } from '@kerngrad/ir';
import type { Plugin } from '@kerngrad/pipeline';
import { faultsIn, unfairness } from './compare';
import type { Device, Executor, Launch, Result, Unit } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel, type Kernel } from './generate/kernel';
import { caller, companionLaunch, companionName, derivativesOf, entryOf, inNamespace, oracleUnit } from './launches';
import type { Derivative } from './launches';
import { firstLinesOf, unlessItHangs } from './patience';
import { optionsOf, variantFor, type Variant } from './variant';

export interface Trial {
  readonly kernel: Kernel;
  readonly variant: Variant;
}

export const trialFor = (number: number): Trial => ({
  kernel: writeKernel(programFor(number)),
  variant: variantFor(number),
});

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
  /** What the compiler chose for the loops, the memory and the sums. */
  readonly choices: readonly string[];
  readonly finding?: Finding | undefined;
}

export interface Setting {
  readonly executor: Executor;
  readonly device: Device;
  readonly plugins?: readonly Plugin[];
}

interface Differentiated extends Unit {
  readonly launches: readonly (Launch & { readonly derivative: Derivative })[];
  readonly scratch: readonly string[];
  readonly choices: readonly string[];
}

const featuresOf = ({ kernel, variant }: Trial) => [
  `real: ${kernel.real}`,
  ...derivativesOf(variant).map((derivative) => `run: ${derivative}`),
  ...(['withPrimal', 'keepSeeds', 'width'] as const).flatMap((option) => (variant[option] ? `option: ${option}` : [])),
];

function derive(name: string, trial: Trial, { device, plugins }: Setting): Differentiated | Finding {
  const { kernel, variant } = trial;
  const text = inNamespace(name, kernel);
  const options = { ...optionsOf(variant), kernels: [entryOf(name, kernel)], wrt: kernel.wrt, of: kernel.of, plugins };
  try {
    const { code, module } = unlessItHangs(() => differentiate({ path: `${name}.cu`, text }, options));
    const companions = module.functions.flatMap(({ companion }) => companion ?? []);
    const decisions = companions.flatMap((companion) => companion.decisions ?? []);
    const derivatives = derivativesOf(variant);
    const orders = device === 'cpu' ? (['ascending', 'descending'] as const) : (['ascending'] as const);
    return {
      code: text + code + derivatives.map((each) => caller(name, kernel, companionName(each, variant))).join(''),
      launches: derivatives.flatMap((derivative) =>
        orders.map((order) => ({ derivative, ...companionLaunch(name, trial, derivative, order) })),
      ),
      scratch: companions
        .flatMap((companion) => (companion.public ? (companion.scratch ?? []) : []))
        .map((array) => array.replace(/.*::/, '')),
      choices: [
        ...new Set(decisions.map(({ subject, choice }) => `${subject}: ${choice.replace(/^\d+ /, '')}`)),
        ...featuresOf(trial),
      ],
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
 * calls store to the same elements, since each call counts its seeds.
 */
function attempt(name: string, trial: Trial, setting: Setting): [Trial, Differentiated | Finding] {
  const derived = derive(name, trial, setting);
  const callsOverlap = trial.kernel.isDeviceFunction && trial.kernel.of.includes('common');
  const isRefused = 'symptom' in derived && derived.symptom === 'refused';
  const isAskingTooMuch = trial.variant.keepSeeds && (isRefused || callsOverlap);
  return isAskingTooMuch
    ? attempt(name, { ...trial, variant: { ...trial.variant, keepSeeds: undefined } }, setting)
    : [trial, derived];
}

/** What the compiler alone makes of a program, with nothing built. */
export function compilerFinding(trial: Trial, setting: Setting): Finding | undefined {
  const [, derived] = attempt('program', trial, setting);
  return 'symptom' in derived ? derived : undefined;
}

function judge(trial: Trial, unit: Differentiated, results: readonly Result[], oracle: Float64Array): Verdict {
  const { scratch, launches, choices } = unit;
  const skipped = unfairness(trial, oracle);
  const findings = results.flatMap((result, i): Finding[] => {
    const { derivative } = at(launches, i);
    if ('failure' in result) {
      return [
        {
          symptom: /--tape|drifted|cannot keep its seeds/.test(result.detail) ? 'traps' : result.failure,
          detail: result.detail,
        },
      ];
    }
    if (skipped) return [];
    const faults = faultsIn(trial, derivative, result, oracle, scratch);
    return faults.length > 0 ? [{ symptom: 'wrong', detail: `${derivative}: ${faults.join('; ')}` }] : [];
  });
  const compared = skipped ? 0 : results.filter((result) => !('failure' in result)).length;
  return { compared, skipped, choices, finding: findings.find(({ symptom }) => isFault(symptom)) ?? findings[0] };
}

/** Differentiates, builds and runs a batch of programs, and compares each with the oracle. */
export function runTrials(asked: readonly Trial[], setting: Setting): Verdict[] {
  const { executor, device } = setting;
  const attempts = asked.map((trial, i) => attempt(`program${i}`, trial, setting));
  const [trials, derived] = [attempts.map(([trial]) => trial), attempts.map(([, each]) => each)];
  const oracles = trials.map((trial, i) => oracleUnit(`oracle${i}`, trial, device));
  const units = derived.filter((each) => 'code' in each);
  const results =
    device === 'cpu'
      ? executor.run([...oracles, ...units], device)
      : new Map([...executor.run(oracles, 'cpu'), ...executor.run(units, device)]);

  return trials.map((trial, i) => {
    const [unit, expected] = [at(derived, i), at(lookup(results, at(oracles, i)), 0)];
    const untried = (finding: Finding) => ({ compared: 0, choices: [], finding });
    if ('failure' in expected) return untried({ symptom: 'bad program', detail: expected.detail });
    return 'symptom' in unit ? untried(unit) : judge(trial, unit, lookup(results, unit), expected);
  });
}
