import { expect, test } from 'vitest';
import { useCommand } from './project';

const { project } = useCommand();

const SOURCE = `__global__ void step(int n, float* x) {
  for (int j = 1; j < n; j++) x[j] = sinf(x[j]) * x[j / 2];
}`;

test("explain gives a pullback's path, and what its fallback saves", () => {
  const p = project({ 'k.cu': SOURCE });
  const { stdout } = p.kerngrad('explain k.cu --mode pullback');
  expect(stdout).toMatch(/^Pullback of step: always the per-thread adjoint: \S/);
  expect(stdout).toMatch(/k\.cu:2 +memory x +saved /);
  const { adjoints } = JSON.parse(p.kerngrad('explain k.cu --mode pullback --json').stdout);
  expect(adjoints).toMatchObject([{ name: 'step_backward', primal: 'step', pullback: { path: 'per-thread' } }]);
});

test('a sum over pairs is swept once for each side', () => {
  const p = project({
    'k.cu': `__global__ void pairs(int n, const float* a, const float* b, float* y) {
      float sum = 0;
      for (int j = 0; j < n; j++) sum += sinf(a[blockIdx.x] - b[j]);
      y[blockIdx.x] = sum;
    }`,
  });
  expect(p.kerngrad('explain k.cu --mode pullback --wrt a,b').stdout).toContain('sweeps the pairs for the gradient of');
});

test('a recurrence says what is saved, which sums are atomic, and why it falls back', () => {
  const p = project({
    'k.cu': `__global__ void scan(int n, int width, const float* w, const float* x, float* y) {
      float h = 0;
      for (int t = 0; t < n; t++) y[t * width + threadIdx.x] = h = tanhf(*w * h + x[t * width + threadIdx.x]);
    }`,
  });
  const { stdout } = p.kerngrad('explain k.cu --mode pullback --wrt w,x');
  expect(stdout).toMatch(/line 3 is a recurrence; the forward saves h .* every 8 steps.* to the gradient of w\b/s);
  expect(p.kerngrad('explain k.cu --mode pullback --wrt w,x --deterministic').stdout).toMatch(
    /always the per-thread adjoint: --deterministic needs exact sums/,
  );
});
