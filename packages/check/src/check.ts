import { probe } from './probes/probe';
import type { Build } from './run/build';
import { RunFailure } from './run/program';
import type { Setup } from './setup';
import type { Spec } from './spec/spec';
import type { Precision } from './subject';
import { roundingOf, type Evidence, type Findings, type Tolerances } from './verify/evidence';
import { MAX_SHARE_LEFT_OUT, needsPromotion } from './verify/reference';
import { SECOND_ORDER } from './verify/second-order';
import { rejectIdleStatements } from './verify/stated';
import { worstOf, type Measure } from './verify/tally';
import { runTrial, type Trial } from './verify/trial';

const FILTER_TOLERANCE = 1e-2;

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
  /** For a pullback, whose error against differences is `adjoint`: its error against the per-thread adjoint. */
  readonly perThread?: Measure | undefined;
  /** False if no output depends on it at these inputs. */
  readonly informative: boolean;
  readonly passed: boolean;
}

export interface CheckResult {
  readonly name: string;
  readonly runner: string;
  readonly precision: Precision;
  readonly tolerances: Tolerances;
  /** The path that the pullback took, if one was checked. */
  readonly path?: Findings['path'];
  readonly rows: readonly Row[];
  /** How many points with zeros, ties or thresholds were examined. */
  readonly probes: number;
  /** Each of these fails the check. */
  readonly problems: readonly string[];
  readonly notes: readonly string[];
  /** Every derivative is zero, so that agreement shows little. */
  readonly vacuous: boolean;
  readonly passed: boolean;
}

/** A row's verdict, with what there is to say about it. */
function judge(name: string, evidence: Evidence, spec: Spec, tolerances: Tolerances) {
  // Second derivatives come from rougher differences, so their uncertainty always counts.
  const strict = spec.tolerance !== undefined && (name !== SECOND_ORDER || spec.hessian !== undefined);
  const measures = {
    tangent: worstOf(
      [...evidence.tangent.values()].flatMap((tally) => tally.measure(tolerances.differences, strict) ?? []),
    ),
    adjoint: evidence.adjoint.measure(tolerances.differences, strict),
    dot: evidence.dot.measure(tolerances.dot, true),
    perThread: evidence.perThread.measure(roundingOf(tolerances), true),
  };
  const failed = Object.values(measures).filter((measure) => measure && !measure.passed);
  const problems = failed.map((measure) => `${name === SECOND_ORDER ? 'at' : 'by'} ${name}, ${measure?.worst}`);
  const notes: string[] = [];

  const { unsettled, informative } = evidence;
  const where = `${unsettled} of the ${unsettled + informative} outputs ${name === SECOND_ORDER ? 'at second order' : `that depend on ${name}`} are at a kink or a jump`;
  if (unsettled > MAX_SHARE_LEFT_OUT * (unsettled + informative))
    problems.push(`${where}, where differences say nothing; try other inputs`);
  else if (unsettled > 0)
    notes.push(`${where}, and ${name === SECOND_ORDER ? 'were left out' : 'had only the dot-product test'}`);
  const row: Row = { name, ...measures, informative: informative + unsettled > 0, passed: problems.length === 0 };
  return { row, problems, notes };
}

/** Checks a function's companions against differences, against each other, and against what they promise. */
export async function check(build: Build, setup: Setup): Promise<CheckResult> {
  const { subject, spec } = setup;
  const defaults = TOLERANCES[subject.precision];
  const differences = Math.max(defaults.differences, subject.fetchesTextures ? FILTER_TOLERANCE : 0);
  const tolerances = { differences: spec.tolerance ?? differences, dot: spec.dotTolerance ?? defaults.dot };
  rejectIdleStatements(setup);

  const findings: Findings = { rows: new Map(), problems: new Map(), notes: new Set() };
  const judgeAll = () => [...findings.rows].map(([name, evidence]) => judge(name, evidence, spec, tolerances));
  let probes = 0;
  try {
    const [{ substituted }] = await Promise.all([build.main(), needsPromotion(subject) && build.promoted()]);
    if (substituted)
      findings.notes.add(`only what the function needs was built, as the whole file gives: ${substituted}`);
    const trials = spec.trials ?? (subject.primal.kind === 'device' ? DEVICE_FUNCTION_TRIALS : 1);
    let last: Trial | undefined;
    for (let trial = 0; trial < trials; trial++)
      last = await runTrial(build, setup, tolerances, findings, `${spec.seed ?? 1} ${trial}`);
    // A spec states a gradient where differences would not give it.
    const wantsProbes = spec.probes !== false && !spec.gradient;
    if (last && wantsProbes && findings.problems.size === 0 && judgeAll().every(({ row }) => row.passed))
      probes = await probe(last.launches, last.reference);
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    findings.problems.set(error.kind, error.kind === 'build' ? `the build fails:\n${error.message}` : error.message);
  }

  const verdicts = judgeAll();
  const rows = verdicts.map(({ row }) => row);
  const problems = [...findings.problems.values(), ...verdicts.flatMap((verdict) => verdict.problems)];
  const notes = [...findings.notes, ...verdicts.flatMap((verdict) => verdict.notes)];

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
    path: findings.path,
    rows,
    probes,
    problems,
    notes,
    vacuous,
    passed,
  };
}
