import { expect, test } from 'vitest';
import { differentiate } from '../src';

const text = `
__constant__ float gains[4];
__device__ float offsets[32];
__global__ void f(float* y) { y[threadIdx.x] = sinf(offsets[threadIdx.x]) * gains[1]; }`;

test.each([[['gains', 'offsets']], [['offsets', 'gains']]])('gradients of globals come in the order of %j', (wrt) => {
  const { code } = differentiate({ path: 'f.cu', text }, { modes: ['pullback'], wrt, of: ['y'] });
  const [head] = /\bf_backward\([^)]*\) \{/.exec(code);
  expect(head.match(/\w+(?=_grad\b)/g)).toEqual(wrt);
});
