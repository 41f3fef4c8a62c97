import { differentiate } from '@kerngrad/cli';
import { CompileError, at, lookup, printModule, type Mode } from '@kerngrad/ir';
import { LOOP_STRATEGIES, type LoopStrategy, type Plugin } from '@kerngrad/pipeline';
import { adjointFaults, isFairTest, tangentFaults } from './compare';
import type { Device, Executor, Launch, Result, Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { caller, companionLaunch, companionName, inNamespace, oracleUnit } from './launches';

/** One way to differentiate a program. */
export interface Variant {
  readonly modes: readonly Mode[];
  readonly loopStrategy: LoopStrategy;
}

/** Inversion is left out: it rounds, and random loops drift. */
export const VARIANTS: readonly Variant[] = LOOP_STRATEGIES.filter((each) => each !== 'invert').map((loopStrategy) => ({
  modes: loopStrategy === 'auto' ? ['forward', 'reverse'] : ['reverse'],
  loopStrategy,
}));

/** A refusal, at compile time or by a full tape, is within the rules. The others are faults. */
export type Symptom = 'refused' | 'overflows its tape' | 'internal error' | 'does not compile' | 'crashes' | 'wrong';

export const isFault = (symptom: Symptom): boolean => symptom !== 'refused' && symptom !== 'overflows its tape';

export interface Finding {
  readonly variant: Variant;
  readonly symptom: Symptom;
  readonly detail: string;
}

export interface Verdict {
  /** False where the oracle's run was too close to a jump, or too large, to compare with. */
  readonly compared: boolean;
  readonly findings: readonly Finding[];
}

export interface Setting {
  readonly executor: Executor;
  readonly device: Device;
  readonly variants: readonly Variant[];
  readonly plugins?: readonly Plugin[];
}

interface Derivative extends Unit {
  readonly variant: Variant;
  readonly launches: readonly (Launch & { readonly mode: Mode })[];
  readonly scratch: readonly string[];
  /** The adjoints' IR, to tell when two strategies give the same. */
  readonly fingerprint: string;
}

function derive(
  name: string,
  kernel: Kernel,
  variant: Variant,
  setting: Omit<Setting, 'executor'>,
): Derivative | Finding {
  const { modes, loopStrategy } = variant;
  const text = inNamespace(name, kernel);
  try {
    const { code, module } = differentiate(
      { path: `${name}.cu`, text },
      {
        kernels: [`${name}::kernel`],
        wrt: kernel.wrt,
        of: kernel.of,
        modes,
        loopStrategy,
        plugins: setting.plugins,
        verifyIr: true,
      },
    );
    const adjoints = module.functions.filter(({ companion }) => companion?.mode === 'reverse');
    const orders = setting.device === 'cpu' ? (['ascending', 'descending'] as const) : (['ascending'] as const);
    return {
      variant,
      code: text + code + modes.map((mode) => caller(name, kernel, companionName(mode))).join(''),
      launches: modes.flatMap((mode) =>
        orders.map((order) => ({ mode, ...companionLaunch(name, kernel, mode, order) })),
      ),
      scratch: module.functions.flatMap(({ companion }) => (companion?.public ? (companion.scratch ?? []) : [])),
      fingerprint: printModule({ ...module, functions: adjoints }).replaceAll(name, ''),
    };
  } catch (error) {
    if (error instanceof CompileError && error.failure === 'unsupported') {
      return { variant, symptom: 'refused', detail: error.message };
    }
    const detail = error instanceof Error ? (error.stack ?? '').split('\n').slice(0, 6).join('\n') : String(error);
    return { variant, symptom: 'internal error', detail };
  }
}

/** What the compiler alone makes of a program, with nothing built. */
export function compilerFinding(kernel: Kernel, variant: Variant): Finding | undefined {
  const derived = derive('program', kernel, variant, { device: 'cpu', variants: [variant] });
  return 'symptom' in derived ? derived : undefined;
}

function judge(kernel: Kernel, derivative: Derivative, results: readonly Result[], oracle: Float64Array): Finding[] {
  const { variant, scratch, launches } = derivative;
  return results.flatMap((result, i): Finding[] => {
    const { mode } = at(launches, i);
    if ('failure' in result) {
      const symptom = /--tape/.test(result.detail) ? 'overflows its tape' : result.failure;
      return [{ variant, symptom, detail: result.detail }];
    }
    if (!isFairTest(oracle)) return [];
    const faults =
      mode === 'forward' ? tangentFaults(kernel, result, oracle) : adjointFaults(kernel, result, oracle, scratch);
    return faults.length > 0 ? [{ variant, symptom: 'wrong', detail: `${mode}: ${faults.join('; ')}` }] : [];
  });
}

/** Differentiates, builds and runs a batch of programs, and compares each with the oracle. */
export function tryKernels(kernels: readonly Kernel[], setting: Setting): Verdict[] {
  const { executor, device, variants } = setting;
  const trials = kernels.map((kernel, i) => {
    const hasLoop = /\b(for|while) \(/.test(kernel.source);
    const derived = variants
      .filter((_, j) => hasLoop || j === 0)
      .map((variant, j) => derive(`program${i}v${j}`, kernel, variant, setting));
    const derivatives = derived
      .filter((each) => 'code' in each)
      .filter((each, j, all) => all.findIndex(({ fingerprint }) => fingerprint === each.fingerprint) === j);
    return {
      kernel,
      derivatives,
      oracle: oracleUnit(`oracle${i}`, kernel),
      early: derived.filter((each) => 'symptom' in each),
    };
  });
  const oracles = trials.map(({ oracle }) => oracle);
  const units = trials.flatMap(({ derivatives }) => derivatives);
  const results =
    device === 'cpu'
      ? executor.run([...oracles, ...units], device)
      : new Map([...executor.run(oracles, 'cpu'), ...executor.run(units, device)]);

  return trials.map(({ kernel, derivatives, oracle, early }) => {
    const expected = at(lookup(results, oracle), 0);
    if ('failure' in expected) throw new Error(`the oracle ${expected.failure}: ${expected.detail}\n${kernel.source}`);
    const late = derivatives.flatMap((derivative) =>
      judge(kernel, derivative, lookup(results, derivative), expected).slice(0, 1),
    );
    return { compared: isFairTest(expected), findings: [...early, ...late] };
  });
}
