// Times the main benchmarks in float, on several targets in one run, and compares the adjoints' ratios to their primals.
import {
  Build,
  RUNTIMES,
  RuntimeBuild,
  chooseRunner,
  mergeSpecs,
  setUp,
  table,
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
  biot_savart: { n: 32768, m: 32768 },
  asian: { paths: 2 ** 21, steps: 252 },
  bessel: { n: 2 ** 23 },
  stencil: { rows: 2 ** 14, n: 512 },
  roe_flux: { side: 1024 },
  oscillator: { n: 2 ** 17, steps: 1000 },
  layernorm: { rows: 4096, width: 2048 },
  matmul: { n: 2048 },
  splat: { tiles: 64, perTile: 600 },
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: { small: { type: 'boolean' } } });
const runnerKind: RunnerKind = values.small ? 'cpu' : 'gpu';
const targets = positionals.flatMap((word) => TARGET_NAMES.filter((name) => name === word));
const named = Object.entries(SIZES).filter(([kernel]) => positionals.includes(kernel));
const kernels = named.length > 0 ? named : Object.entries(SIZES);
const jobs = kernels.flatMap(([kernel, sizes]) => targets.map((target) => ({ kernel, sizes, target })));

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
  return verifyBench(build, setUp(at(unit.subjects, 0), spec), build.runner.description);
}

function report(results: readonly (BenchResult | undefined)[]): string {
  const rows = kernels.flatMap(([kernel], k) => {
    const timings = targets.map((_, t) => results[k * targets.length + t]?.timings ?? {});
    const ratios = timings.map(({ primal, adjoint }) => (adjoint?.milliseconds ?? NaN) / (primal?.milliseconds ?? NaN));
    return timings.map(({ primal, tangent }, t) => [
      t === 0 ? kernel : '',
      at(targets, t),
      (primal?.milliseconds ?? NaN).toFixed(3),
      ((tangent?.milliseconds ?? NaN) / (primal?.milliseconds ?? NaN)).toFixed(2),
      at(ratios, t).toFixed(2),
      t === 0 ? '' : (at(ratios, t) / at(ratios, 0)).toFixed(2),
    ]);
  });
  const devices = new Set(results.flatMap((result) => result?.name ?? []));
  const problems = results.flatMap((result, i) =>
    (result?.problems ?? ['it stopped']).map((problem) => `${at(jobs, i).kernel} on ${at(jobs, i).target}: ${problem}`),
  );
  if (problems.length > 0) process.exitCode = 1;
  const heading = ['kernel', 'target', 'primal, ms', 'tangent', 'adjoint', `over ${targets[0]}'s`];
  return [...devices, ...table([heading, ...rows], (column) => column < 2), ...problems].join('\n');
}

if (targets.length === 0) {
  process.stderr.write('npm run -w e2e ratios -- TARGET... [KERNEL...] [--small]\n');
  process.exitCode = 1;
} else if (share) {
  const { kernel, sizes, target } = at(jobs, share.index);
  await withTempFolder(async (tempFolder) => {
    const verified = await prepare(tempFolder, kernel, sizes, target);
    await Promise.all([once(process, 'message'), tellParent('ready')]);
    await tellParent(await verified.time());
  });
  process.disconnect();
} else {
  // All are verified side by side, and then each has the device to itself.
  const workers = startWorkers(jobs.length);
  await Promise.all(workers.map(nextMessage));
  const results: (BenchResult | undefined)[] = [];
  for (const worker of workers) {
    if (worker.connected) worker.send('time');
    results.push(await nextMessage<BenchResult>(worker));
  }
  process.stdout.write(`${report(results)}\n`);
}
