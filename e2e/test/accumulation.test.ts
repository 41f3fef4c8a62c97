// The cases prove each way of accumulating right. This shows that the kernels meant for one really get it.
import { differentiate } from '@kerngrad/cli';
import { decisionsFrom } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { E2E_FOLDER, readIfThere, specBeside } from '../src/cases';

function adjointOf(text, options) {
  const { code, module } = differentiate({ path: 'k.cu', text }, { modes: ['reverse'], ...options });
  const adjoint = module.functions.find(({ companion }) => companion?.public);
  const sums = decisionsFrom(module, adjoint).filter(({ subject }) => subject === 'accumulation');
  return { body: code.slice(code.indexOf('// Adjoint of')), choices: sums.map(({ choice }) => choice) };
}

function benchmark(name) {
  const path = join(E2E_FOLDER, 'kernels', `${name}.cu`);
  const { kernel, wrt, of } = specBeside(path);
  return adjointOf(readFileSync(path, 'utf8'), { kernels: [kernel], wrt, of });
}

test.each([
  ['biot_savart', 'variants/gravity', 'lane rotation'],
  ['asian', 'variants/short_rate', 'block sum'],
  ['stencil', 'variants/diffusion', 'own plane'],
  ['layernorm', 'variants/rmsnorm', 'merged'],
  ['matmul', 'variants/linear', 'gather'],
  ['splat', 'variants/fog', 'warp sum in step'],
])('%s and %s both get: %s', (first, second, choice) => {
  expect(benchmark(first).choices).toContain(choice);
  expect(benchmark(second).choices).toContain(choice);
});

const tiledProduct = (depth) => `__global__ void f(int n, const float* A, const float* B, float* C) {
  __shared__ float a[16][${depth}], b[${depth}][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int t = 0; t < n; t += ${depth}) {
    for (int k = 0; k < ${depth}; k += 16) {
      a[y][k + x] = A[row * n + t + k + x];
      b[k + y][x] = B[(t + k + y) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < ${depth}; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  C[row * n + column] = sum;
}`;

test('a gather is planned only where some block can run it', () => {
  expect(adjointOf(tiledProduct(16)).choices).toContain('gather');
  expect(adjointOf(tiledProduct(32)).choices).not.toContain('gather');
});

test('a float4 travels round the ring, and takes one atomic', () => {
  const { body } = benchmark('variants/gravity');
  expect(body).toContain('body_x = kerngrad::ring_pass(');
  expect(body).toContain('kerngrad::add_vector(');
});

const kernel = (statements) => `__global__ void f(int n, const int* index, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  ${statements}
}`;

test.each([
  ['y[i] = x[i];', true],
  ['y[2 * i] = x[i]; y[2 * i + 1] = x[0];', true],
  ['if (i < n) { y[i] = x[i]; y[n + i] = x[0]; }', true],
  ['for (; i < n; i += gridDim.x * blockDim.x) y[i] = x[i];', true],
  ['y[i / 2] = x[i / 2];', false],
  ['y[index[i]] = x[0];', false],
  ['y[threadIdx.x * 0x40000000u] = x[0];', false],
  ['y[threadIdx.x + 1u] = x[0]; y[threadIdx.x + 1u + -1] = x[0];', false],
  ['y[i] = x[i]; y[i + 1] = x[i + 1];', false],
  ['y[blockIdx.x + threadIdx.x] = x[0];', false],
  ['y[threadIdx.x + 2 * index[i]] = x[0];', false],
  ['for (int k = 0; k < n; k++) y[i + k] = x[i + k];', false],
])('whether one thread owns each seed of %s: %s', (statements, isOwned) => {
  expect(/take(_vector<\d>)?\([^;]*, owns_/.test(adjointOf(kernel(statements)).body)).toBe(isOwned);
});

test.each([
  ['y[i] = x[2 * i] * x[2 * i + 1];', true],
  ['if (i < n) y[i] = x[2 * i] * x[2 * i + 1];', true],
  ['y[i] = sin(x[i]);', false],
  ['y[i] = x[i] * x[i + 1];', false],
  ['y[i] = x[2 * threadIdx.x] * x[2 * threadIdx.x + 1];', false],
  ['y[i] = x[2 * index[i]] * x[2 * index[i] + 1];', false],
])('whether a thread adds plainly to the gradient of %s: %s', (statements, isOwned) => {
  const { body, choices } = adjointOf(kernel(statements));
  expect(body.includes('owns_x_b')).toBe(isOwned);
  expect(choices.includes('own element')).toBe(isOwned);
});

test.each([
  ['scaled_pairs', 'take_vector<2>(', 'add_own_vector('],
  ['gated_packs', 'load_vector<8>(', 'take_vector<4>(', 'add_own_vector('],
  ['packed_rows', 'take_vector<4>(', 'add_own_vector(', 'add_vector('],
])('%s touches its shadows only with whole accesses', (name, ...calls) => {
  const text = readFileSync(join(E2E_FOLDER, 'cases', 'vectors.cu'), 'utf8');
  const { body } = adjointOf(text, {
    kernels: [name],
    includeDirs: [join(E2E_FOLDER, 'cases')],
    readFile: readIfThere,
  });
  for (const call of calls) expect(body).toContain(call);
  expect(body).not.toMatch(/atomicAdd|take\(/);
});

test.each([
  ['y[i] = r;', true],
  ['y[i] = r < 2 ? r : 0;', false],
])('whether a root and a division become one rsqrt before %s: %s', (use, isReplaced) => {
  const { body } = adjointOf(kernel(`double r = 3 / sqrt(x[i]); ${use}`));
  expect(body.includes('rsqrt(')).toBe(isReplaced);
});

test.each([
  ['struct alignas(16) Pack { float v[4]; };', 'load_aligned<4>(', 'store_aligned('],
  ['struct Pack { float v[4]; };', 'load_vector<4>(', 'store_vector('],
])('the forward that saves keeps the whole accesses of %s', (pack, ...calls) => {
  const text = `${pack}
    __global__ void f(int n, const Pack* x, Pack* y) {
      float sum = 0;
      for (int j = 0; j < n; j++) {
        const Pack p = x[blockIdx.x * n + j];
        for (int k = 0; k < 4; k++) sum += p.v[k];
      }
      for (int j = 0; j < n; j++) {
        Pack p = x[blockIdx.x * n + j];
        for (int k = 0; k < 4; k++) p.v[k] /= sum;
        y[blockIdx.x * n + j] = p;
      }
    }`;
  const { code } = differentiate({ path: 'k.cu', text }, { modes: ['pullback'], wrt: ['x'] });
  const [saving] = code.match(/ f_saving\([^]*?^}/m);
  for (const call of calls) expect(saving).toContain(call);
});
