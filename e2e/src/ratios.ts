// Times the main benchmarks in float, on several targets in one run, and compares the adjoints' ratios to their primals.
import {
  Build,
  RUNTIMES,
  RuntimeBuild,
  chooseRunner,
  mergeSpecs,
  setUp,
  toSpec,
  verifyBench,
  withTempFolder,
} from '@kerngrad/check';
import type { BenchResult, RunnerKind, TempFolder } from '@kerngrad/check';
import { TARGET_NAMES, loadTarget, type TargetName } from '@kerngrad/compiler';
import { at } from '@kerngrad/ir';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { E2E_FOLDER, specBeside } from './cases';
import { inFloat } from './in-float';
import { generate, unitOf } from './units';
import { nextMessage, share, startWorkers, tellParent } from './workers';

/** Smaller than those of `bench`, since WebGPU allows a buffer only 128 MB unless the device has more. */
const SIZES = {
  biot_savart: { n: 32768, m: 8192 },
  asian: { paths: 2 ** 21, steps: 252 },
  bessel: { n: 2 ** 23 },
  stencil: { rows: 2 ** 14, n: 512 },
  roe_flux: { side: 724 },
  oscillator: { n: 2 ** 17, steps: 1000 },
  layernorm: { rows: 4096, width: 2048 },
  matmul: { n: 2048 },
  splat: { tiles: 32, perTile: 600 },
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: { small: { type: 'boolean' } } });
const runnerKind: RunnerKind = values.small ? 'cpu' : 'gpu';
const targets = positionals.flatMap((word) => TARGET_NAMES.filter((name) => name === word));
const named = Object.entries(SIZES).filter(([kernel]) => positionals.includes(kernel));
const kernels = named.length > 0 ? named : Object.entries(SIZES);
const jobs = targets.flatMap((target) => kernels.map(([kernel, sizes]) => ({ kernel, sizes, target })));

async function prepare(tempFolder: TempFolder, kernel: string, sizes: object, name: TargetName) {
  const original = join(E2E_FOLDER, 'kernels', `${kernel}.cu`);
  const source = tempFolder.write(`${tempFolder.freshPath(kernel)}.cu`, inFloat(readFileSync(original, 'utf8')));
  const spec = { ...mergeSpecs(specBeside(original) ?? {}, toSpec({ args: values.small ? {} : sizes })), kernel };
  const request = { source, spec, with: { target: await loadTarget(name) } };
  const result = generate(request);
  const unit = unitOf([{ request, result }]);
  const runtime = await RUNTIMES[name]?.(tempFolder, runnerKind);
  const runner = await chooseRunner(tempFolder, runtime ? 'cpu' : runnerKind);
  const build = runtime ? new RuntimeBuild(runtime, runner, unit) : new Build(runner, unit);
  const verified = await verifyBench(build, setUp(at(unit.subjects, 0), spec), build.runner.description);
  async function leaveDevice(): Promise<void> {
    runtime?.stop();
    await build.stop();
    await tempFolder.idle();
  }
  return { verified, leaveDevice };
}

const ratioOf = (result: BenchResult | undefined) =>
  (result?.timings.adjoint?.milliseconds ?? NaN) / (result?.timings.primal?.milliseconds ?? NaN);

/** How far the launches of one kernel lie apart, as a share of their median. */
const spreadOf = (result: BenchResult | undefined) =>
  Math.max(0, ...Object.values(result?.timings ?? {}).map((each) => (each.slowest - each.fastest) / each.milliseconds));

function printRow(...[kernel = '', target = '', ...numbers]: readonly string[]): void {
  process.stdout.write(`${kernel.padEnd(12)}${target.padEnd(7)}${numbers.map((each) => each.padStart(14)).join('')}\n`);
}

/**
 * All are verified side by side, and then each is timed in a new process, while no other has the device open. With
 * the others idle or ending beside it, a kernel on Vulkan has taken three times as long.
 */
async function timeInTurn(): Promise<void> {
  const workers = startWorkers(jobs.length);
  await Promise.all(workers.map(nextMessage));
  const results: (BenchResult | undefined)[] = [];
  printRow('kernel', 'target', 'primal, ms', 'adjoint', `over ${targets[0]}'s`, 'spread');
  for (const [i, worker] of workers.entries()) {
    if (worker.connected) worker.send('time');
    const result = await nextMessage<BenchResult>(worker);
    results.push(result);
    const { kernel, target } = at(jobs, i);
    const ratios = [ratioOf(result), ratioOf(result) / ratioOf(results[i % kernels.length])];
    printRow(
      kernel,
      target,
      (result?.timings.primal?.milliseconds ?? NaN).toFixed(3),
      ...ratios.map((each) => each.toFixed(2)),
      `${(100 * spreadOf(result)).toFixed(0)}%`,
    );
    for (const problem of result?.problems ?? ['it stopped, as told above']) {
      process.stdout.write(`  ${problem}\n`);
      process.exitCode = 1;
    }
  }
  process.stdout.write(`On ${[...new Set(results.flatMap((result) => result?.name ?? []))].join('; ')}\n`);
}

if (targets.length === 0) {
  process.stderr.write('npm run -w e2e ratios -- TARGET... [KERNEL...] [--small]\n');
  process.exitCode = 1;
} else if (share) {
  const { kernel, sizes, target } = at(jobs, share.index);
  await withTempFolder(async (tempFolder) => {
    const { verified, leaveDevice } = await prepare(tempFolder, kernel, sizes, target);
    await leaveDevice();
    await Promise.all([once(process, 'message'), tellParent('ready')]);
    const result = await verified.time(['primal', 'adjoint']);
    await leaveDevice();
    await tellParent(result);
  });
  process.disconnect();
} else {
  await timeInTurn();
}
