import type { ChildProcess } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { RUNTIMES, withTempFolder, type TempFolder } from '@kerngrad/check';
import type { TargetName } from '@kerngrad/cli';
import { doJob, type Job } from './jobs';
import { EMPTY_REPORT, joinReports, summarize, type Report } from './report';

const USAGE = `Differentiates random programs and compares them with dual numbers and with differences.

  --first N     the number of the first program (default 1)
  --count N     how many programs (default 1000)
  --jobs N      how many processes (default 1)
  --seconds N   start no batch after this long
  --batch N     programs in one build (default 50)
  --gpu         build the derivatives with nvcc and run them on the GPU
  --hip         differentiate for HIP, and run in wavefronts of 64 lanes
  --target NAME write the derivatives for this target, and run them on its runtime
  --pullbacks   run each program's pullback, and compare it with the adjoint too
  --operators   run the pullbacks of operators that are meant for the raised path, and of near misses
  --recurrences do that for loops over time that carry a state
  --libraries   disguise parts of each program with bits, PTX and indirect calls
  --readers     instead, give damaged sources, specs and .npy files to their readers
  --shrink N    how many faults of each kind to cut down (default 0)
  --out DIR     where failing programs and the summary so far go (default fuzz-failures)`;

const { values: flags } = parseArgs({
  options: {
    first: { type: 'string', default: '1' },
    count: { type: 'string', default: '1000' },
    jobs: { type: 'string', default: '1' },
    seconds: { type: 'string', default: 'Infinity' },
    batch: { type: 'string', default: '50' },
    gpu: { type: 'boolean' },
    hip: { type: 'boolean' },
    target: { type: 'string' },
    pullbacks: { type: 'boolean' },
    operators: { type: 'boolean' },
    recurrences: { type: 'boolean' },
    libraries: { type: 'boolean' },
    readers: { type: 'boolean' },
    shrink: { type: 'string', default: '0' },
    out: { type: 'string', default: 'fuzz-failures' },
    worker: { type: 'boolean' },
    help: { type: 'boolean' },
  },
});

function numberFlag(name: 'first' | 'count' | 'jobs' | 'seconds' | 'batch' | 'shrink', least: number): number {
  const value = Number(flags[name]);
  if (value >= least && value === Math.floor(value)) return value;
  console.error(`--${name} needs a whole number from ${least}\n\n${USAGE}`);
  process.exit(1);
}

function runtimeFlag(): TargetName | undefined {
  if (flags.target === undefined || flags.target in RUNTIMES) return flags.target as TargetName | undefined;
  console.error(`--target needs one of ${Object.keys(RUNTIMES).join(', ')}\n\n${USAGE}`);
  process.exit(1);
}

/**
 * The cap turns runaway memory into a fault. The compiler makes much short-lived data, which a large nursery suits. The
 * last two flags cut the work of V8's background threads, which take their cores from the other workers.
 */
const WORKER_FLAGS = [
  '--max-old-space-size=1024',
  '--min-semi-space-size=64',
  '--max-semi-space-size=64',
  '--single-threaded-gc',
  '--no-turbo-inlining',
];

function ask(worker: ChildProcess, job: Job): Promise<Report> {
  const [number = 0] = job.numbers;
  const signature = 'a worker died in the batch that starts here, as it does when it exceeds its memory';
  const died = { number, signature, isFault: true, file: `died-${number}.txt`, text: JSON.stringify(job) };
  return new Promise((resolve) => {
    const onDeath = () => resolve({ ...EMPTY_REPORT, cases: [died] });
    worker.once('disconnect', onDeath).once('message', (report: Report) => {
      worker.off('disconnect', onDeath);
      resolve(report);
    });
    worker.send(job);
  });
}

/** Hands each job to the next free worker, until the deadline. `onProgress` is given all the results so far. */
async function runJobs(
  tempFolder: TempFolder,
  jobs: readonly Job[],
  deadline = Infinity,
  onProgress?: (total: Report) => void,
): Promise<Report> {
  const queue = [...jobs];
  let total = EMPTY_REPORT;
  const args = [...process.execArgv, ...WORKER_FLAGS, process.argv[1] ?? '', '--worker'];
  async function serve(): Promise<void> {
    let worker: ChildProcess | undefined;
    for (let job; Date.now() < deadline && (job = queue.shift());) {
      if (!worker?.connected)
        worker = tempFolder.start(process.execPath, args, ['ignore', 'inherit', 'inherit', 'ipc']);
      const report = await ask(worker, job);
      for (const { number, signature, isFault, file, text } of report.cases) {
        save(file, text);
        if (isFault) console.error(`${number}: ${signature} (${join(flags.out, file)})`);
      }
      total = joinReports([total, report]);
      onProgress?.(total);
    }
    if (worker?.connected) worker.disconnect();
  }
  await Promise.all(Array.from({ length: numberFlag('jobs', 1) }, serve));
  return total;
}

function save(file: string, text: string): void {
  mkdirSync(flags.out, { recursive: true });
  writeFileSync(join(flags.out, file), text);
}

async function campaign(tempFolder: TempFolder): Promise<void> {
  const first = numberFlag('first', 0);
  const count = numberFlag('count', 1);
  const batch = numberFlag('batch', 1);
  const start = Date.now();
  const shrinks = numberFlag('shrink', 0);
  const task = flags.readers ? 'readers' : 'programs';
  const family =
    (['operators', 'recurrences', 'libraries', 'pullbacks'] as const).find((name) => flags[name]) ?? 'companions';
  const runtime = runtimeFlag();
  const device = flags.gpu || runtime ? 'gpu' : 'cpu';
  if (runtime && (flags.hip || family !== 'companions')) throw new Error('--target runs only the plain programs');
  if (flags.hip && (flags.gpu || flags.libraries)) throw new Error('--hip goes with neither --gpu nor --libraries');
  const batches = Array.from({ length: Math.ceil(count / batch) }, (_, i): Job => {
    const numbers = Array.from({ length: Math.min(batch, count - i * batch) }, (_, j) => first + i * batch + j);
    return { task, family, device, hip: flags.hip, runtime, numbers };
  });
  const noun = flags.readers ? 'damaged inputs' : 'programs';
  const seconds = () => Math.round((Date.now() - start) / 1000);
  const summary = (total: Report) =>
    `${summarize(total, noun)}\nFrom number ${first}, on ${runtime ?? `the ${device.toUpperCase()}`}${flags.hip ? ' with 64 lanes' : ''}, in ${seconds()} s.`;
  const report = await runJobs(tempFolder, batches, start + 1000 * numberFlag('seconds', 1), (total) => {
    const faultCount = total.cases.filter(({ isFault }) => isFault).length;
    console.error(`${total.inputs} of ${count} ${noun} in ${seconds()} s, with ${faultCount} faults`);
    save('summary.txt', `${summary(total)}\n`);
  });
  console.log(summary(report));

  const faults = report.cases.filter(({ isFault }) => isFault);
  if (faults.length > 0) process.exitCode = 4;
  if (flags.readers || flags.operators || flags.recurrences || flags.hip || runtime) return;
  const cuts = faults
    .filter((fault) => faults.filter(({ signature }) => signature === fault.signature).indexOf(fault) < shrinks)
    .map(({ number }): Job => ({ task: 'shrink', family, device, numbers: [number] }));
  await runJobs(tempFolder, cuts);
}

if (flags.help) console.log(USAGE);
else if (flags.worker) process.on('message', async (job: Job) => process.send?.(await doJob(job)));
else await withTempFolder(campaign);
