import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { at } from '@kerngrad/ir';
import { createExecutor } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel } from './generate/kernel';
import { READERS, damagedInput, misbehaviour } from './readers';
import { reproduction, shrink, signatureOf, type Failure } from './shrink';
import { VARIANTS, isFault, tryKernels, type Setting, type Verdict } from './trial';

const USAGE = `Differentiates random programs and compares them with a dual-number oracle.

  --first N     the number of the first program (default 1)
  --count N     how many programs (default 1000)
  --seconds N   start no batch after this long
  --batch N     programs in one build (default 25)
  --gpu         build the derivatives with nvcc and run them on the GPU
  --readers     instead, give damaged sources, specs and .npy files to their readers
  --shrink N    how many failures of each kind to cut down (default 1)
  --out DIR     where failing programs go (default fuzz-failures)`;

const { values: flags } = parseArgs({
  options: {
    first: { type: 'string', default: '1' },
    count: { type: 'string', default: '1000' },
    seconds: { type: 'string', default: 'Infinity' },
    batch: { type: 'string', default: '25' },
    gpu: { type: 'boolean' },
    readers: { type: 'boolean' },
    shrink: { type: 'string', default: '1' },
    out: { type: 'string', default: 'fuzz-failures' },
    help: { type: 'boolean' },
  },
});

function numberFlag(name: 'first' | 'count' | 'seconds' | 'batch' | 'shrink', least: number): number {
  const value = Number(flags[name]);
  if (value >= least && value === Math.floor(value)) return value;
  console.error(`--${name} needs a whole number from ${least}\n\n${USAGE}`);
  process.exit(1);
}

/** Programs by what happened to them. One program can count under several symptoms. */
const totals = new Map<string, number>();
const kinds = new Map<string, number>();
const increment = (counts: Map<string, number>, key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);

function writeFailure(name: string, text: string, summary: string): void {
  mkdirSync(flags.out, { recursive: true });
  writeFileSync(join(flags.out, name), text);
  console.log(`${join(flags.out, name)}: ${summary}`);
}

function save(number: number, failure: Failure, setting: Setting): void {
  const shrinks = (kinds.get(signatureOf(failure.finding)) ?? 0) <= numberFlag('shrink', 0);
  if (!shrinks && !isFault(failure.finding.symptom)) return;
  const name = `${failure.finding.symptom.replaceAll(' ', '-')}-${number}${shrinks ? '' : '-whole'}.cu`;
  writeFailure(name, reproduction(shrinks ? shrink(failure, setting) : failure), signatureOf(failure.finding));
}

function record(number: number, { compared, findings }: Verdict, setting: Setting): void {
  increment(totals, 'programs');
  if (!compared) increment(totals, 'too ill-conditioned to compare');
  for (const symptom of new Set(findings.map((finding) => finding.symptom))) increment(totals, symptom);
  for (const signature of new Set(findings.map(signatureOf))) increment(kinds, signature);
  const fault = findings.find(({ symptom }) => isFault(symptom));
  if (fault) process.exitCode = 4;
  const finding = fault ?? findings[0];
  if (finding) save(number, { program: programFor(number), finding }, setting);
}

function inBatches(run: (numbers: number[]) => void): void {
  const [first, count, batch] = [numberFlag('first', 0), numberFlag('count', 1), numberFlag('batch', 1)];
  const deadline = Date.now() + 1000 * numberFlag('seconds', 1);
  for (let done = 0; done < count && Date.now() < deadline; done += batch) {
    run(Array.from({ length: Math.min(batch, count - done) }, (_, i) => first + done + i));
    console.log([...totals].map(([what, total]) => `${what}: ${total}`).join(', '));
  }
  for (const [signature, total] of kinds) console.log(`${String(total).padStart(6)}  ${signature}`);
}

function fuzzPrograms(): void {
  const setting: Setting = { executor: createExecutor(), device: flags.gpu ? 'gpu' : 'cpu', variants: VARIANTS };
  try {
    inBatches((numbers) => {
      const verdicts = tryKernels(numbers.map(programFor).map(writeKernel), setting);
      verdicts.forEach((verdict, i) => record(at(numbers, i), verdict, setting));
    });
  } finally {
    setting.executor.close();
  }
}

function fuzzReaders(number: number): void {
  for (const [name, reader] of Object.entries(READERS)) {
    const text = damagedInput(reader, number);
    const problem = misbehaviour(reader, text);
    increment(totals, 'inputs');
    if (problem === undefined) continue;
    process.exitCode = 4;
    increment(totals, 'faults');
    const kind = problem.split('\n', 2).join('');
    if (!kinds.has(kind)) writeFailure(`${name}-${number}.txt`, text, problem);
    increment(kinds, kind);
  }
}

if (flags.help) console.log(USAGE);
else if (flags.readers) inBatches((numbers) => numbers.forEach(fuzzReaders));
else fuzzPrograms();
