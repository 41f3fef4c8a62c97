import { Build, mergeSpecs, setUp, toSpec, verifyBench, type Runner } from '@kerngrad/check';
import { at } from '@kerngrad/ir';
import { join } from 'node:path';
import { E2E_FOLDER, readIfThere, specBeside, type CompilerOptions } from './cases';
import { generate, unitOf } from './units';

export interface Benchmark extends CompilerOptions {
  readonly name: string;
  /** The kernel, its file in `e2e/kernels`, and the spec beside that. */
  readonly kernel: string;
  /** The file's name, where that is not the kernel's. */
  readonly file?: string;
  /** What replaces the spec's small sizes. */
  readonly sizes: Readonly<Record<string, number>>;
}

const sized = (kernel: string, sizes: Benchmark['sizes']): Benchmark => ({ name: kernel, kernel, sizes });
const ASIAN = sized('asian', { paths: 2 ** 21, steps: 252 });

export const BENCHMARKS: readonly Benchmark[] = [
  ...[8192, 32768, 131072].map((n) => ({ ...sized('biot_savart', { n, m: n }), name: `biot_savart n=${n}` })),
  ASIAN,
  ...(['forward', 'store', 'checkpoint', 'invert'] as const).map((loopStrategy) => ({
    ...ASIAN,
    name: `asian ${loopStrategy}`,
    loopStrategy,
  })),
  { ...ASIAN, name: 'asian store, global tape', loopStrategy: 'store', tape: 'global' },
  ...(['none', 'fixed', 'balanced'] as const).map((segments) => ({
    ...sized('asian_unrolled', { paths: 2 ** 21 }),
    name: `asian unrolled, segments ${segments}`,
    segments,
  })),
  sized('bessel', { n: 2 ** 24 }),
  sized('stencil', { rows: 2 ** 18, n: 512 }),
  sized('roe_flux', { side: 2048 }),
  sized('oscillator', { n: 2 ** 17, steps: 1000 }),
  sized('layernorm', { rows: 32768, width: 2048 }),
  sized('matmul', { n: 2048 }),
  sized('splat', { tiles: 64, perTile: 600 }),
  ...['bisection', 'secant', 'brent', 'newton'].map((method) => ({
    ...sized(`root_${method}`, { n: 2 ** 24 }),
    file: 'roots',
  })),
];

/** Builds a benchmark and compares its kernels' results, after which it can be timed. */
export async function prepare(runner: Runner, { name, kernel, file = kernel, sizes, ...options }: Benchmark) {
  const source = join(E2E_FOLDER, 'kernels', `${file}.cu`);
  const spec = { ...mergeSpecs(specBeside(source) ?? {}, toSpec({ args: sizes })), kernel };
  const request = { source, spec, ...options };
  const unit = unitOf([{ request, result: generate(request) }]);

  // A baseline's file includes the kernel's, and adds an adjoint with the same signature as ours.
  const path = join(E2E_FOLDER, 'kernels', 'baselines', `${kernel}.cu`);
  const text = options.tape === 'global' ? undefined : readIfThere(path);
  const own = at(unit.subjects, 0);
  const subject = { ...own, baseline: text && own.adjoint ? { ...own.adjoint, name: `${kernel}_tuned_b` } : undefined };
  const build = new Build(runner, { ...unit, source: text ? { path, text } : unit.source, subjects: [subject] });
  return verifyBench(build, setUp(subject, spec), name);
}
