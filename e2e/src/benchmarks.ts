import { Build, mergeSpecs, setUp, toSpec, verifyBench, type BenchResult, type Runner } from '@kerngrad/check';
import { at } from '@kerngrad/ir';
import { join } from 'node:path';
import { E2E_FOLDER, readIfThere, specBeside, type CompilerOptions } from './cases';
import { generate, unitOf, type Request } from './units';

export interface Benchmark extends CompilerOptions {
  readonly name: string;
  /** The kernel, its file in `e2e/kernels`, and the spec beside that. */
  readonly kernel: string;
  /** The file's name, where that is not the kernel's. */
  readonly file?: string;
  readonly with?: Request['with'];
  /** What replaces the spec's small sizes. */
  readonly sizes: Readonly<Record<string, number>>;
  /** The `main` ones make the summary and the plot. Each `second` has the shape of one of them, in other terms. */
  readonly group: 'main' | 'second' | 'gathers' | 'other';
}

const sized = (kernel: string, sizes: Benchmark['sizes']): Benchmark => ({
  name: kernel,
  kernel,
  sizes,
  group: 'main',
  modes: ['forward', 'reverse', 'pullback'],
});
const second = (kernel: string, sizes: Benchmark['sizes']): Benchmark => ({
  ...sized(kernel, sizes),
  file: `variants/${kernel}`,
  group: 'second',
});
/** These time only the pullback, since some of their adjoints take hundreds of times as long. */
const gathering = (file: string, sizes: Benchmark['sizes'], kernel = file): Benchmark => ({
  ...sized(kernel, sizes),
  file: `gathers/${file}`,
  group: 'gathers',
  modes: ['pullback'],
});
const varied = (base: Benchmark, label: string, changes: Partial<Benchmark>): Benchmark => ({
  ...base,
  name: `${base.name} ${label}`.trim(),
  group: 'other',
  modes: undefined,
  ...changes,
});

const BIOT_SAVART = sized('biot_savart', { n: 32768, m: 32768 });
const ASIAN = sized('asian', { paths: 2 ** 21, steps: 252 });
const LAYERNORM = sized('layernorm', { rows: 32768, width: 2048 });
const RMSNORM = second('rmsnorm', { rows: 16384, width: 1024 });

export const BENCHMARKS: readonly Benchmark[] = [
  BIOT_SAVART,
  ASIAN,
  sized('bessel', { n: 2 ** 24 }),
  sized('stencil', { rows: 2 ** 18, n: 512 }),
  sized('roe_flux', { side: 2048 }),
  sized('oscillator', { n: 2 ** 17, steps: 1000 }),
  LAYERNORM,
  sized('matmul', { n: 2048 }),
  sized('splat', { tiles: 64, perTile: 600 }),

  second('gravity', { n: 65536, m: 16384 }),
  second('short_rate', { paths: 2 ** 20, steps: 250 }),
  second('gamma_series', { n: 2 ** 24 }),
  second('diffusion', { width: 4096, height: 4096 }),
  second('shallow_water', { side: 2048 }),
  second('lorenz96', { members: 2 ** 17, steps: 500 }),
  RMSNORM,
  second('linear', { rows: 2048, inputs: 1024, outputs: 1024 }),
  second('fog', { bundles: 4096, puffs: 500 }),

  ...['float', 'double'].map((type) => gathering('wave', { nx: 2048, nz: 2048 }, `wave<${type}>`)),
  gathering('heat', { n: 256 }),
  gathering('lattice', { nx: 2048, nz: 2048 }),
  ...['naive_product', 'tiled_product', 'register_product', 'wmma_product'].map((file) =>
    gathering(file, { m: 2048, n: 2048, k: 2048 }),
  ),
  // Its tiles leave `f_b` no room for their shadows.
  { ...gathering('wmma_tiled', { m: 2048, n: 2048, k: 2048 }), modes: ['forward', 'pullback'] },
  gathering('strided', { images: 32, inputs: 64, outputs: 128, size: 64 }),
  gathering('biased_attention', { heads: 64, length: 1024 }),

  ...[1024, 2048, 4096, 8192, 16384, 65536, 131072].map((n) => varied(BIOT_SAVART, `n=${n}`, { sizes: { n, m: n } })),
  varied(LAYERNORM, 'workspace', { with: { workspace: true } }),
  varied(LAYERNORM, 'deterministic', { with: { deterministic: true } }),
  varied(RMSNORM, 'workspace', { with: { workspace: true } }),
  varied(BIOT_SAVART, 'deterministic', { with: { deterministic: true }, sizes: { n: 4096, m: 4096 } }),
  ...(['forward', 'store', 'checkpoint', 'invert'] as const).map((loopStrategy) =>
    varied(ASIAN, loopStrategy, { loopStrategy }),
  ),
  varied(ASIAN, 'store, global tape', { loopStrategy: 'store', tape: 'global' }),
  ...(['none', 'fixed', 'balanced'] as const).map((segments) =>
    varied(sized('asian_unrolled', { paths: 2 ** 21 }), `segments ${segments}`, { segments }),
  ),
  ...['bisection', 'secant', 'brent', 'newton'].map((method) =>
    varied(sized(`root_${method}`, { n: 2 ** 24 }), '', { file: 'roots' }),
  ),
];

const COMPARISONS = [
  ['Adjoint over baseline', 'adjoint', 'baseline'],
  ['Pullback over cleared baseline', 'pullback', 'cleared baseline'],
] as const;

/** The geometric means of our times over the baselines'. */
export function summarize(results: readonly BenchResult[]): string {
  const lines = COMPARISONS.flatMap(([title, ours, theirs]) => {
    const logs = results.flatMap(({ timings: { [ours]: own, [theirs]: baseline } }) =>
      own && baseline ? Math.log(own.milliseconds / baseline.milliseconds) : [],
    );
    const mean = Math.exp(logs.reduce((sum, each) => sum + each, 0) / logs.length);
    return logs.length > 1 ? `${title}, geometric mean of ${logs.length}: ${mean.toFixed(2)}` : [];
  });
  return lines.join('\n');
}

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
  const companion = own.adjoint?.companion && { ...own.adjoint.companion, workspace: undefined };
  const baseline = text && own.adjoint ? { ...own.adjoint, companion, name: `${kernel}_tuned_b` } : undefined;
  const subject = { ...own, baseline };
  const build = new Build(runner, { ...unit, source: text ? { path, text } : unit.source, subjects: [subject] });
  return verifyBench(build, setUp(subject, spec), name);
}
