/** What the workspace launcher promises beyond derivatives: exact rounding, and its answer to a workspace that is too small. */
import { Build, check, chooseRunner, cpuRunner, setUp, subjectOf, toSpec, TempFolder } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { at } from '@kerngrad/ir';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const FORMATS = {
  float: { digits: 24, least: -149, most: 127, round: Math.fround },
  double: { digits: 53, least: -1074, most: 1023, round: Number },
};
type Format = (typeof FORMATS)[keyof typeof FORMATS];

/** The sum in integers, rounded once, to nearest and ties to even. */
function exactSum(terms: readonly number[], { digits, least, round }: Format): number {
  if (!terms.every(Number.isFinite)) return terms.filter((term) => !Number.isFinite(term)).reduce((a, b) => a + b);
  function inUnits(term: number): bigint {
    let places = -least;
    for (; !Number.isInteger(term); places--) term *= 2;
    return BigInt(term) << BigInt(places);
  }
  const total = terms.map(inUnits).reduce((a, b) => a + b);
  const size = total < 0n ? -total : total;
  const dropped = Math.max(0, size.toString(2).length - digits);
  const kept = size >> BigInt(dropped);
  const unit = 1n << BigInt(dropped);
  const goesUp = 2n * (size % unit) + (kept % 2n) > unit;
  return round((total < 0n ? -1 : 1) * Number(kept + BigInt(goesUp)) * 2 ** (dropped + least));
}

/** The terms of each sum. The first is in the adjoint before the launch. */
function sumsFor({ digits, least, most, round }: Format): number[][] {
  let state = 1;
  const random = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  const near = (exponent: number, spread: number) =>
    round((random() - 0.5 + random() * 2 ** -31) * 2 ** (exponent - Math.floor(random() * spread)));
  const tiny = 2 ** least;
  const half = 2 ** -digits;
  const huge = (2 - 2 ** (1 - digits)) * 2 ** most;
  // These fill their word to the top, so that it wraps round.
  const filling = (2 - 2 ** (1 - digits)) * 2 ** (least + digits - 1 + 32 * 4 + 31);
  const exponents = Array.from({ length: 40 }, (_, i) => least + 30 + Math.floor(((most - least - 40) * i) / 39));
  return [
    [1, half],
    [1, half, tiny],
    [-1, -half, tiny],
    [1 + 2 * half, half],
    [0, huge, huge, tiny, -huge, -huge],
    [0, huge, huge],
    [tiny, tiny, -5 * tiny],
    [3, 5, -8],
    [1, Infinity, -huge],
    [-Infinity, huge],
    [0, Infinity, -Infinity],
    [1, NaN],
    [0, ...Array<number>(5000).fill(filling)],
    [filling, ...Array<number>(5000).fill(-filling)],
    ...exponents.map((exponent, i) => Array.from({ length: 12 }, () => near(exponent, i % 2 ? 3 : 70))),
  ];
}

const SOURCE = `
template <typename T>
__global__ void exact(int n, const int* bin, const T* c, const T* w, T* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = w[bin[i]] * c[i];
}
__global__ void spread(int n, const int* bin, const float* c, const float* w, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = w[bin[i]] * c[i];
}`;

/** Each run prints the launcher's status, the workspace that it asked for, and the adjoint of w. */
const DRIVER = String.raw`
#include <math.h>
#include <vector>
template <class T> T* upload(const std::vector<T>& values) {
  char* memory = kerngrad::harness::allocate(values.size() * sizeof(T));
  return kerngrad::harness::copy(memory, values.data(), values.size() * sizeof(T)), (T*)memory;
}
template <class T, class Query, class Launch>
void run(const char* name, Query query, Launch launch, unsigned blocks, double share, int length, std::vector<int> bin,
         std::vector<T> c, std::vector<T> w_b) {
  int n = c.size(), *bins = upload(bin);
  T *terms = upload(c), *sums = upload(w_b), *w = upload(w_b), *y = upload(c), *seeds = upload(std::vector<T>(n, 1));
  unsigned long long bytes = query(dim3(blocks), dim3(64), n, bins, terms, w, sums, y, seeds, length), given = bytes * share;
  void* memory = given ? upload(std::vector<char>(given, -1)) : nullptr;
  int status = launch(dim3(blocks), dim3(64), nullptr, memory, given, n, bins, terms, w, sums, y, seeds, length);
  kerngrad::harness::copy(w_b.data(), sums, w_b.size() * sizeof(T));
  printf("%s %d %llu", name, status, bytes);
  for (T sum : w_b) isinf(sum) ? printf(" %sInfinity", sum < 0 ? "-" : "") : printf(" %.17g", (double)sum);
  printf("\n");
}`;

const format = (value: number) =>
  Number.isFinite(value)
    ? value.toExponential(17)
    : String(value).replace('Infinity', 'INFINITY').replace('NaN', 'NAN');

interface Run {
  readonly kernel: 'exact<float>' | 'exact<double>' | 'spread';
  readonly sums: readonly (readonly number[])[];
  readonly blocks: number;
  /** Of the workspace that the query asks for. */
  readonly share?: number;
  readonly length?: number;
}

function statementFor(name: string, { kernel, sums, blocks, share = 1, length = sums.length }: Run): string {
  const named = (suffix: string) => kernel.replace(/\w+/, `$&_b_${suffix}`);
  const lists = [
    sums.flatMap((terms, bin) => terms.slice(1).map(() => bin)),
    sums.flatMap((terms) => terms.slice(1).map(format)),
    sums.map((terms) => format(at(terms, 0))),
  ];
  const given = [named('workspace_bytes'), named('launch_with_workspace'), blocks, share, length];
  return `run<${kernel === 'exact<double>' ? 'double' : 'float'}>("${name}", ${given}, ${lists.map((list) => `{${list}}`)});`;
}

const WHOLE = [1, 2, 3].map((term) => [10, ...Array<number>(400).fill(term)]);
const RUNS: Readonly<Record<string, Run>> = {
  float: { kernel: 'exact<float>', sums: sumsFor(FORMATS.float), blocks: 1 },
  double: { kernel: 'exact<double>', sums: sumsFor(FORMATS.double), blocks: 1 },
  copies: { kernel: 'exact<float>', sums: sumsFor(FORMATS.float), blocks: 8 },
  oneCopy: { kernel: 'exact<float>', sums: sumsFor(FORMATS.float), blocks: 8, share: 1 / 8 },
  tooLittle: { kernel: 'exact<float>', sums: WHOLE, blocks: 8, share: 1 / 9 },
  replicas: { kernel: 'spread', sums: WHOLE, blocks: 8 },
  fewer: { kernel: 'spread', sums: WHOLE, blocks: 8, share: 0.3 },
  none: { kernel: 'spread', sums: WHOLE, blocks: 8, share: 0 },
  short: { kernel: 'spread', sums: WHOLE, blocks: 8, length: 1 },
};

describe('the launcher, called by hand', () => {
  const outcomes = new Map<string, { status: number; bytes: number; sums: number[] }>();
  beforeAll(async () => {
    const source = { path: 'sums.cu', text: SOURCE };
    const options = { modes: ['reverse'], wrt: ['w'], of: ['y'] } as const;
    const generated = [
      differentiate(source, { ...options, kernels: ['exact<float>', 'exact<double>'], deterministic: true }),
      differentiate(source, { ...options, kernels: ['spread'], workspace: true }),
    ];
    const main = `int main() {\n${Object.entries(RUNS)
      .map((each) => statementFor(...each))
      .join('\n')}\n}`;
    const runner = await chooseRunner(tempFolder, undefined);
    const program = tempFolder.freshPath('program');
    const cuda = [SOURCE, ...generated.map(({ code }) => code), DRIVER, main].join('\n');
    expect(await runner.compile(cuda, [], program)).toMatchObject({ ok: true });
    for (const line of (await tempFolder.run(program, [])).output.trim().split('\n')) {
      const [name = '', ...words] = line.split(' ');
      const [status = NaN, bytes = NaN, ...sums] = words.map(Number);
      outcomes.set(name, { status, bytes, sums });
    }
  });

  it.each([
    ['float', 'float'],
    ['double', 'double'],
    ['copies', 'float'],
    ['oneCopy', 'float'],
  ] as const)('rounds each exact sum once: %s', (name, type) => {
    const sums = sumsFor(FORMATS[type]).map((terms) => exactSum(terms, FORMATS[type]));
    expect(outcomes.get(name)).toMatchObject({ status: 0, sums });
  });

  it('does nothing where the exact sums do not fit', () => {
    expect(outcomes.get('tooLittle')).toMatchObject({ status: 2, sums: [10, 10, 10] });
  });

  it.each(['replicas', 'fewer', 'none', 'short'])('is right whatever room its replicas have: %s', (name) => {
    expect(outcomes.get(name)).toMatchObject({ status: 0, sums: [410, 810, 1210] });
    expect(outcomes.get(name)?.bytes).toBeGreaterThan(0);
  });
});

it('has check find other bits, where two threads take one seed', async () => {
  const text = `__global__ void pairs(const float* x, float* y, float* z) {
    float v = x[threadIdx.x / 2];
    y[threadIdx.x / 2] = v * v;
    z[threadIdx.x] = sinf(v);
  }`;
  const source = { path: 'pairs.cu', text };
  const read = readModule(source, {});
  const { code, module } = differentiate(source, { deterministic: true });
  const subject = subjectOf(read.module, at(module.entries, 0), module);
  const unit = { source, standalone: read.standalone(), generated: code, subjects: [subject] };
  const spec = toSpec({ grid: 1, block: 128, args: { '*': '[128] -1..1' } });
  const { problems } = await check(new Build(await cpuRunner(tempFolder), unit), setUp(subject, spec));
  expect(problems).toEqual([expect.stringMatching(/^pairs_b does not give the same bits on every run: x\[\d+\]/)]);
});
