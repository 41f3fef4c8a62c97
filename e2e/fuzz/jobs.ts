// What a worker process does for the campaign.
import { RUNTIMES, withTempFolder } from '@kerngrad/check';
import { loadTarget, type TargetName } from '@kerngrad/cli';
import { at, invariant } from '@kerngrad/ir';
import { createExecutor, type Device, type Executor } from './executor';
import { programFor } from './generate/arbitrary';
import { RECURSION_DEPTH, disguised, hasAdjoint } from './generate/disguises';
import { operatorInHip, programInHip, withHalves } from './generate/hip';
import { writeKernel } from './generate/kernel';
import { operatorFor } from './generate/operators';
import { recurrence } from './generate/operators/recurrences';
import { createDice } from './generate/tree';
import { READERS, damagedInput, misbehaviour } from './readers';
import { EMPTY_REPORT, countsOf, joinReports, type Case, type Report } from './report';
import { runTrialsOn, trialOnTarget } from './runtimes';
import { reproduction, shrink, signatureOf } from './shrink';
import { isFault, runTrials, trialFor, trialOf, type Finding, type Setting, type Trial, type Verdict } from './trial';
import { pullbackVariantFor, variantFor } from './variant';

export interface Job {
  readonly task: 'programs' | 'shrink' | 'readers';
  /** `pullbacks` are of the same programs as `companions`. */
  readonly family: 'companions' | 'pullbacks' | 'operators' | 'recurrences' | 'libraries';
  readonly device: Device;
  /** The derivatives are for HIP, and run in wavefronts of 64 lanes. */
  readonly hip?: boolean | undefined;
  /** One that has a runtime. Its threads run in no fixed order, so its `device` is the GPU. */
  readonly runtime?: TargetName | undefined;
  readonly numbers: readonly number[];
}

const programOf = (family: Job['family'], number: number) =>
  family === 'libraries' ? disguised(programFor(number), number) : programFor(number);

export const TRIALS: Record<Job['family'], (number: number) => Trial> = {
  companions: (number) => trialFor(number),
  pullbacks: (number) => trialFor(number, pullbackVariantFor(number)),
  operators: (number) => trialOf(operatorFor(number), pullbackVariantFor(number)),
  recurrences: (number) => trialOf(operatorFor(number, 32, recurrence), pullbackVariantFor(number)),
  libraries(number) {
    const kernel = writeKernel(programOf('libraries', number));
    const isPullback = (!hasAdjoint(number) || number % 3 === 0) && !kernel.sampling;
    const variant = (isPullback ? pullbackVariantFor : variantFor)(number);
    const withoutAdjoint = isPullback ? (['forward', 'pullback'] as const) : (['forward'] as const);
    return trialOf(kernel, {
      ...variant,
      ...((kernel.sampling ?? kernel.canvas) && { width: undefined }),
      ...(!hasAdjoint(number) && {
        modes: withoutAdjoint,
        order: undefined,
        keepSeeds: undefined,
        withPrimal: undefined,
      }),
      recursionDepth: RECURSION_DEPTH,
    });
  },
};

/** One program in four stays in CUDA. If it has warp functions, it then has two warps in each wavefront. */
export function hipTrial(family: Job['family'], number: number): Trial {
  const { kernel, variant } = TRIALS[family](number);
  const dice = createDice(number);
  if (number % 4 === 0) return { kernel: withHalves(kernel), variant };
  if (family === 'recurrences') return trialOf(operatorInHip(operatorFor(number, 64, recurrence)), variant);
  return trialOf(family === 'operators' ? operatorInHip(operatorFor(number, 64)) : programInHip(kernel, dice), variant);
}

const caseOf = (number: number, trial: Trial, finding: Finding): Case => ({
  number,
  signature: signatureOf(finding),
  isFault: isFault(finding.symptom),
  file: `${finding.symptom.replaceAll(' ', '-')}-${number}.cu`,
  text: reproduction(trial, finding),
});

function shrunkCaseOf(
  family: Job['family'],
  number: number,
  { variant }: Trial,
  finding: Finding,
  setting: Setting,
): Case {
  const smallest = shrink({ program: programOf(family, number), variant, finding }, setting);
  return caseOf(number, trialOf(writeKernel(smallest.program), variant), smallest.finding);
}

function runOnRuntime(name: TargetName, trials: readonly Trial[], setting: Setting): Promise<Verdict[]> {
  const open = RUNTIMES[name];
  invariant(open, `${name} has no runtime`);
  return withTempFolder(async (tempFolder) => runTrialsOn(await open(tempFolder, undefined), trials, setting));
}

async function tryPrograms({ task, family, hip, runtime, numbers }: Job, setting: Setting): Promise<Report[]> {
  const trialNumbered = (number: number) => (hip ? hipTrial(family, number) : TRIALS[family](number));
  const trials = numbers.map((number) => (runtime ? trialOnTarget(number, runtime) : trialNumbered(number)));
  const verdicts = runtime ? await runOnRuntime(runtime, trials, setting) : runTrials(trials, setting);
  const describe = task === 'shrink' ? shrunkCaseOf.bind(null, family) : caseOf;
  return verdicts.map(({ compared, skipped, features, finding }, i) => {
    const number = at(numbers, i);
    const cases = finding ? [describe(number, at(trials, i), finding, setting)] : [];
    const isCompared = !skipped && (!finding || finding.symptom === 'wrong');
    return {
      inputs: 1,
      compared,
      skipped: countsOf(skipped ? [skipped] : []),
      features: countsOf(features),
      comparedFeatures: countsOf(isCompared ? features : []),
      cases,
    };
  });
}

function tryReaders(number: number): Report[] {
  return Object.entries(READERS).map(([name, reader]) => {
    const text = damagedInput(reader, number);
    const signature = misbehaviour(reader, text)?.split('\n', 2).join('');
    const cases = signature ? [{ number, signature, isFault: true, file: `${name}-${number}.txt`, text }] : [];
    return { ...EMPTY_REPORT, inputs: 1, cases };
  });
}

let executor: Executor | undefined;

export async function doJob(job: Job): Promise<Report> {
  const { task, device, hip, runtime, numbers } = job;
  if (task === 'readers') return joinReports(numbers.flatMap(tryReaders));
  executor ??= createExecutor(hip);
  const target = await loadTarget(runtime ?? (hip ? 'hip' : 'cuda'));
  return joinReports(await tryPrograms(job, { executor, device, target }));
}
