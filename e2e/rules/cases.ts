/** A call of `x`, `y`, `z` and `w`, and points where it is smooth. `@` stands for the `f` of a float function. */
export type SmoothCase = readonly [call: string, ...points: (readonly number[])[]];

const unary = (names: string, ...points: number[]): SmoothCase[] =>
  names.split(' ').map((name) => [`${name}@(x)`, ...points.map((x) => [x])]);
const binary = (names: string, ...points: number[][]): SmoothCase[] =>
  names.split(' ').map((name) => [`${name}@(x, y)`, ...points]);

const PAIRS = [
  [0.7, 1.9],
  [-2.3, 0.9],
  [1.4, -0.6],
];

export const SMOOTH: readonly SmoothCase[] = [
  ...['x + y', 'x - y', 'x * y', 'x / y', '-x * y', 'x > y ? x : y * y'].map((call): SmoothCase => [call, ...PAIRS]),
  ...unary('sin cos tan sinpi cospi atan sinh cosh tanh asinh exp exp2 exp10 expm1', -1.3, 0, 0.4, 2.2),
  ...unary('erf erfc normcdf j0 j1 cyl_bessel_i0 cyl_bessel_i1', -1.3, 0, 0.4, 2.2),
  ...unary('erfcx', -1.3, 0.4, 3, 40),
  ...unary('asin acos atanh erfinv log1p', -0.7, 0, 0.4),
  ...unary('sqrt rsqrt log log2 log10 y0 y1', 0.4, 2.2),
  ...unary('cbrt rcbrt fabs', -1.3, 0.4),
  ...unary('acosh', 1.4, 7),
  ...unary('erfcinv normcdfinv', 0.3, 0.8),
  ...unary('lgamma tgamma', -2.4, -0.3, 0.4, 1.9, 12.5),
  ...unary('ceil floor trunc round rint nearbyint logb', -1.3, 2.2),
  ...binary('atan2 hypot rhypot copysign fmin fmax fdim fmod remainder nextafter', ...PAIRS),
  ...binary('pow', [0.7, 1.9], [2.3, -0.6], [1.5, 0], [1.5, 2]),
  ...[0, 1, 2, 3, 4, 5, -2].map((n): SmoothCase => [`pow@(x, ${n})`, [-1.3], [0.6]]),
  ...['ldexp@(x, 3)', 'scalbn@(x, -2)', 'scalbln@(x, 2)'].map((call): SmoothCase => [call, [-1.3]]),
  ...['jn@(0, x)', 'jn@(1, x)', 'jn@(3, x)'].map((call): SmoothCase => [call, [-1.3], [0], [2.2]]),
  ...['yn@(0, x)', 'yn@(3, x)'].map((call): SmoothCase => [call, [2.2]]),
  ...['fma', 'norm3d', 'rnorm3d'].map((name): SmoothCase => [`${name}@(x, y, z)`, [0.7, -1.9, 0.4]]),
  ...['norm4d', 'rnorm4d'].map((name): SmoothCase => [`${name}@(x, y, z, w)`, [0.7, -1.9, 0.4, 1.1]]),
  ['std::exp(x) * min(x, y) + std::abs(y)', ...PAIRS],
];

/** An intrinsic that has one precision, the same thing in double, and a point. */
export const INTRINSICS: readonly (readonly [call: string, inDouble: string, point: readonly number[]])[] = [
  ['__sinf(x) * __expf(y) + __cosf(x) * __logf(y)', 'sin(x) * exp(y) + cos(x) * log(y)', [0.7, 1.9]],
  ['__powf(x, y) + __tanf(x) + __exp10f(x) + __log2f(y)', 'pow(x, y) + tan(x) + exp10(x) + log2(y)', [0.7, 1.9]],
  ['__fdividef(x, y) + __frcp_rn(x) + __fsqrt_rz(y)', 'x / y + 1 / x + sqrt(y)', [0.7, 1.9]],
  ['__fmul_rn(__fadd_rd(x, y), __fsub_ru(x, y))', '(x + y) * (x - y)', [0.7, 1.9]],
  ['__double2float_rd(x) * __double2float_ru(y)', 'x * y', [0.7, 1.9]],
  ['__saturatef(x) + __saturatef(y)', 'x + 0 * y', [0.7, 1.9]],
];

/** A call, a point where differences say nothing, and the gradient that is promised there. */
export const KINKS: readonly (readonly [call: string, point: readonly number[], gradient: readonly number[]])[] = [
  ['fabs@(x)', [0], [0]],
  ['copysign@(x, y)', [0, -1], [0, 0]],
  ['copysign@(x, y)', [2, -0], [-1, 0]],
  ...['fmin@(x, y)', 'fmax@(x, y)'].flatMap((call) => [
    [call, [2, 2], [0.5, 0.5]] as const,
    [call, [NaN, 2], [0, 1]] as const,
    [call, [2, NaN], [1, 0]] as const,
  ]),
  ['fdim@(x, y)', [2, 2], [0.5, -0.5]],
  ['hypot@(x, y)', [0, 0], [0, 0]],
  ['hypot@(x, y)', [3e-30, 4e-30], [0.6, 0.8]],
  ['norm3d@(x, y, z)', [0, 0, 0], [0, 0, 0]],
  ['norm4d@(x, y, z, w)', [0, 0, 0, 0], [0, 0, 0, 0]],
  ['atan2@(x, y)', [0, 0], [0, 0]],
  ['atan2@(x, y)', [3e-30, 4e-30], [1.6e29, -1.2e29]],
  ['pow@(x, y)', [0, 0], [0, 0]],
  ['pow@(x, y)', [0, 0.5], [0, 0]],
  ['pow@(x, y)', [0, 1], [1, 0]],
  ['pow@(x, y)', [0, 2.5], [0, 0]],
  ['pow@(x, y)', [-2, 3], [12, 0]],
  ['pow@(x, y) - y', [2 ** -100, 2], [2 ** -99, -1]],
  ['pow@(x, 2)', [0], [0]],
  ['sqrt@(x)', [0], [0]],
  ['sqrt@(x * x + y * y)', [0, 0], [0, 0]],
  ['cbrt@(x)', [0], [0]],
  ['asin@(x)', [1], [0]],
  ['acos@(x)', [-1], [0]],
  ['acosh@(x)', [1], [0]],
  ['acosh@(x)', [1e30], [1e-30]],
  ['asinh@(x)', [-1e30], [1e-30]],
  ['erfcx@(x)', [1e6], [-1e-12 / Math.sqrt(Math.PI) + 1.5e-24 / Math.sqrt(Math.PI)]],
  ['floor@(x)', [2], [0]],
  ['(int)x + y', [2.5, 1], [0, 1]],
  // The quotient rounds up to 10 where the remainder took 9.
  ['fmod(x, y + 0.1)', [1, 0], [1, -9]],
  ['x > 0 ? log@(x) : y', [-1, 2], [0, 1]],
  ['x * kerngrad::stop_gradient(x * y)', [3, 2], [6, 0]],
];
