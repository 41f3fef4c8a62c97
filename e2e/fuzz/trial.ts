import { differentiate } from '@kerngrad/cli';
import { CompileError, at, lookup, type Mode } from '@kerngrad/ir';
import { LOOP_STRATEGIES, type LoopStrategy, type Plugin } from '@kerngrad/pipeline';
import { adjointFaults, isFairTest, tangentFaults } from './compare';
import type { Device, Executor, Result, Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { companionLaunch, inNamespace, oracleUnit } from './launches';

/** One way to differentiate a program. */
export interface Variant {
  readonly mode: Mode;
  readonly loopStrategy: LoopStrategy;
}

export const VARIANTS: readonly Variant[] = [
  { mode: 'forward', loopStrategy: 'auto' },
  ...LOOP_STRATEGIES.map((loopStrategy) => ({ mode: 'reverse' as const, loopStrategy })),
];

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
  readonly scratch: readonly string[];
  /** The code without its names, to tell when two variants are the same. */
  readonly fingerprint: string;
}

function derive(
  name: string,
  kernel: Kernel,
  variant: Variant,
  setting: Omit<Setting, 'executor'>,
): Derivative | Finding {
  const { mode, loopStrategy } = variant;
  const text = inNamespace(name, kernel);
  try {
    const { code, module } = differentiate(
      { path: `${name}.cu`, text },
      {
        kernels: [`${name}::kernel`],
        wrt: kernel.wrt,
        of: kernel.of,
        modes: [mode],
        loopStrategy,
        plugins: setting.plugins,
        verifyIr: true,
      },
    );
    const orders = setting.device === 'cpu' ? (['ascending', 'descending'] as const) : (['ascending'] as const);
    return {
      variant,
      code: text + code,
      launches: orders.map((order) => companionLaunch(name, kernel, mode, order)),
      scratch: module.functions.flatMap(({ companion }) => (companion?.public ? (companion.scratch ?? []) : [])),
      fingerprint: code.replace(new RegExp(`\\w*${name}\\w*|//.*`, 'g'), ''),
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

function judge(kernel: Kernel, { variant, scratch }: Derivative, result: Result, oracle: Float64Array): Finding[] {
  if ('failure' in result) {
    return [
      { variant, symptom: /--tape/.test(result.detail) ? 'overflows its tape' : result.failure, detail: result.detail },
    ];
  }
  if (!isFairTest(oracle)) return [];
  const faults =
    variant.mode === 'forward' ? tangentFaults(kernel, result, oracle) : adjointFaults(kernel, result, oracle, scratch);
  return faults.length > 0 ? [{ variant, symptom: 'wrong', detail: faults.join('; ') }] : [];
}

/** Differentiates, builds and runs a batch of programs, and compares each with the oracle. */
export function tryKernels(kernels: readonly Kernel[], setting: Setting): Verdict[] {
  const { executor, device, variants } = setting;
  const trials = kernels.map((kernel, i) => {
    const derived = variants.map((variant, j) => derive(`program${i}v${j}`, kernel, variant, setting));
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
      lookup(results, derivative)
        .flatMap((result) => judge(kernel, derivative, result, expected))
        .slice(0, 1),
    );
    return { compared: isFairTest(expected), findings: [...early, ...late] };
  });
}
