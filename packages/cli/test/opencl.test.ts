import { existsSync } from 'node:fs';
import { differentiate, loadTarget } from '@kerngrad/compiler';
import { describe, expect, test, vi } from 'vitest';
import { blocksOf, useCommand } from './project';

const target = await loadTarget('opencl');
const compile = (text, options = {}) => differentiate({ path: 'k.cu', text }, { target, ...options });

test.each([
  ['float* p = n ? x : tile; tile[0] = 1; y[0] = *p;', /may lead to shared or to global memory/],
  ['y[0] = x[0] * j0f(n);', /no 'j0'/],
  ['y[0] = x[0] * rows[n][0];', /cannot hold pointers/],
  ['while (atomicCAS(flag, 0, 1)); y[0] += x[0]; atomicExch(flag, 0);', /waits for another thread/],
  [
    'volatile float* v = tile; if (threadIdx.x) { while (v[0] == 0); y[0] = x[0]; } else v[0] = 1;',
    /waits for another thread/,
  ],
  ['y[0] = x[0]; __threadfence();', /no '__threadfence'/],
])('%s is refused at its line', (line, message) => {
  const text = `__global__ void k(int n, int* flag, const int* const* rows, float* x, float* y) {
    __shared__ float tile[4];
    ${line}
  }`;
  const diagnostic = { message: expect.stringMatching(message), remedy: expect.any(String) };
  expect(() => compile(text, { modes: ['forward'] })).toThrow(
    expect.objectContaining({
      failure: 'unsupported',
      diagnostics: [expect.objectContaining({ ...diagnostic, location: expect.objectContaining({ line: 3 }) })],
    }),
  );
});

test('the manifest gives each argument of each kernel', () => {
  const { kernels } = compile(`
    struct View { const float* data; bool on; };
    __constant__ float gain;
    __global__ void kernel(View v, float* y) {
      extern __shared__ float tile[];
      tile[threadIdx.x] = v.on ? gain * v.data[threadIdx.x] : 0;
      __syncthreads();
      y[threadIdx.x] = tile[0] * tile[1];
    }`).manifest;
  expect(kernels.map(({ name, role }) => `${name} ${role}`)).toEqual([
    'kernel_2 primal',
    'kernel_d tangent',
    'kernel_b adjoint',
  ]);
  expect(kernels[0].arguments).toMatchObject([
    { kind: 'buffer', name: 'v_data', type: '__global const float*', variable: 'v', parameter: 0, path: ['data'] },
    { kind: 'value', name: 'v_on', type: 'uchar', path: ['on'] },
    { kind: 'buffer', name: 'y', role: 'primal' },
    { kind: 'buffer', variable: 'gain' },
    { kind: 'shared', copies: 1 },
    { kind: 'status' },
  ]);
  expect(kernels[2].arguments).toContainEqual(
    expect.objectContaining({ name: 'y_b', role: 'adjoint', of: 'y', use: 'writes' }),
  );
  // This adjoint needs none of the last three, and takes them all the same.
  const names = kernels[2].arguments.map(({ name, kind }) => (kind === 'shared' ? kind : name));
  expect(names).toEqual(['v_data', 'v_on', 'y', 'y_b', 'shared_bytes', 'gain', 'shared', 'shared', 'status']);
});

test('the primal traps where its arrays must be distinct', () => {
  const { kernels } = compile(
    '__global__ void k(int n, const float* x, float* y) { for (int i = 0; i < n; i++) y[i] = x[n - i] * x[0]; }',
  ).manifest;
  expect(kernels[0].traps).toEqual(['kerngrad: k needs x and y to be distinct']);
});

test('no barrier stands in a branch, and a loop of them is always entered, since PoCL miscompiles the rest', () => {
  const { code } = compile(
    `__global__ void k(int n, const float* x, float* y) {
    __shared__ float first;
    for (int i = 0; i < n; i++) {
      if (threadIdx.x == 0) first = x[i];
      if (i % 2 == 0) __syncthreads();
      y[threadIdx.x] += first * first;
      __syncthreads();
    }
  }`,
    { modes: ['forward'] },
  );
  expect(code).toMatch(/__local volatile float first;[^]*going = true[^]*^ {4}barrier/m);
  expect(code).not.toMatch(/^ {6,}barrier|\) barrier/m);
});

test('a warp that passes values through volatile global memory gets barriers, in the primal too', () => {
  const { code } = compile('__global__ void k(volatile float* y) { y[threadIdx.x] += y[threadIdx.x ^ 1]; }', {
    modes: ['forward'],
  });
  expect(code).toMatch(/void k\([^}]*\^ 1\][^}]*barrier\(.*GLOBAL[^}]*\] = [^}]*barrier/);
});

const WARPS = `
struct Pair { float a, b; };
__constant__ float gains[2] = {0.5f, 3.0f};

// Rows of unequal lengths, a warp to each. The last warp is partial, and returns.
__global__ void warps(int rows, float k, const Pair* x, float* y) {
  extern __shared__ float sums[];
  const int row = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  const unsigned even = __ballot_sync(0xffffffffu, lane % 2 == 0);
  const Pair own = x[threadIdx.x];
  float v = k * (&own.a)[lane % 3 / 2] + gains[lane % 2];
  for (int step = 0; step <= row; step++) v = sinf(v) + __shfl_down_sync(0xffffffffu, v, 1, 8);
  if (lane % 2 == 0) v *= __shfl_sync(even, x[threadIdx.x].b, lane / 4 * 2);
  int halvings = 0;
  for (float left = 1 + lane; halvings < 40 && left > 1.1f; left /= 2) halvings++;
  sums[threadIdx.x] = v;
  const int count = __syncthreads_count(lane < 3);
  y[threadIdx.x] = v * sums[(threadIdx.x + count + halvings) % (32 * rows)];
}

// Every thread stores to y[2], but only the first has seen what the adjoint must put back.
__global__ void overwrites(const float* x, float* y, float* z) {
  const float v = y[threadIdx.x] * x[threadIdx.x];
  __syncthreads();
  y[2] = x[0] * x[1];
  __syncthreads();
  z[threadIdx.x] = v * y[35 - threadIdx.x];
}

__global__ void guarded(const float* x, float* y) {
  assert(threadIdx.x < 3);
  y[threadIdx.x] = x[threadIdx.x];
}`;

describe.skipIf(!existsSync('/etc/OpenCL/vendors/pocl.icd') || !existsSync('/usr/include/CL/cl.h'))('PoCL', () => {
  const { project } = useCommand();

  test('warps, barriers and early returns give what the source does, and its derivatives', () => {
    const { status, stdout } = project({ 'k.cu': WARPS }).kerngrad(
      'check k.cu --target opencl --kernel warps --wrt k,x --grid 1 --block 72 --shared-bytes 256 --no-probes',
      ...['-a', 'rows=2', '-a', 'k=0.7', '-a', '*=[72]'],
    );
    expect(stdout).toMatch(/\(OpenCL\)\n[^]* k .* ok\n +x\.a .* ok\n +x\.b .* ok\n/);
    expect(status).toBe(0);
  });

  test('a store that all threads make is undone', () => {
    const { status, stdout } = project({ 'k.cu': WARPS }).kerngrad(
      'check k.cu --target opencl --kernel overwrites --mode reverse --grid 1 --block 36 --no-probes -a *=[36]',
    );
    expect(stdout).toMatch(/overwrites: passed/);
    expect(status).toBe(0);
  });

  test('a trap is reported by its message', () => {
    const { status, stdout } = project({ 'k.cu': WARPS }).kerngrad(
      'bench k.cu --target opencl --kernel guarded --grid 1 --block 4 -a *=[4]',
    );
    expect(stdout).toMatch(/guarded stops: the assertion at k.cu:\d+ fails/);
    expect(status).toBe(4);
  });

  test('without a driver, check says what to install', () => {
    const p = project({ 'k.cu': WARPS });
    vi.stubEnv('OCL_ICD_VENDORS', p.cwd);
    const { status, stderr } = p.kerngrad('check k.cu --target opencl --kernel guarded --grid 1 --block 2 -a *=[4]');
    vi.unstubAllEnvs();
    expect(stderr).toMatch(/OpenCL finds no device[^]*pocl-opencl-icd/);
    expect(status).toBe(1);
  });
});

test('the manual shows what is written', () => {
  const blocks = blocksOf('targets.md');
  const { code } = compile(blocks.find(({ file }) => file === 'square.cu').text, { modes: ['reverse'] });
  expect(code).toContain(blocks.find(({ text }) => text.startsWith('__kernel')).text.replace(/ \{ \.\.\. \}\n$/, ''));
});
