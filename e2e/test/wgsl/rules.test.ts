// What the rules promise, on a driver that may reorder arithmetic, round loosely and take every number for finite.
import { describe, expect, test } from 'vitest';
import { spelled } from '../../rules/program';
import { FORMATS, hasMpmath, probesFor } from '../../rules/range';
import { compile, device, floats, launcherOf, range } from './device';

/** Runs formulas of `x`, `y` and `z`. Gives each probe's value, and its derivative in one `variable` by both modes. */
async function evaluate(formulas, probes) {
  const branches = formulas.map((formula, which) => `if (which[i] == ${which}) out[i] = ${formula};`);
  const source = `__global__ void f(const int* which, const float* in, float* out) {
    int i = blockIdx.x; float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2]; ${branches.join(' else ')} }`;
  const launch = launcherOf(compile(source));
  const triples = (of) => floats(probes.flatMap((probe) => range(3).map((k) => of(probe, k))));
  const given = {
    which: Int32Array.from(probes, ({ index }) => index),
    in: triples(({ point }, k) => point[k] ?? 0),
    out: new Float32Array(probes.length),
  };
  const shape = { grid: probes.length, block: 1 };
  const tangent = { in_d: triples(({ variable, seed }, k) => (k === variable ? seed : 0)), out_d: given.out.slice() };
  const adjoint = { in_b: triples(() => 0), out_b: floats(probes.map(({ seed }) => seed)) };
  await launch('f_d', shape, { ...given, ...tangent });
  await launch('f_b', shape, { ...given, ...adjoint });
  return probes.map(({ variable }, i) => ({
    value: given.out[i],
    slopes: [tangent.out_d[i], adjoint.in_b[3 * i + variable]],
  }));
}

const WHOLE = range(200).map((i) => i + 1);
const FACTORS = [3, 7, 0.1875, 41, 1e6 + 3];

/** A formula, and points. Each has `x` and `y`, a value, and the derivative in `x` for a seed, which is 1 by default. */
const EXACT = {
  // Quotients and roots that are exact in CUDA, where a decision hangs on them.
  'x * floorf(x / y)': FACTORS.flatMap((y) => range(16).map((k) => [k * y, y, k * k * y, k])),
  'x * (int)(y / 7.0f)': WHOLE.map((k) => [1, 7 * k, k, k]),
  'x * ceilf(sqrtf(y)) + x * truncf(sqrtf(y))': WHOLE.map((k) => [1, k * k, 2 * k, 2 * k]),
  'y / (y + z) == 1.0f ? x : 0.0f': WHOLE.map((k) => [2, k, 2, 1]),
  'fmaxf(x, y / 3.0f)': WHOLE.map((k) => [k, 3 * k, k, 0.5]),
  'fabsf(x - sqrtf(25.0f * y * y))': WHOLE.map((k) => [5 * k, k, 0, 0]),
  'x / y > z ? x / y : 0.0f': range(300)
    .map((k) => [Math.fround(1 + k / 77), Math.fround(3 - k / 131)])
    .map(([x, y]) => [x, y, x / y, 0, 0]),
  'sqrtf(y) > z ? sqrtf(y) : x': range(300)
    .map((k) => Math.fround(1.5 ** (k - 150)))
    .map((y) => [0, y, Math.sqrt(y), 0]),
  // Kinks.
  'fminf(x, y)': [
    [2, 2, 2, 0.5],
    [0, -0, 0, 0.5],
    [2, NaN, 2, 1],
    [NaN, 2, 2, 0],
  ],
  'fabsf(x)': [
    [0, 0, 0, 0],
    [-0, 0, 0, 0],
  ],
  'sqrtf(x) + hypotf(x, y)': [[0, 0, 0, 0]],
  'powf(x, y)': [
    [0, 1, 0, 1],
    [0, 2, 0, 0],
    [0, 0, 1, 0],
  ],
  // The sign of a zero.
  'x * copysignf(1.0f, -0.0f * y)': [
    [2, 3, -2, -1],
    [2, 0, -2, -1],
    [2, -3, 2, 1],
  ],
  'x * copysignf(1.0f, -0.0f * i)': [[2, 0, -2, -1]],
  'x * copysignf(1.0f, y + 0.0f)': [[2, -0, 2, 1]],
  'x * copysignf(1.0f, 0.0f - y)': [
    [2, 0, 2, 1],
    [2, -0, 2, 1],
  ],
  'x * copysignf(1.0f, -y)': [
    [2, 0, -2, -1],
    [2, -0, 2, 1],
  ],
  'x * copysignf(1.0f, -(y - z))': [[2, 0, -2, -1]],
  'x * copysignf(1.0f, -(y + z))': [
    [2, 0, -2, -1],
    [2, -0, -2, -1],
  ],
  'signbit(y * z) ? x : 0.0f': [
    [2, -3, 2, 1],
    [2, 3, 0, 0],
  ],
  'signbit(y < 1.0f ? -0.0f : 0.0f) ? x : 0.0f': [
    [2, 0, 2, 1],
    [2, 3, 0, 0],
  ],
  'signbit((y > 0.0f) * y) ? x : 0.0f': [[2, -3, 2, 1]],
  'signbit(ceilf(y)) && signbit(truncf(y)) && signbit(rintf(y)) && signbit(roundf(y)) ? x : 0.0f': [[2, -0.25, 2, 1]],
  'signbit(sinf(y)) && signbit(tanf(y)) && signbit(sqrtf(y)) && signbit(atanf(y)) && signbit(asinf(y)) ? x : 0.0f': [
    [2, -0, 2, 1],
  ],
  'signbit(expm1f(y)) && signbit(log1pf(y)) && signbit(erff(y)) && signbit(sinpif(y)) ? x : 0.0f': [[2, -0, 2, 1]],
  'atan2f(-y, -1.0f) < 0.0f ? x : 0.0f': [
    [2, 0, 2, 1],
    [2, -0, 0, 0],
  ],
  '1.0f / -(y - z) < 0.0f ? x : 0.0f': [[2, 0, 2, 1]],
  '1.0f / (y + 0.0f) < 0.0f ? x : 0.0f': [[2, -0, 0, 0]],
  // Comparisons with NaN.
  'y != 0.0f ? x : 0.0f': [[2, NaN, 2, 1]],
  'y != z ? x : 0.0f': [[2, NaN, 2, 1]],
  '(bool)y ? x : 0.0f': [[2, NaN, 2, 1]],
  '!(y < z) && !(y >= z) && !(y == z) ? x : 0.0f': [[2, NaN, 2, 1]],
  'x < y ? x : y': [
    [2, NaN, NaN, 0],
    [NaN, 2, 2, 0],
  ],
  'x > y ? x : y': [
    [2, NaN, NaN, 0],
    [NaN, 2, 2, 0],
  ],
  // Zero wins, and a seed that is not finite shows.
  'x * y': [
    [2, Infinity, Infinity, 0, 0],
    [2, NaN, NaN, 0, 0],
    [2, 0, 0, 0, Infinity],
    [2, 3, 6, NaN, NaN],
  ],
  'logf(x)': [
    [0, 0, -Infinity, 0, 0],
    [-1, 0, NaN, 0, 0],
    [1, 0, 0, Infinity, Infinity],
  ],
  'y > 0.0f ? sqrtf(x) / z : x': [[-1, 0, -1, 1]],
  'expf(x + y) + expf(x * x + y) * x': [[2, -Infinity, 0, 0]],
  'x / y': [
    [2, Infinity, 0, 0],
    [0, 0, NaN, 0, 0],
  ],
  'x * y * (x + y) * (x - y) * sinf(x * y) * expf(y)': [
    [2, Infinity, NaN, 0, 0],
    [2, NaN, NaN, 0, 0],
  ],
  // Rounding that is meant.
  'x * ((y + 12582912.0f) - 12582912.0f)': [[1, 2.75, 3, 3]],
  'x * (((y + 1.0f) - y) - 1.0f)': [[1, 2 ** 25, -1, -1]],
};

describe.skipIf(!device)('on Dawn', () => {
  test('ties, zeros, infinities and NaNs are as in CUDA', async () => {
    const probes = Object.entries(EXACT).flatMap(([formula, points], index) =>
      points.map(([x, y, value, slope, seed = 1]) => ({
        formula,
        index,
        point: [x, y],
        variable: 0,
        seed,
        value,
        slope,
      })),
    );
    const results = await evaluate(Object.keys(EXACT), probes);
    const wrong = probes.flatMap(({ formula, point, value, slope }, i) => {
      const got = [results[i].value, ...results[i].slopes];
      return String(got) === String([Math.fround(value), slope, slope]) ? [] : `${formula} at ${point}: ${got}`;
    });
    expect(wrong).toEqual([]);
  });

  test.skipIf(!hasMpmath)(
    'the rules are right over the range of normal floats (needs Python with mpmath)',
    async () => {
      const { table, probes: all } = probesFor('float');
      const hasNormalInverse = (x) => Math.abs(Math.log2(Math.abs(x))) <= 126;
      const isLacking = (call) => /^([jy][01n]|cyl_bessel)/.test(call);
      const probes = all.filter(({ call, point }) => !isLacking(call) && point.every(hasNormalInverse));
      const results = await evaluate(
        table.map(([call]) => (isLacking(call) ? 'x' : spelled(call, 'float'))),
        probes,
      );
      const wrong = probes.flatMap(({ call, point, variable, seed, expected }, i) => {
        const allowed = FORMATS.float.tolerance * Math.abs(expected) + 2 ** -125;
        const { slopes } = results[i];
        const agrees = slopes.every((got) => Math.abs(got - expected) <= allowed);
        return agrees ? [] : `${call} at ${point}, by ${'xyz'[variable]} times ${seed}: ${slopes}, not ${expected}`;
      });
      expect(probes.length).toBeGreaterThan(2000);
      expect(wrong).toEqual([]);
    },
  );
});
