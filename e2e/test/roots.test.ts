import { differentiate } from '@kerngrad/cli';
import { describe, expect, it } from 'vitest';

const secant = (pragma: string, step: string) => ({
  path: 'secant.cu',
  text: `__device__ double solve(double a, double w) {
  double t0 = 1, t1 = 2, r0 = a - 4, r1 = 2 * a + 3;
${pragma}
  for (int k = 0; k < 20; k++) {
    double t2 = ${step};
    t0 = t1, r0 = r1, t1 = t2, r1 = t2 * t2 * t2 + a * t2 - 5;
  }
  return w * t1;
}`,
});

const PLAIN = 't1 - r1 * (t1 - t0) / (r1 - r0)';

describe('a secant loop', () => {
  it.each([PLAIN, '(t0 * r1 - t1 * r0) / (r1 - r0)', `r1 == r0 ? t1 : ${PLAIN}`])('asks for the mark: %s', (step) => {
    expect(differentiate(secant('', step)).diagnostics).toMatchObject([
      {
        severity: 'warning',
        location: { line: 4 },
        remedy: expect.stringContaining('#pragma kerngrad root') as string,
      },
    ]);
  });

  it('does not ask once it is marked, or if it is passive', () => {
    expect(differentiate(secant('#pragma kerngrad root', PLAIN)).diagnostics).toEqual([]);
    expect(differentiate(secant('', PLAIN), { wrt: ['w'] }).diagnostics).toEqual([]);
  });

  it('rejects a tolerance that is no positive number', () => {
    expect(() => differentiate(secant('#pragma kerngrad root tight', PLAIN))).toThrow("'tight' is not a tolerance");
  });
});
