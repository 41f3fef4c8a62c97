/** Moves each pass to every other place, leaves it out and repeats it. Every such pipeline is refused or right. */
import { Build, check, cpuRunner, setUp, subjectOf, TempFolder } from '@kerngrad/check';
import { CompileError, defaultPasses, differentiate } from '@kerngrad/cli';
import type { Differentiated, DifferentiateOptions } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { at } from '@kerngrad/ir';
import { afterAll, expect, it } from 'vitest';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const DEFAULT_ORDER = defaultPasses.map(({ name }) => name);

function changesOf(name: string, from: number): [order: string, change: string][] {
  const rest = DEFAULT_ORDER.toSpliced(from, 1);
  return [
    ...DEFAULT_ORDER.map((_, to): [string, string] => [
      rest.toSpliced(to, 0, name).join(),
      `${name} moved from ${from} to ${to}`,
    ]),
    [rest.join(), `${name} left out at ${from}`],
    [DEFAULT_ORDER.toSpliced(from, 0, name).join(), `${name} repeated at ${from}`],
  ];
}

/** Each order, with the change that gives it. */
const ORDERS = new Map(DEFAULT_ORDER.flatMap(changesOf));

const RECURRENCE = `
__global__ void NAME(int n, const double* x, double* y) {
  double s = x[threadIdx.x];
  for (int j = 0; j < 40; j++) s = sin(s) + x[n];
  y[threadIdx.x] = s;
}`;

const BRANCH = `
__global__ void NAME(int n, const double* x, double* y) {
  if (threadIdx.x < n) y[threadIdx.x] = exp(x[threadIdx.x]) / x[0];
}`;

const COOPERATING = `
__device__ double NAME_ratio(double a, double b) { return a / sqrt(2 + b); }
__global__ void NAME(int n, const double* x, double* y) {
  __shared__ double tile[8];
  if (threadIdx.x >= n) return;
  tile[threadIdx.x] = x[threadIdx.x] * x[0];
  __syncthreads();
  double s = tile[0];
  if (s > 0.1) s = NAME_ratio(s, x[threadIdx.x]);
  y[threadIdx.x] = s;
}`;

const SPEC = { grid: '1', block: '8', args: { n: '5', '*': '[8] 0.1..0.9' } };

function compile(text: string, options: DifferentiateOptions, order: string): Differentiated | undefined {
  try {
    return differentiate({ path: 'k.cu', text }, { ...options, passes: order.split(',') });
  } catch (error) {
    if (error instanceof CompileError && error.failure === 'usage' && /^pass '/.test(error.message)) return undefined;
    throw new Error(`with ${ORDERS.get(order)}`, { cause: error });
  }
}

/** One order for each output that is not the default's. */
function ordersThatDiffer(text: string, options: DifferentiateOptions): string[] {
  const outputs = new Map<string | undefined, string>();
  for (const order of ORDERS.keys()) outputs.set(compile(text, options, order)?.code, order);
  expect(outputs.delete(undefined)).toBe(true);
  expect(outputs.delete(differentiate({ path: 'k.cu', text }, options).code)).toBe(true);
  return [...outputs.values()];
}

it.for<[string, string, DifferentiateOptions]>([
  ['second derivatives', RECURRENCE, { order: 2, keepSeeds: true }],
  ['a width', BRANCH, { width: 2 }],
  ['a workspace', COOPERATING, { deterministic: true }],
])('every order of the passes is refused or right for %s', async ([, kernel, options]) => {
  const orders = ordersThatDiffer(kernel.replaceAll('NAME', 'k'), { ...options, kernels: ['k'] });
  expect(orders).not.toEqual([]);

  // Each order gets its own copy of the kernel, so that they share one build.
  const texts = orders.map((_, i) => kernel.replaceAll('NAME', `k${i}`));
  const source = { path: 'k.cu', text: texts.join('') };
  const read = readModule(source, {});
  const results = orders.flatMap(
    (order, i) => compile(at(texts, i), { ...options, kernels: [`k${i}`], verifyIr: true }, order) ?? [],
  );
  const subjects = results.map(({ module }, i) => subjectOf(read.module, `k${i}`, module));
  const generated = results.map(({ code }) => code).join('\n');
  const build = new Build(await cpuRunner(tempFolder), { source, standalone: source.text, generated, subjects });
  for (const [i, order] of orders.entries()) {
    const result = await check(build, setUp(at(subjects, i), SPEC));
    expect(result, ORDERS.get(order)).toMatchObject({ passed: true, vacuous: false });
  }
});
