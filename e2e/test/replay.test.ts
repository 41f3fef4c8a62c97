/** An adjoint takes the branch that its primal took, where the compiler fuses products into sums. */
import { differentiate } from '@kerngrad/cli';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { E2E_FOLDER } from '../src/cases';

const SOURCE = join(E2E_FOLDER, 'test/replay.cu');
const folder = mkdtempSync(join(tmpdir(), 'kerngrad-replay-'));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (command: string, ...args: string[]) => spawnSync(command, args, { cwd: folder, encoding: 'utf8' });
const fuses = /__FP_FAST_FMAF/.test(run('g++', '-march=native', '-dM', '-E', '-x', 'c++', '/dev/null').stdout);

// In float, 0.1 * 10 rounds to 1, and the fused 0.1 * 10 - 1 is positive.
const DRIVER = `#include <cmath>
#include <cstdio>
#define __global__ __attribute__((noipa))
#define __device__
#define __noinline__
#define __trap __builtin_trap
struct { unsigned x, y, z; } threadIdx{0, 0, 0}, blockIdx{0, 0, 0}, blockDim{1, 1, 1}, gridDim{1, 1, 1};
template <class T> T atomicAdd(T* sum, T term) { return (*sum += term) - term; }
#include "${SOURCE}"
#include "replay.ad.cuh"
#define SHOW(f) {                                            \\
    float x = 0.1f, x_b = 0, t = 0, y = 0, y_b = 1;          \\
    f##_b(3, &x, &x_b, 10, 1, &t, &y, &y_b);                 \\
    f(3, &x, 10, 1, &t, &y);                                 \\
    printf(#f " %.4g %.4g\\n", y / x, x_b);                  \\
  }
int main() { SHOW(stored) SHOW(returned) SHOW(scaled_again) SHOW(tie) SHOW(in_a_loop) SHOW(fused) }
`;

it.skipIf(!fuses)(
  'gives the derivative of the line that the primal was on (needs a CPU with fused multiply-adds)',
  () => {
    const source = { path: SOURCE, text: readFileSync(SOURCE, 'utf8') };
    const kernels = ['stored', 'returned', 'scaled_again', 'tie', 'in_a_loop', 'fused'];
    const { code } = differentiate(source, { kernels, wrt: ['x'], of: ['y'], modes: ['reverse'] });
    writeFileSync(join(folder, 'replay.ad.cuh'), code);
    writeFileSync(join(folder, 'main.cpp'), DRIVER);
    expect(run('g++', '-std=c++17', '-O2', '-march=native', 'main.cpp', '-o', 'main')).toMatchObject({ status: 0 });
    expect(run('./main').stdout.trim().split('\n')).toEqual([
      'stored 1 1',
      'returned 1 1',
      'scaled_again 1 1',
      'tie 0 5',
      'in_a_loop 3 3',
      'fused 0 0',
    ]);
  },
);

// nvcc fuses these in the primal, but not across the branches that a companion adds.
it.each([
  'float v = __shfl_xor_sync(~0u, x[i], 1);',
  '__shared__ float s[32]; s[i] = x[i]; __syncthreads(); float v = s[n - 1 - i]; __syncthreads();',
])('keeps a product that decides a comparison inside its sum, across %s', (exchange) => {
  const text = `__global__ void f(int n, const float* x, float gain, float limit, float* y) {
    int i = threadIdx.x;
    if (i < n) { float t = x[i] * gain; ${exchange} y[i] = t - limit > 0 ? 0.0f : v; }
  }`;
  const { code } = differentiate({ path: 'f.cu', text }, { wrt: ['x'], of: ['y'] });
  expect(new Set(code.match(/\S+ \S+ - limit > 0/g))).toEqual(new Set(['* gain - limit > 0']));
});
