import type { Build } from './run/build';
import { RunFailure } from './run/program';
import type { Setup } from './setup';
import type { Precision } from './subject';
import type { Findings, Tolerances } from './verify/evidence';
import { MAX_SHARE_LEFT_OUT } from './verify/reference';
import { SECOND_ORDER } from './verify/second-order';
import { rejectIdleStatements } from './verify/stated';
import { worstOf, type Measure } from './verify/tally';
import { runTrial } from './verify/trial';

const TOLERANCES: Record<Precision, Tolerances> = {
  double: { differences: 1e-8, dot: 1e-12 },
  float: { differences: 1e-4, dot: 1e-4 },
  __half: { differences: 1e-2, dot: 1e-2 },
  __nv_bfloat16: { differences: 5e-2, dot: 5e-2 },
};

/** One call of a `__device__` function takes one path through it, so it gets several. */
const DEVICE_FUNCTION_TRIALS = 16;

/** The errors of the derivatives by one parameter or field. A measure is absent where its mode was not generated. */
export interface Row {
  readonly name: string;
  readonly tangent?: Measure | undefined;
  readonly adjoint?: Measure | undefined;
  readonly dot?: Measure | undefined;
  /** False if no output depends on it at these inputs. */
  readonly informative: boolean;
  readonly passed: boolean;
}

export interface CheckResult {
  readonly name: string;
  readonly runner: string;
  readonly precision: Precision;
  readonly tolerances: Tolerances;
  readonly rows: readonly Row[];
  /** Each of these fails the check. */
  readonly problems: readonly string[];
  readonly notes: readonly string[];
  /** Every derivative is zero, so that agreement shows little. */
  readonly vacuous: boolean;
  readonly passed: boolean;
}

/** Checks a function's companions against differences, against each other, and against what they promise. */
export async function check(build: Build, setup: Setup): Promise<CheckResult> {
  const { subject, spec } = setup;
  const defaults = TOLERANCES[subject.precision];
  const tolerances = { differences: spec.tolerance ?? defaults.differences, dot: spec.dotTolerance ?? defaults.dot };
  rejectIdleStatements(setup);

  const findings: Findings = { rows: new Map(), problems: new Map(), notes: new Set() };
  try {
    const [{ substituted }] = await Promise.all([build.main(), subject.precision !== 'double' && build.promoted()]);
    if (substituted)
      findings.notes.add(`only what the function needs was built, as the whole file gives: ${substituted}`);
    const trials = spec.trials ?? (subject.primal.kind === 'device' ? DEVICE_FUNCTION_TRIALS : 1);
    for (let trial = 0; trial < trials; trial++)
      await runTrial(build, setup, tolerances, findings, `${spec.seed ?? 1} ${trial}`);
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    findings.problems.set(error.kind, error.kind === 'build' ? `the build fails:\n${error.message}` : error.message);
  }

  const problems = [...findings.problems.values()];
  const notes = [...findings.notes];
  const rows = [...findings.rows].map(([name, evidence]): Row => {
    // Differences of an adjoint are in its own precision, so their uncertainty always counts.
    const strict = spec.tolerance !== undefined && (name !== SECOND_ORDER || spec.hessian !== undefined);
    const measures = {
      tangent: worstOf(
        [...evidence.tangent.values()].flatMap((tally) => tally.measure(tolerances.differences, strict) ?? []),
      ),
      adjoint: evidence.adjoint.measure(tolerances.differences, strict),
      dot: evidence.dot.measure(tolerances.dot, true),
    };
    const failed = Object.values(measures).filter((measure) => measure && !measure.passed);
    problems.push(...failed.map((measure) => `${name === SECOND_ORDER ? 'at' : 'by'} ${name}, ${measure?.worst}`));

    const { unsettled, informative } = evidence;
    const isInconclusive = unsettled > MAX_SHARE_LEFT_OUT * (unsettled + informative);
    const where = `${unsettled} of the ${unsettled + informative} outputs ${name === SECOND_ORDER ? 'of the adjoint' : `that depend on ${name}`} are at a kink or a jump`;
    if (isInconclusive) problems.push(`${where}, where differences say nothing; try other inputs`);
    else if (unsettled > 0)
      notes.push(`${where}, and ${name === SECOND_ORDER ? 'were left out' : 'had only the dot-product test'}`);
    return {
      name,
      ...measures,
      informative: informative + unsettled > 0,
      passed: failed.length === 0 && !isInconclusive,
    };
  });

  const drifts = subject.drifts ? rows.flatMap(({ dot, adjoint }) => (dot ?? adjoint)?.error ?? []) : [];
  if (drifts.length > 0)
    notes.push(`with the drift of its inverted loops, the adjoint is off by ${Math.max(...drifts).toExponential(1)}`);

  const vacuous = problems.length === 0 && !rows.some((row) => row.informative);
  if (vacuous)
    notes.push('every derivative is zero at these inputs, or too small to measure, so this check shows little');
  const { precision } = subject;
  const passed = problems.length === 0;
  return {
    name: subject.primal.id,
    runner: build.runner.description,
    precision,
    tolerances,
    rows,
    problems,
    notes,
    vacuous,
    passed,
  };
}
