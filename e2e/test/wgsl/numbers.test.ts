// The library's arithmetic, against JavaScript's in double and in BigInt.
import { describe, expect, test } from 'vitest';
import { compile, device, floats, launcherOf, range } from './device';

/** Simpson's rule, from `from` to `from + 12`. */
function integral(f, from) {
  const step = 12 / 6000;
  return (
    (step / 3) * range(6001).reduce((sum, i) => sum + f(from + i * step) * (i % 6000 === 0 ? 1 : 2 + 2 * (i % 2)), 0)
  );
}
const erfcx = (x) => (2 / Math.sqrt(Math.PI)) * integral((t) => Math.exp(-t * t - 2 * x * t), 0);
const erfc = (x) => (x < 0 ? 2 - erfc(-x) : x > 11 ? 0 : erfcx(x) * Math.exp(-x * x));
const erf = (x) => (Math.abs(x) < 1e-3 ? (2 / Math.sqrt(Math.PI)) * (x - x ** 3 / 3) : 1 - erfc(x));
const stirling = (x) => (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + 1 / (12 * x) - 1 / (360 * x ** 3);
const gamma = (x) => (x < 30 ? gamma(x + 1) / x : Math.exp(stirling(x)));
const halves = (f) => (x) => f(Math.PI * (x % 2));

const SMALL = [1e-30, 1e-6, 0.01, 0.3, 0.6, 0.99];
const MODERATE = [...SMALL, 1, 1.01, 1.5707964, 2.5, 3.1415927, 7, 30, 87];
const LARGE = [...MODERATE, 1000, 8000, 9000, 1e10, 3e38];
const signed = (points) => [...points, ...points.map((x) => -x), 0, NaN];
const ANY = signed([...LARGE, Infinity]);

/** A call, its reference, and its points. Where there is a `y`, it takes the points in another order. */
const FUNCTIONS = [
  ...['exp', 'expm1', 'log', 'log2', 'log10', 'log1p', 'cbrt', 'sin', 'cos', 'tan', 'atan'].map((name) => [
    `${name}f(x)`,
    Math[name],
    ANY,
  ]),
  ...['asin', 'acos', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'].map((name) => [
    `${name}f(x)`,
    Math[name],
    ANY,
  ]),
  ['x / 0.0f', (x) => x / 0, ANY],
  ['x * 0.0f + (x - x)', (x) => x * 0, ANY],
  ['copysignf(1.0f, -0.0f * x)', (x) => (x < 0 ? 1 : -1), [2, 0, -2]],
  ['copysignf(1.0f, -x)', (x) => (x < 0 ? 1 : -1), [2, 0, -2]],
  ['remainderf(x, 2.0f)', (x) => x - 2 * (x === 1 ? 0 : x === 5 ? 2 : Math.round(x / 2)), [1, 1.5, 3, 5, -4.5, 1e10]],
  ['exp2f(x)', (x) => 2 ** x, ANY],
  ['exp10f(x)', (x) => 10 ** x, ANY],
  ['roundf(x)', (x) => Math.sign(x) * Math.round(Math.abs(x)), [...ANY, 0.49999997, 0.5, 8388609]],
  [
    'powf(x, y)',
    (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
    signed([0.01, 0.6, 1, 2, 3, 7.5, 12, Infinity]),
  ],
  ['atan2f(x, y)', Math.atan2, ANY],
  ['hypotf(x, y)', Math.hypot, ANY],
  ['fmodf(x, y)', (x, y) => x % y, ANY],
  ['fmaxf(x, y)', (x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.max(x, y)), ANY],
  ['sinpif(x)', halves(Math.sin), signed([...SMALL, 1.25, 7.4, 1000.1])],
  ['cospif(x)', halves(Math.cos), signed([...SMALL, 1.25, 7.4, 1000.1])],
  ['erff(x)', erf, signed(MODERATE)],
  ['erfcf(x)', erfc, signed([...MODERATE, 9])],
  ['erfcxf(x)', erfcx, [...SMALL, 2.5, 7]],
  ['erff(erfinvf(x))', (x) => x, signed([...SMALL, 0.5, 0.51, 0.9999, 1])],
  ['logf(erfcf(erfcinvf(x)))', Math.log, [1e-30, 1e-6, 0.01, 0.3, 0.6, 1.7]],
  ['tgammaf(x)', gamma, [...SMALL, 1, 2.5, 7, 20, -0.3, -4.5]],
  [
    'lgammaf(x)',
    (x) => (x > 30 ? stirling(x) : Math.log(Math.abs(gamma(x)))),
    [1e-6, 0.3, 3.5, 7, 8, 20, 1e10, -0.3, -4.5],
  ],
];

const LONGS = [
  0n,
  1n,
  -1n,
  7n,
  33n,
  0xffffffffn,
  1n << 32n,
  -(1n << 40n) - 5n,
  0x123456789abcdef1n,
  (1n << 63n) - 1n,
  (1n << 40n) + (1n << 16n) + 1n,
];
const unsigned = (value) => BigInt.asUintN(64, value);

/** Of `a` and `b`, which are signed, and of `u` and `v`, which are not. */
const ON_LONGS = {
  'a + b': (a, b) => a + b,
  'a - b': (a, b) => a - b,
  'a * b': (a, b) => a * b,
  'b ? a / b : 0': (a, b) => (b ? a / b : 0n),
  'b ? a % b : 0': (a, b) => (b ? a % b : 0n),
  'v ? u / v : 0': (a, b) => (b ? unsigned(a) / unsigned(b) : 0n),
  'u << (v & 63)': (a, b) => a << (b & 63n),
  'a >> (b & 63)': (a, b) => a >> (b & 63n),
  'u >> (v & 63)': (a, b) => unsigned(a) >> (b & 63n),
  '(a < b) + 2 * (u <= v) + 4 * (a == b)': (a, b) =>
    BigInt(+(a < b) + 2 * +(unsigned(a) <= unsigned(b)) + 4 * +(a === b)),
  '(int)(a * b) + (long long)(signed char)a + (unsigned short)b': (a, b) =>
    BigInt.asIntN(32, a * b) + BigInt.asIntN(8, a) + BigInt.asUintN(16, b),
  '__umul64hi(u, v)': (a, b) => (unsigned(a) * unsigned(b)) >> 64n,
  'max(a, -b)': (a, b) => (a > -b ? a : -b),
  '(long long)(float)(a / 2)': (a) => BigInt(Math.fround(Number(a / 2n))),
};

describe.skipIf(!device)('on Dawn', () => {
  test('the math functions are right to 1e-6, and at infinities and NaNs', async () => {
    const cases = FUNCTIONS.flatMap(([call, reference, points], which) =>
      floats(points).reduce(
        (all, x, _, others) => [
          ...all,
          ...[...(/y\)/.test(call) ? others : [0])].map((y) => ({ call, which, x, y, right: reference(x, y) })),
        ],
        [],
      ),
    );
    const branches = FUNCTIONS.map(([call], which) => `if (which[i] == ${which}) out[i] = ${call};`);
    const source = `__global__ void math(const int* which, const float* xs, const float* ys, float* out, float* z) {
      int i = blockIdx.x; float x = xs[i], y = ys[i]; z[i] *= 2; ${branches.join(' else ')} }`;
    const out = new Float32Array(cases.length);
    const column = (key) => cases.map((each) => each[key]);
    const args = {
      which: Int32Array.from(column('which')),
      xs: floats(column('x')),
      ys: floats(column('y')),
      out,
      z: out.slice(),
    };
    await launcherOf(compile(source, { modes: ['forward'], wrt: ['z'], of: ['z'] }))(
      'math',
      { grid: cases.length, block: 1 },
      args,
    );
    const isRight = (got, right) =>
      got === right || Object.is(got, right) || Math.abs(got - right) <= 1e-6 * Math.abs(right) + 2e-38;
    const wrong = cases.flatMap((each, i) =>
      isRight(out[i], Math.fround(each.right))
        ? []
        : `${each.call} at ${each.x}, ${each.y}: ${out[i]}, not ${each.right}`,
    );
    expect(wrong).toEqual([]);
  });

  test('64-bit integers are exact', async () => {
    const formulas = Object.keys(ON_LONGS);
    const source = `__global__ void longs(const long long* values, long long* out, float* z) {
      long long a = values[blockIdx.x], b = values[blockIdx.y]; unsigned long long u = a, v = b;
      out += ${formulas.length} * ((size_t)blockIdx.x * gridDim.y + blockIdx.y); if (a == 12345) *z *= 2;
      ${formulas.map((formula, i) => `out[${i}] = ${formula};`).join('\n')} }`;
    const right = LONGS.flatMap((a) =>
      LONGS.flatMap((b) => Object.values(ON_LONGS).map((f) => BigInt.asIntN(64, f(a, b)))),
    );
    const args = { values: BigInt64Array.from(LONGS), out: new BigInt64Array(right.length), z: floats(0) };
    await launcherOf(compile(source, { modes: ['forward'] }))(
      'longs',
      { grid: [LONGS.length, LONGS.length], block: 1 },
      args,
    );
    expect([...args.out]).toEqual(right);
  });

  test('16-bit floats round to even, and neighbours in one word are stored apart', async () => {
    const source = `#include <cuda_fp16.h>
      #include <cuda_bf16.h>
      __global__ void narrow(const float* x, __half* h, __nv_bfloat16* b, float* back) {
        int i = threadIdx.x; h[i] = __float2half(x[i]); b[i] = __float2bfloat16(x[i]);
        __syncthreads();
        back[i] = __half2float(h[i ^ 1]); }`;
    const x = floats(1 + 2 ** -11, 1 + 3 * 2 ** -11, -65519, 65520, 3 * 2 ** -25, 1 + 3 * 2 ** -8);
    const args = { x, h: new Uint16Array(6), b: new Uint16Array(6), back: new Float32Array(6) };
    await launcherOf(compile(source, { modes: ['forward'] }))('narrow', { grid: 1, block: 6 }, args);
    expect([...args.h]).toEqual([0x3c00, 0x3c02, 0xfbff, 0x7c00, 2, 0x3c0c]);
    expect([...args.b]).toEqual([0x3f80, 0x3f80, 0xc780, 0x4780, 0x33c0, 0x3f82]);
    expect([...args.back]).toEqual([1 + 2 ** -9, 1, Infinity, -65504, 1 + 3 * 2 ** -8, 2 ** -23]);
  });
});
