import { parseModule, printModule } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultPasses, differentiate } from '../src';
import { readHeader } from '../src/files';
import { ROOT, useCommand } from './project';

const STRUCTS = `
enum class Law : unsigned char { linear, soft };
struct Spring { double k; const double* rest; Law law; };
__constant__ double damping[2];
template <int N> __device__ double force(const Spring& s, double x) {
  return s.law == Law::soft ? lgamma(x) * s.k : N * (x - s.rest[0]) * damping[1];
}
namespace sim { __global__ void step(Spring s, const double* x, double* y) { y[threadIdx.x] = force<3>(s, x[threadIdx.x]); } }`;

const NEWTON = `__device__ double cube_root(double a) {
  double x = 1;
  for (int i = 0; i < 50; i++) { double d = (x * x * x - a) / (3 * x * x); x -= d; if (fabs(d) < 1e-14) break; }
  return x;
}`;

const HALVES = `#include <cuda_fp16.h>
__global__ void scale(const __half* x, const __half* w, __half* y) { y[threadIdx.x] = x[threadIdx.x] * w[0]; }`;

const ROWS = `__global__ void rows(int n, float* x, float* y) {
  for (int j = 0; j < n; j++) x[j] = sinf(x[j]) * x[j / 2];
  y[threadIdx.x] = x[0];
}`;

const kernel = (name) => readFileSync(join(ROOT, 'e2e/kernels', name), 'utf8');

test.each([
  ['shared memory, and a deterministic launcher', kernel('stencil.cu'), { deterministic: true }],
  ['shuffles', kernel('layernorm.cu'), { kernels: ['layernorm'], modes: ['reverse'], withPrimal: true }],
  ['a loop in forward mode', kernel('bessel.cu'), { modes: ['reverse'], width: 2 }],
  ['checkpoints', kernel('oscillator.cu'), { modes: ['reverse'], tape: 'global' }],
  ['structs, templates and globals, to second order', STRUCTS, { order: 2, lineDirectives: 'k.cuh' }],
  ['a root', NEWTON, {}],
  ['16-bit floats and a workspace', HALVES, { workspace: true }],
  ['a pullback with a log and kept seeds', ROWS, { modes: ['pullback'] }],
  ['a batch', HALVES, { batch: { w: 2 }, modes: ['forward'] }],
])('printing and parsing around every pass changes no byte of the CUDA: %s', (_, text, options) => {
  const compile = (passes) => differentiate({ path: 'k.cu', text }, { ...options, passes, readFile: readHeader });
  let latest = { text: '', module: undefined };
  function throughText(module) {
    const printed = module === latest.module ? latest.text : printModule(module);
    if (printed !== latest.text) latest = { text: printed, module: parseModule({ path: 'k.kir', text: printed }) };
    return latest.module;
  }
  const passes = defaultPasses.map((pass) => ({
    ...pass,
    run: (module, context) => throughText(pass.run(throughText(module), context)),
  }));
  const expected = compile(undefined);
  const actual = compile(passes);
  expect(actual.code).toBe(expected.code);
  expect(actual.manifest).toEqual(expected.manifest);
});

describe('kerngrad opt', () => {
  const { project, bin } = useCommand();
  const SOURCE = `#ifndef SCALE
#define SCALE 2
#endif
__global__ void k(const float* x, float* y) { y[threadIdx.x] = SCALE * sinf(x[threadIdx.x]); }`;

  test('goes on from its own text, and from that of --print-after, to the CUDA that diff writes', () => {
    const p = project({ 'k.cu': SOURCE });
    const { stdout: code, stderr: printed } = p.kerngrad('diff k.cu --mode reverse --width 2 --print-after adjoint');
    expect(code).toContain('SCALE');
    p.kerngrad('opt k.cu --mode reverse --width 2 --stop-after activity -o a.kir');
    const { stdout: later } = p.kerngrad('opt a.kir --stop-after adjoint');
    expect(`// IR after adjoint\n${later}\n`).toBe(printed);
    expect(p.exec(process.execPath, [bin, 'opt', '-', '--emit', 'cuda'], printed).stdout).toBe(code);
    expect(p.kerngrad('opt a.kir --width 3').stderr).toContain("ran with another value of 'width'");
  });

  test('runs only the passes that are named', () => {
    const p = project({ 'k.cu': SOURCE });
    const { stdout } = p.kerngrad('opt k.cu --passes normalise-exits,flatten --emit brief');
    expect(stdout).toMatch(/= mul\(2\.0f, %\d+\)\n/);
    expect(stdout).not.toMatch(/alloc|k_b/);
  });

  test.each([
    ['opt bad.kir', 2, /bad\.kir:2:9: error: %y is not defined\n> 2 \| {3}yield %y\n.*\^/],
    ['opt k.cu --passes flatten', 1, /put 'normalise-exits' before it/],
    ['opt k.cu --passes flaten', 1, /there is no pass 'flaten'/],
    ['opt k.cu --passes normalise-exits,flatten,declare-companions --emit cuda', 1, /error: /],
    ['opt half-way.kir --emit cuda', 1, /does not say which passes it has been through/],
  ])('%s fails, and prints nothing', (words, status, message) => {
    const p = project({
      'k.cu': SOURCE,
      'bad.kir': 'device @f() {\n  yield %y\n}',
      'half-way.kir': 'device @f() <companion={mode=reverse, primal=f, public}> {}',
    });
    expect(p.kerngrad(words)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  });
});
