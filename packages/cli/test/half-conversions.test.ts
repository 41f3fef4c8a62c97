import { afterAll, expect, test } from 'vitest';
import { differentiate, type DifferentiateOptions } from '../src';
import { has, scratch } from './project';

/** As PyTorch builds its extensions. */
const SWITCHED_OFF = 'HALF_OPERATORS HALF_CONVERSIONS HALF2_OPERATORS BFLOAT16_OPERATORS BFLOAT16_CONVERSIONS'
  .split(' ')
  .map((name) => `-D__CUDA_NO_${name}__`);

const kernels = (T: string, word: string) => `namespace ${word}_kernels {
__global__ void pick(const ${T}* x, ${T}* y) { ${T} a[2] = {x[0], x[1]}; y[threadIdx.x] = a[threadIdx.x & 1]; }
__global__ void in_place(int n, ${T}* y) { for (int i = 0; i < n; i++) y[threadIdx.x] = __hmul(y[threadIdx.x], y[32 + i]); }
__global__ void scatter(const int* to, const ${T}* x, ${T}* y) { atomicAdd(&y[to[threadIdx.x]], __hmax(x[0], x[threadIdx.x])); }
__global__ void convert(const double* x, const int* n, ${T}* y) {
  y[threadIdx.x] = __hfma(__double2${word}(x[0]), __int2${word}_rn(n[0]), __uint2${word}_rn(__${word}2int_rz(y[threadIdx.x])));
}
__global__ void exchange(const ${T}2* x, ${T}* y) {
  __shared__ ${T} tile[32];
  tile[threadIdx.x] = __shfl_xor_sync(~0u, __low2${word}(__hmul2(x[threadIdx.x], x[0])), 1);
  __syncthreads();
  y[threadIdx.x] = __hgt(tile[0], tile[1]) ? tile[31 - threadIdx.x] : tile[threadIdx.x / 2];
}
__device__ ${T} update(${T} k, ${T}* y, int i) { y[1] = __hmul(y[i], k); return __hneg(y[2]); }
__device__ void deposit(${T} k, ${T}* y, int i) { atomicAdd(y + i, k); }
}
`;
const SOURCE = `#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n${kernels('__half', 'half')}${kernels('__nv_bfloat16', 'bfloat16')}`;

const p = scratch();
afterAll(p.remove);

test.skipIf(!has('nvcc'))('the output needs no operator or conversion of the 16-bit floats', () => {
  const variants: DifferentiateOptions[] = [
    { workspace: true },
    { deterministic: true, kernels: ['half_kernels::pick', 'bfloat16_kernels::exchange'] },
  ];
  for (const options of variants) {
    p.write('unit.cu', SOURCE + differentiate({ path: 'k.cu', text: SOURCE }, options).code);
    const flags = ['-std=c++17', '-arch=sm_80', '-ptx', '-O0', '-G', ...SWITCHED_OFF];
    expect(p.exec('nvcc', [...flags, 'unit.cu'])).toMatchObject({ status: 0, stderr: '' });
  }
});
