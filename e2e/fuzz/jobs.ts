// What a worker process does for the campaign.
import { at } from '@kerngrad/ir';
import { createExecutor, type Device, type Executor } from './executor';
import { programFor } from './generate/arbitrary';
import { READERS, damagedInput, misbehaviour } from './readers';
import { EMPTY_REPORT, countsOf, joinReports, type Case, type Report } from './report';
import { reproduction, shrink, signatureOf, type Failure } from './shrink';
import { isFault, runTrials, trialFor, type Setting } from './trial';
import { variantFor } from './variant';

export interface Job {
  readonly task: 'programs' | 'shrink' | 'readers';
  readonly device: Device;
  readonly numbers: readonly number[];
}

const caseOf = (number: number, failure: Failure): Case => ({
  number,
  signature: signatureOf(failure.finding),
  isFault: isFault(failure.finding.symptom),
  file: `${failure.finding.symptom.replaceAll(' ', '-')}-${number}.cu`,
  text: reproduction(failure),
});

function tryPrograms(numbers: readonly number[], setting: Setting, shrinks: boolean): Report[] {
  return runTrials(numbers.map(trialFor), setting).map(({ compared, skipped, features, finding }, i) => {
    const number = at(numbers, i);
    const failure = finding && { program: programFor(number), variant: variantFor(number), finding };
    const cases = failure ? [caseOf(number, shrinks ? shrink(failure, setting) : failure)] : [];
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

export function doJob({ task, device, numbers }: Job): Report {
  if (task === 'readers') return joinReports(numbers.flatMap(tryReaders));
  executor ??= createExecutor();
  return joinReports(tryPrograms(numbers, { executor, device }, task === 'shrink'));
}
