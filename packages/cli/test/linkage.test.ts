// A companion is declared as its primal is, and builds and links wherever that does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { differentiate, type DifferentiateOptions } from '../src';
import { ROOT, has, scratch } from './project';

const generate = (text: string, options: DifferentiateOptions = {}) =>
  differentiate({ path: 'k.cu', text }, { verifyIr: true, ...options }).code;

const SQUARE = '(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] * x[0]; }';
const PROTOTYPE = '(const float* x, float* y);';

test.each([
  `extern "C" __global__ void f${SQUARE}`,
  `extern "C" { __global__ void f${SQUARE} }`,
  `extern "C" { namespace a { __global__ void f${SQUARE} } }`,
  `extern "C" __global__ void f${PROTOTYPE} __global__ void f${SQUARE}`,
])('the companions of %s have C linkage', (source) => {
  expect(generate(source).match(/^extern "C" __global__ .* f_[db]\(/gm)).toHaveLength(2);
});

test.each([
  `extern "C" { int other; } __global__ void f${SQUARE}`,
  `extern "C" { extern "C++" { __global__ void f${SQUARE} } }`,
  `extern "C" __global__ void f(int); __global__ void f${SQUARE}`,
])('those of %s have not', (source) => expect(generate(source)).not.toContain('extern "C"'));

test('a standalone output keeps the linkage of the primal', () => {
  expect(generate(`extern "C" { __global__ void f${SQUARE} }`, { standalone: true })).toMatch(
    /extern "C" \{\s*__global__ void f\(/,
  );
});

test('parameters that outgrow a kernel once they have shadows are refused', () => {
  const source = `struct Table { float at[5000]; };
    __global__ void f(Table table, float* y) { y[0] = table.at[threadIdx.x]; }`;
  expect(() => generate(source, { wrt: ['table'] })).toThrow(/'f_d' take 40016 bytes/);
  expect(generate(source, { wrt: ['table'], modes: ['reverse'] })).toContain('Table* table_b');
});

describe.skipIf(!has('nvcc'))('nvcc', () => {
  const p = scratch();
  afterAll(p.remove);
  const nvcc = (...args: string[]) =>
    p.exec('nvcc', ['-std=c++17', '-arch=sm_90', '-Werror', 'all-warnings', '-Xcompiler', '-Wall,-Werror', ...args]);
  const CLEAN = { status: 0, stderr: '' };

  test('links two units that each have their own kernels', () => {
    const source = `static __global__ void plain${SQUARE}
      static __global__ void declared${PROTOTYPE} __global__ void declared${SQUARE}
      template <class T> static __global__ void own(const T* x, T* y) { *y = *x * *x; }
      template <class T> __global__ void generic(const T* x, T* y) { *y = *x * *x; }
      namespace { __global__ void unnamed${SQUARE} }
      namespace { namespace device { __global__ void nested${SQUARE} } }
      namespace outer { namespace { namespace inner { __global__ void deep${PROTOTYPE} } } }
      __global__ void outer::inner::deep${SQUARE}`;
    const kernels = 'plain declared own<float> generic<float> unnamed device::nested outer::inner::deep'.split(' ');
    const launches = kernels.flatMap((name) => [
      `${name}<<<1, 1>>>(v, v);`,
      `${name.replace(/<.*|$/, '_b$&')}<<<1, 1>>>(v, v, v, v);`,
    ]);
    p.write('kernels.cuh', `${source}\n${generate(source, { kernels, workspace: true })}`);
    p.write('unit.cu', `#include "kernels.cuh"\n[[maybe_unused]] static void use(float* v) { ${launches.join('\n')} }`);
    p.write('other.cu', p.read('unit.cu'));
    expect(nvcc('-c', 'unit.cu', 'other.cu')).toMatchObject(CLEAN);
    expect(p.exec('ld', ['-r', 'unit.o', 'other.o', '-o', 'both.o'])).toMatchObject(CLEAN);
  });

  test('links a relocatable debug build', () => {
    const source = `${readFileSync(join(ROOT, 'e2e/kernels/bessel.cu'), 'utf8')}
      __global__ void in_step(const double* z, double* out) { double j = bessel_j(2, z[0]); __syncthreads(); out[0] = j; }`;
    p.write('debug.cu', source + generate(source, { kernels: ['bessel', 'in_step'] }));
    expect(nvcc('-rdc=true', '-G', '-dlink', 'debug.cu')).toMatchObject(CLEAN);
  });

  test('makes the companions of a dependent launch wait before they read', () => {
    const source = `__device__ void wait() { cudaGridDependencySynchronize(); }
      extern "C" __global__ void f(const float* x, float* y) { wait(); *y = *x * *x; }`;
    p.write('dependent.cu', source + generate(source, { kernels: ['f'] }));
    expect(nvcc('-ptx', 'dependent.cu')).toMatchObject(CLEAN);
    const entries = p.read('dependent.ptx').split('.entry ').slice(1);
    const firstSteps = entries.map((text) => [
      /^\w+/.exec(text)?.[0],
      /griddepcontrol.wait|ld\.global/.exec(text)?.[0],
    ]);
    expect(firstSteps).toEqual(['f', 'f_d', 'f_b'].map((name) => [name, 'griddepcontrol.wait']));
  });
});
