import { differentiate } from '@kerngrad/cli';
import { CompileError, at, lookup, type Mode } from '@kerngrad/ir';
import type { Plugin } from '@kerngrad/pipeline';
import { adjointFaults, tangentFaults, unfairness } from './compare';
import type { Device, Executor, Launch, Result, Unit } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel, type Kernel } from './generate/kernel';
import { caller, companionLaunch, companionName, entryOf, inNamespace, oracleUnit } from './launches';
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

/** A refusal, at compile time or by the trap of a full tape or a drifting inversion, is within the rules. The others are faults. */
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

interface Derivative extends Unit {
  readonly launches: readonly (Launch & { readonly mode: Mode })[];
  readonly scratch: readonly string[];
  readonly choices: readonly string[];
}

function derive(name: string, trial: Trial, { device, plugins }: Setting): Derivative | Finding {
  const { kernel, variant } = trial;
  const text = inNamespace(name, kernel);
  const options = { ...optionsOf(variant), kernels: [entryOf(name, kernel)], wrt: kernel.wrt, of: kernel.of, plugins };
  try {
    const { code, module } = unlessItHangs(() => differentiate({ path: `${name}.cu`, text }, options));
    const companions = module.functions.flatMap(({ companion }) => companion ?? []);
    const decisions = companions.flatMap((companion) => companion.decisions ?? []);
    const orders = device === 'cpu' ? (['ascending', 'descending'] as const) : (['ascending'] as const);
    return {
      code: text + code + variant.modes.map((mode) => caller(name, kernel, companionName(mode))).join(''),
      launches: variant.modes.flatMap((mode) =>
        orders.map((order) => ({ mode, ...companionLaunch(name, trial, mode, order) })),
      ),
      scratch: companions
        .flatMap((companion) => (companion.public ? (companion.scratch ?? []) : []))
        .map((array) => array.replace(/.*::/, '')),
      choices: [...new Set(decisions.map(({ subject, choice }) => `${subject}: ${choice}`))],
    };
  } catch (error) {
    const isRefusal = error instanceof CompileError && error.failure === 'unsupported';
    return isRefusal
      ? { symptom: 'refused', detail: error.message }
      : { symptom: 'internal error', detail: firstLinesOf(error) };
  }
}

/** What the compiler alone makes of a program, with nothing built. */
export function compilerFinding(trial: Trial, setting: Setting): Finding | undefined {
  const derived = derive('program', trial, setting);
  return 'symptom' in derived ? derived : undefined;
}

function judge(trial: Trial, derivative: Derivative, results: readonly Result[], oracle: Float64Array): Verdict {
  const { scratch, launches, choices } = derivative;
  const skipped = unfairness(oracle);
  const findings = results.flatMap((result, i): Finding[] => {
    const { mode } = at(launches, i);
    if ('failure' in result) {
      return [{ symptom: /--tape|drifted/.test(result.detail) ? 'traps' : result.failure, detail: result.detail }];
    }
    if (skipped) return [];
    const faults =
      mode === 'forward' ? tangentFaults(trial, result, oracle) : adjointFaults(trial, result, oracle, scratch);
    return faults.length > 0 ? [{ symptom: 'wrong', detail: `${mode}: ${faults.join('; ')}` }] : [];
  });
  const compared = skipped ? 0 : results.filter((result) => !('failure' in result)).length;
  return { compared, skipped, choices, finding: findings.find(({ symptom }) => isFault(symptom)) ?? findings[0] };
}

/** Differentiates, builds and runs a batch of programs, and compares each with the oracle. */
export function runTrials(trials: readonly Trial[], setting: Setting): Verdict[] {
  const { executor, device } = setting;
  const oracles = trials.map((trial, i) => oracleUnit(`oracle${i}`, trial));
  const derived = trials.map((trial, i) => derive(`program${i}`, trial, setting));
  const units = derived.filter((each) => 'code' in each);
  const results =
    device === 'cpu'
      ? executor.run([...oracles, ...units], device)
      : new Map([...executor.run(oracles, 'cpu'), ...executor.run(units, device)]);

  return trials.map((trial, i) => {
    const [derivative, expected] = [at(derived, i), at(lookup(results, at(oracles, i)), 0)];
    const untried = (finding: Finding) => ({ compared: 0, choices: [], finding });
    if ('failure' in expected) return untried({ symptom: 'bad program', detail: expected.detail });
    return 'symptom' in derivative
      ? untried(derivative)
      : judge(trial, derivative, lookup(results, derivative), expected);
  });
}
