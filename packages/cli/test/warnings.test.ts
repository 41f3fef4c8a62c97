import { describe, expect, test } from 'vitest';
import { differentiate, type DifferentiateOptions } from '../src';

const messages = (text: string, options: DifferentiateOptions = {}) =>
  differentiate({ path: 'k.cu', text }, options).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

describe('data that is passive by default', () => {
  const step = `struct Particles { float *at, *speed; int* kind; };
    __global__ void step(Particles p, float dt, const float* force, float* work) {
      p.speed[0] += dt * force[0];
      work[0] = p.at[0] * force[0];
    }`;

  test('earns a warning where it is an array in a struct, or a variable that is written', () => {
    expect(messages(step)).toEqual([expect.stringMatching(/^warning: 'step' treats 'p' as passive/)]);
    expect(messages(step, { wrt: ['force'] })).toHaveLength(1);
    expect(
      messages('__device__ float last; __global__ void f(const float* x, float* y) { *y = *x * last; last = *x; }'),
    ).toEqual([expect.stringMatching(/^warning: 'f' treats 'last' as passive/)]);
  });

  test('earns a note where it is a struct of numbers', () => {
    expect(messages('__global__ void f(float2 s, const float* x, float* y) { *y = s.x + *x * s.y; }')).toEqual([
      expect.stringMatching(/^note: 'f' treats 's' as passive/),
    ]);
  });

  test('earns nothing once the roles are named', () => {
    expect(messages(step, { wrt: ['force'], of: ['work'] })).toEqual([]);
    expect(messages(step, { wrt: ['force', 'p'] })).toEqual([]);
  });

  test('earns nothing where it is a number, a constant or integers', () => {
    const source = `struct Shape { int n; const int* rows; float unused; };
      __constant__ float weights[4];
      __global__ void f(Shape s, float k, const float* x, float* y) { y[s.n] = k * weights[1] * x[s.rows[0]]; }`;
    expect(messages(source)).toEqual([]);
  });
});

describe('an output that is given only passive values', () => {
  test.each(['p[threadIdx.x] += 1;', 'atomicAdd(p, 1.0f);', 'p[0] = 1;'])('keeps its own derivative: %s', (body) => {
    expect(messages(`__global__ void f(float* p) { ${body} }`, { wrt: ['p'], of: ['p'] })).toEqual([]);
  });

  test('earns a warning if it is no independent itself', () => {
    expect(messages('__global__ void f(float k, const float* x, float* y) { *y = k; }', { wrt: ['x'] })).toEqual([
      "warning: what 'f' writes to 'y' does not depend on any independent",
    ]);
  });
});
