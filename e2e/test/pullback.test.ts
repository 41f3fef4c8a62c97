/** Calls pullbacks by hand, and holds them to their interface and to central differences of the forward. */
import { chooseRunner, TempFolder } from '@kerngrad/check';
import { differentiate, type DifferentiateOptions } from '@kerngrad/cli';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const read = (name: string) => readFileSync(new URL(`pullback/${name}`, import.meta.url), 'utf8');
const SOURCE = { path: 'kernels.cu', text: read('kernels.cu') };
const DRIVER = read('driver.cu');

const pullbackOf = (options: DifferentiateOptions, source = SOURCE) =>
  differentiate(source, { modes: ['pullback'], verifyIr: true, ...options });

const REQUESTS: readonly DifferentiateOptions[] = [
  { kernels: ['product'], wrt: ['k', 'a', 'b', 'y'], of: ['y'] },
  { kernels: ['softmax'], wrt: ['x'], of: ['y'], perThread: true },
  { kernels: ['smooth', 'relax', 'ragged', 'pairs', 'sums', 'tiled', 'untyped'], wrt: ['x'], of: ['y'] },
  { kernels: ['update', 'sweep', 'square'] },
  { kernels: ['views'], wrt: ['x', 'y'], of: ['y'] },
  { kernels: ['mix'], wrt: ['m', 'c.in'], of: ['c.out'] },
  { kernels: ['drift'], wrt: ['p.velocity'], of: ['p.position'] },
  { kernels: ['remember'], wrt: ['x', 'weights', 'history'], of: ['y', 'history'] },
  { kernels: ['ops::scale<__nv_bfloat16>'], wrt: ['w', 'x'], of: ['y'] },
  { kernels: ['ops::scale<float>'], wrt: ['w', 'x'], of: ['y'], deterministic: true },
];

describe('a pullback, called by hand', () => {
  let lines: string[] = [];
  beforeAll(async () => {
    const runner = await chooseRunner(tempFolder, undefined);
    const program = tempFolder.freshPath('program');
    const cuda = [SOURCE.text, ...REQUESTS.map((options) => pullbackOf(options).code), DRIVER].join('\n');
    expect(await runner.compile(cuda, [], program)).toEqual({ ok: true, output: '' });
    lines = (await tempFolder.run(program, [])).output.trim().split('\n');
  });

  it.each([...DRIVER.matchAll(/^ {4}\{"(.*)", \[\]/gm)].map(([, name]) => name))('%s', (name) => {
    expect(lines.find((line) => line.startsWith(`${name}: `)) ?? lines.at(-1)).toBe(`${name}: ok`);
  });

  it('names the arguments that are at fault', () => {
    expect(lines).toContain('kerngrad: product_backward: a and y must not overlap, unless they are one array');
    expect(lines).toContain('kerngrad: smooth_backward: x and y must not overlap');
    expect(lines).toContain('kerngrad: product_backward: the gradient of b overlaps another argument');
  });
});

it('lists the functions in the manifest, and the arrays that the backward reads', () => {
  const { companions, pullbacks } = pullbackOf({ kernels: ['update'] }).manifest;
  expect(companions).toEqual([]);
  expect(pullbacks).toMatchObject([{ primal: 'update', reads: ['rate'], writesAll: { state: {}, steps: {} } }]);
  expect(pullbacks[0]?.backward.parameters.map(({ role, name, of }) => `${role} ${of ?? name}`).slice(8)).toEqual([
    ...[
      'argument n',
      'argument rate',
      'length rate',
      'argument state',
      'length state',
      'argument steps',
      'length steps',
    ],
    ...['seed state', 'gradient rate', 'gradient state'],
  ]);
});

it.each([
  [
    '__global__ void f(const float* const* x, float* y) { *y = **x; }',
    /behind a pointer in 'x', and cannot be told its length/,
  ],
  ['__global__ void f(const float* x, int** count, float* y) { *y = *x * (**count)++; }', /must save an array behind/],
  ['__global__ void f(float* x, float* y) { *x = *x * *x * (x < y); *y = 1; }', /this relates 'x' to 'y'/],
  ['__device__ float f(float x) { return x * x; }', /is for kernels, and 'f' is not one/],
])('refuses %s', (text, message) => expect(() => pullbackOf({}, { path: 'f.cu', text })).toThrow(message));
