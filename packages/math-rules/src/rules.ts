import type { PartialDerivative, Rule, Slope } from '@kerngrad/pipeline';

type Table = Readonly<Record<string, Rule['partials']>>;

const guarded = (slope: Slope, when: string): PartialDerivative => ({ slope, when });

/** The same partial derivative for each of several parameters. */
const forEach = (parameters: string, partial: (p: string) => PartialDerivative): Rule['partials'] =>
  Object.fromEntries(Array.from(parameters, (p) => [p, partial(p)]));

/**
 * A choice between `x` and `y`, where a NaN loses. A tie is split, so that `fmax(x, 0)` agrees with `(x + fabs(x)) / 2`.
 * The guards compare the arguments, because a recomputed argument need not equal a stored result to the last bit.
 */
const choice = (beats: '<' | '>'): Rule['partials'] => ({
  x: guarded('x == y ? 0.5 : 1', `x ${beats}= y || y != y`),
  y: guarded('x == y ? 0.5 : 1', `!(x ${beats} y || y != y)`),
});

/** `factor * exp(2 * half)`, in two steps that each stay in range. */
const inHalves = (factor: string, half: string): Slope => [`${factor} * exp(${half})`, `exp(${half})`];

const norm = (parameters: string) => forEach(parameters, (p) => guarded(`${p} / r`, 'r != 0'));
const reciprocalNorm = (parameters: string) => forEach(parameters, (p) => ['-r', `${p} * r`, 'r']);

// The quotient comes from the result, since `x / y` can round across a whole number.
const REMAINDER = { x: '1', y: '-rint((x - r) / y)' };
const scaling = (name: string) => ({ x: [`${name}(1, trunc(n / 2))`, `${name}(1, n - trunc(n / 2))`], n: '0' });
const FLAT = { x: '0' };

const ARITHMETIC: Table = {
  add: { x: '1', y: '1' },
  sub: { x: '1', y: '-1' },
  mul: { x: 'y', y: 'x' },
  div: { x: ['/ y'], y: ['-r', '/ y'] },
  neg: { x: '-1' },
  rcp: { x: ['-r', 'r'] },
  fma: { x: 'y', y: 'x', z: '1' },
  fmod: REMAINDER,
  remainder: REMAINDER,
  ldexp: scaling('ldexp'),
  scalbn: scaling('ldexp'),
  scalbln: scaling('scalbln'),
  nextafter: { x: '1', y: '0' },
  narrow: { x: '1' },
};

const PIECEWISE: Table = {
  fabs: { x: guarded('copysign(1, x)', 'x != 0') },
  copysign: { x: guarded('copysign(1, x) * copysign(1, y)', 'x != 0'), y: '0' },
  fmin: choice('<'),
  fmax: choice('>'),
  fdim: { x: guarded('x == y ? 0.5 : 1', 'x >= y'), y: guarded('x == y ? -0.5 : -1', 'x >= y') },
  saturate: { x: guarded('x == 0 || x == 1 ? 0.5 : 1', 'x >= 0 && x <= 1') },
};

// The result saves a second `pow`, unless it has underflowed or a few products do the job.
const REUSES = '!small_literal(y) && fabs(r) >= MIN_NORMAL';
// The division is a step of its own where the partial is out of range.
const FITS = 'fabs(y * r / x) >= MIN_NORMAL && fabs(y * r / x) < INFINITY';
// With fast math, `pow(0, 0)` is NaN.
const LOWER_POWER = 'y == 1 ? 1 : pow(x, y - 1)';

const POWERS: Table = {
  sqrt: { x: guarded('0.5 / finite_or_nan(r)', 'r != 0') },
  rsqrt: { x: ['-0.5 * r', 'r', 'r'] },
  cbrt: { x: guarded('1 / (3 * r * finite_or_nan(r))', 'r != 0') },
  rcbrt: { x: ['-1 / 3 * r', 'r', 'r', 'r'] },
  pow: {
    x: guarded(
      [`${REUSES} ? (${FITS} ? y * r / x : y * r) : y * (${LOWER_POWER})`, `/ (${REUSES} && !(${FITS}) ? x : 1)`],
      'x != 0 || y >= 1',
    ),
    y: guarded(['r', 'log(x)'], 'x > 0'),
  },
  hypot: norm('xy'),
  norm3d: norm('xyz'),
  norm4d: norm('xyzw'),
  rhypot: reciprocalNorm('xy'),
  rnorm3d: reciprocalNorm('xyz'),
  rnorm4d: reciprocalNorm('xyzw'),
};

const EXPONENTIALS: Table = {
  exp: { x: 'r' },
  exp2: { x: 'M_LN2 * r' },
  exp10: { x: ['M_LN10', 'r'] },
  expm1: { x: ['exp(0.5 * x)', 'exp(0.5 * x)'] },
  log: { x: ['/ finite_or_nan(x)'] },
  log2: { x: ['1 / M_LN2', '/ finite_or_nan(x)'] },
  log10: { x: ['1 / M_LN10', '/ finite_or_nan(x)'] },
  log1p: { x: '1 / finite_or_nan(1 + x)' },
};

// `x * x` would overflow long before the partial of `atan` vanishes.
const IS_FAR = 'fabs(x) > 1e9';
const ATAN = `1 / (${IS_FAR} ? x : 1 + x * x)`;

const ATAN2_VARIES = 'hypot(x, y) != 0 && hypot(x, y) != INFINITY';

const TRIGONOMETRIC: Table = {
  sin: { x: 'cos(x)' },
  cos: { x: '-sin(x)' },
  tan: { x: '1 + r * r' },
  sinpi: { x: 'M_PI * cospi(x)' },
  cospi: { x: '-M_PI * sinpi(x)' },
  asin: { x: guarded('rsqrt((1 - x) * (1 + x))', 'fabs(x) != 1') },
  acos: { x: guarded('-rsqrt((1 - x) * (1 + x))', 'fabs(x) != 1') },
  atan: { x: [ATAN, `${IS_FAR} ? ${ATAN} : 1`] },
  atan2: {
    y: guarded(['x / hypot(x, y)', '/ hypot(x, y)'], ATAN2_VARIES),
    x: guarded(['-y / hypot(x, y)', '/ hypot(x, y)'], ATAN2_VARIES),
  },
};

const HYPERBOLIC: Table = {
  sinh: { x: 'cosh(x)' },
  cosh: { x: 'sinh(x)' },
  tanh: { x: ['1 / cosh(x)', '1 / cosh(x)'] },
  asinh: { x: '1 / finite_or_nan(hypot(x, 1))' },
  acosh: { x: guarded('rsqrt(x - 1) * rsqrt(finite_or_nan(x) + 1)', 'x != 1') },
  atanh: { x: '1 / ((1 - x) * (1 + x))' },
};

// For a large argument the two terms of erfcx's partial cancel, so its asymptotic series takes over.
const IS_TAIL = 'x > (IS_DOUBLE ? 16 : 6)';
const ERFCX_SERIES = [8.5, 7.5, 6.5, 5.5, 4.5, 3.5, 2.5, 1.5].reduce(
  (rest, k) => `(1 - ${k} * (1 / (x * x)) * ${rest})`,
  '1',
);
const ERFCX_TAIL = `-M_2_SQRTPI / 2 * (1 / x) * ${ERFCX_SERIES}`;

// Next to 0, `digamma(x)` is `-1 / x`, which can overflow.
const DIGAMMA = 'fabs(x) < MIN_NORMAL ? -1 : digamma(x)';
const DIGAMMA_POLE = '/ (fabs(x) < MIN_NORMAL ? x : 1)';

const SPECIAL: Table = {
  erf: { x: inHalves('M_2_SQRTPI', '-0.5 * x * x') },
  erfc: { x: inHalves('-M_2_SQRTPI', '-0.5 * x * x') },
  erfcx: { x: [`${IS_TAIL} ? ${ERFCX_TAIL} : 2 * x * r - M_2_SQRTPI`, `${IS_TAIL} ? 1 / x : 1`] },
  erfinv: { x: '1 / M_2_SQRTPI * exp(r * r)' },
  erfcinv: { x: inHalves('-1 / M_2_SQRTPI', '0.5 * r * r') },
  normcdf: { x: inHalves('1 / SQRT_2PI', '-0.25 * x * x') },
  normcdfinv: { x: inHalves('SQRT_2PI', '0.25 * r * r') },
  lgamma: { x: [DIGAMMA, DIGAMMA_POLE] },
  tgamma: { x: ['r', DIGAMMA, DIGAMMA_POLE] },
};

const BESSEL: Table = {
  j0: { x: '-j1(x)' },
  j1: { x: 'fabs(x) < 1e-4 ? 0.5 - 0.1875 * x * x : j0(x) - r / x' },
  // CUDA's `jn` gives NaN for a negative order.
  jn: { n: '0', x: 'n == 0 ? -j1(x) : 0.5 * (jn(n - 1, x) - jn(n + 1, x))' },
  y0: { x: '-y1(x)' },
  y1: { x: ['x * y0(x) - r', '/ x'] },
  yn: { n: '0', x: ['n == 0 ? -x * y1(x) : x * yn(n - 1, x) - n * r', '/ x'] },
  cyl_bessel_i0: { x: 'cyl_bessel_i1(x)' },
  cyl_bessel_i1: { x: 'fabs(x) < 1e-4 ? 0.5 + 0.1875 * x * x : cyl_bessel_i0(x) - r / x' },
};

const CONSTANT: Table = {
  ceil: FLAT,
  floor: FLAT,
  trunc: FLAT,
  round: FLAT,
  rint: FLAT,
  nearbyint: FLAT,
  logb: FLAT,
  stop_gradient: FLAT,
};

export interface RuleGroup {
  readonly title: string;
  readonly rules: readonly Rule[];
}

export const RULE_GROUPS: readonly RuleGroup[] = Object.entries({
  Arithmetic: ARITHMETIC,
  'Signs and choices': PIECEWISE,
  'Powers, roots and norms': POWERS,
  'Exponentials and logarithms': EXPONENTIALS,
  'Trigonometric functions': TRIGONOMETRIC,
  'Hyperbolic functions': HYPERBOLIC,
  'Error and gamma functions': SPECIAL,
  'Bessel functions': BESSEL,
  'Functions with derivative 0': CONSTANT,
}).map(([title, table]) => ({ title, rules: Object.entries(table).map(([name, partials]) => ({ name, partials })) }));

export const RULES: readonly Rule[] = RULE_GROUPS.flatMap(({ rules }) => rules);

/** The rules that are named for an operation and not for a function that source code can call. */
export const OPERATION_RULES = RULES.filter(({ name }) => /^(add|sub|mul|div|neg|rcp|saturate)$/.test(name));
