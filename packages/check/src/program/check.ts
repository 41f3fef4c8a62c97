// Checks a host function's companions against differences of the user's own code, along one direction for each input.
import { at, type HostProgram } from '@kerngrad/ir';
import type { CheckResult, Row } from '../check';
import { RunFailure } from '../run/program';
import type { Measure } from '../verify/tally';
import type { Executable, Findings, ProgramBuild } from './build';
import { portsOf } from './main-function';
import { describeSweep, sweepOf } from './sweep';

const TOLERANCES = { double: { differences: 1e-8, dot: 1e-11 }, float: { differences: 1e-4, dot: 1e-4 } };

/** Relative to the inputs. Shorter steps cross fewer kinks, and longer ones lose less to rounding. */
const STEPS = { double: [1e-3, 1e-5, 1e-7, 1e-2], float: [1e-2, 1e-3, 1e-1] };
const EPSILON = { double: 2 ** -52, float: 2 ** -23 };

/** How far the differences' own uncertainty may stretch a default tolerance, and the most that they may then allow. */
const UNCERTAINTY_MARGIN = 10;
const ROUGHEST = 1e-2;

type Precision = keyof typeof TOLERANCES;

export function precisionOf({ kernels, parameters, result }: HostProgram): Precision {
  const hasFloats = kernels.some(({ arrays, active }) =>
    arrays.some(({ name, numberSizes }) => active.has(name) && numberSizes.includes(4)),
  );
  return hasFloats ||
    result.element === 'float' ||
    parameters.some(({ shadow, element }) => shadow && element === 'float')
    ? 'float'
    : 'double';
}

interface Estimate {
  readonly value: number;
  readonly uncertainty: number;
}

interface Reference {
  readonly run: Executable;
  readonly precision: Precision;
}

/** Central differences at three steps, extrapolated. */
async function differences({ run, precision }: Reference, port: number, seed: number, step: number): Promise<Estimate> {
  const slopes: number[] = [];
  let size = 0;
  for (const h of [step, step / 2, step / 4]) {
    const above = await run({ command: 'primal', port, seed, step: h });
    const below = await run({ command: 'primal', port, seed, step: -h });
    slopes.push((above('value') - below('value')) / (2 * h));
    size = above('value_size');
  }
  const coarse = (4 * at(slopes, 1) - at(slopes, 0)) / 3;
  const fine = (4 * at(slopes, 2) - at(slopes, 1)) / 3;
  const uncertainty = Math.abs(fine - coarse) + (4 * EPSILON[precision] * size) / step;
  return { value: fine + (fine - coarse) / 15, uncertainty: Number.isNaN(uncertainty) ? Infinity : uncertainty };
}

/** The surest estimate, or the first that is sure to `enough` of itself. No companion has a say in the choice. */
async function bestDifferences(reference: Reference, port: number, seed: number, enough: number): Promise<Estimate> {
  let best: Estimate = { value: NaN, uncertainty: Infinity };
  for (const step of STEPS[reference.precision]) {
    const estimate = await differences(reference, port, seed, step);
    if (estimate.uncertainty < best.uncertainty) best = estimate;
    if (best.uncertainty <= enough * Math.abs(best.value)) break;
  }
  return best;
}

function measure(actual: number, expected: Estimate, size: number, tolerance: number, what: string): Measure {
  const scale = Math.max(Math.abs(expected.value), size);
  const distance = Math.abs(actual - expected.value);
  const passed = distance <= tolerance * scale + UNCERTAINTY_MARGIN * expected.uncertainty;
  return {
    error: distance === 0 ? 0 : distance / (scale || distance),
    passed,
    worst: `${what} ${actual} against ${expected.value}`,
  };
}

/** A program in float is differenced in double, if it then builds and gives about the same. */
async function referenceFor(build: ProgramBuild, precision: Precision, notes: string[]): Promise<Reference> {
  const own = await build.main();
  if (precision === 'double') return { run: own, precision };
  try {
    const run = await build.promoted();
    const wide = await run({ command: 'primal' });
    const narrow = await own({ command: 'primal' });
    if (Math.abs(wide('value') - narrow('value')) <= ROUGHEST * narrow('value_size'))
      return { run, precision: 'double' };
    notes.push('the differences are in float, since the source gives other results in double');
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    notes.push(
      `the differences are in float, since the source does not run in double: ${error.message.split('\n')[0]}`,
    );
  }
  return { run: own, precision };
}

/** The adjoint within the budget that was asked for, and within a third of what it then took, or as little more as will do. */
async function runAdjoints(run: Executable, seed: number): Promise<[ample: Findings, tight: Findings]> {
  const intact = (found: Findings) => {
    if (found('is_intact')) return found;
    throw new RunFailure('stop', "the adjoint left the caller's data changed, or leaked memory");
  };
  const ample = intact(await run({ command: 'adjoint', seed }));
  for (
    let budget = Math.ceil(ample('peak_bytes') / 3) + 1;
    budget < ample('peak_bytes');
    budget += Math.floor(budget / 4) + 512
  ) {
    const tight = intact(await run({ command: 'tight', seed, budget }));
    if (!tight('is_refused')) return [ample, tight];
  }
  return [ample, ample];
}

export async function checkProgram(build: ProgramBuild): Promise<CheckResult> {
  const { spec, runner } = build;
  const { program, modes } = build.unit;
  const precision = precisionOf(program);
  const tolerances = {
    differences: spec.tolerance ?? TOLERANCES[precision].differences,
    dot: spec.dotTolerance ?? TOLERANCES[precision].dot,
  };
  const rows: Row[] = [];
  const problems: string[] = [];
  const notes: string[] = [];

  async function examine(
    name: string,
    port: number,
    seed: number,
    reference: Reference,
    [adjoints, tight]: readonly Findings[],
  ): Promise<Row> {
    const run = await build.main();
    const found = await bestDifferences(reference, port, seed, tolerances.differences);
    const expected = spec.tolerance === undefined ? found : { ...found, uncertainty: 0 };
    const tangents = modes.includes('forward') ? await run({ command: 'tangent', port, seed }) : undefined;
    const size = adjoints?.(`size_${port}`) ?? tangents?.('tangent_size') ?? 0;
    const adjoint = adjoints?.(`adjoint_${port}`);
    const exactly = (value: number) => ({ value, uncertainty: 0 });
    const measures = {
      tangent: tangents && measure(tangents('tangent'), expected, size, tolerances.differences, 'the tangent is'),
      adjoint:
        adjoint === undefined
          ? undefined
          : measure(adjoint, expected, size, tolerances.differences, 'the adjoint gives'),
      dot:
        tangents && adjoint !== undefined
          ? measure(adjoint, exactly(tangents('tangent')), size, tolerances.dot, 'in the dot test the adjoint gives')
          : undefined,
    };
    const primal = await run({ command: 'primal', port, seed });
    const others = [
      tangents &&
        measure(
          tangents('value'),
          exactly(primal('value')),
          primal('value_size'),
          tolerances.dot,
          "the tangent's outputs sum to",
        ),
      tight &&
        measure(
          tight(`adjoint_${port}`),
          exactly(adjoint ?? NaN),
          size,
          tolerances.dot,
          'with less memory the adjoint gives',
        ),
    ];
    const failures = [...Object.values(measures), ...others].flatMap((each) =>
      each && !each.passed ? `by ${name}, ${each.worst}` : [],
    );
    const informative = Math.abs(found.value) > found.uncertainty;
    if (
      !(UNCERTAINTY_MARGIN * found.uncertainty <= ROUGHEST * Math.max(Math.abs(found.value), size)) &&
      (size !== 0 || informative)
    )
      failures.push(
        `by ${name}, the differences are too rough to tell: ${found.value}, give or take ${found.uncertainty}`,
      );
    problems.push(...failures);
    return { name, ...measures, informative, passed: failures.length === 0 };
  }

  try {
    const run = await build.main();
    const reference = await referenceFor(build, precision, notes);
    for (let trial = 0; trial < (spec.trials ?? 1); trial++) {
      const seed = (spec.seed ?? 1) + trial;
      const adjoints = modes.includes('reverse') ? await runAdjoints(run, seed) : [];
      if (trial === 0) notes.push(...[...new Set(adjoints)].map((found) => describeSweep(sweepOf(found))));
      for (const [port, { name, isInput }] of portsOf(program).entries())
        if (isInput) rows.push(await examine(name, port, seed, reference, adjoints));
    }
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    problems.push(`${error.kind === 'build' ? 'the program does not build:\n' : ''}${error.message}`);
  }
  const vacuous = problems.length === 0 && rows.every(({ informative }) => !informative);
  if (vacuous) notes.push('every derivative is zero at these inputs, so that this shows little');
  return {
    name: program.name,
    runner: runner.description,
    precision,
    tolerances,
    rows,
    probes: 0,
    problems,
    notes,
    vacuous,
    passed: problems.length === 0,
  };
}
