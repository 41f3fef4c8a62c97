import type { PartialDerivative, Rule } from '@kerngrad/pipeline';

type Table = Readonly<Record<string, Rule['partials']>>;

const guarded = (slope: string, when: string): PartialDerivative => ({ slope, when });

/** The same partial derivative for each of several parameters. */
const forEach = (parameters: string, partial: (p: string) => PartialDerivative): Rule['partials'] =>
  Object.fromEntries(Array.from(parameters, (p) => [p, partial(p)]));

/**
 * A choice between `x` and `y`, where a NaN loses. The guards compare the arguments and not the result, because a
 * recomputed argument need not equal a stored result to the last bit.
 */
const choice = (firstWins: string): Rule['partials'] => ({
  x: guarded('1', `${firstWins} || y != y`),
  y: guarded('1', `!(${firstWins} || y != y)`),
});

const norm = (parameters: string) => forEach(parameters, (p) => guarded(`${p} / r`, 'r != 0'));
const reciprocalNorm = (parameters: string) => forEach(parameters, (p) => `-(${p} * r) * r * r`);

// The quotient comes from the result, since `x / y` can round across a whole number.
const REMAINDER = { x: '1', y: '-rint((x - r) / y)' };
const SCALING = { x: 'ldexp(1, n)', n: '0' };
const FLAT = { x: '0' };

const ARITHMETIC: Table = {
  add: { x: '1', y: '1' },
  sub: { x: '1', y: '-1' },
  mul: { x: 'y', y: 'x' },
  div: { x: '1 / y', y: '-r * (1 / y)' },
  neg: { x: '-1' },
  rcp: { x: '-r * r' },
  fma: { x: 'y', y: 'x', z: '1' },
  fmod: REMAINDER,
  remainder: REMAINDER,
  ldexp: SCALING,
  scalbn: SCALING,
  scalbln: { x: 'scalbln(1, n)', n: '0' },
  nextafter: { x: '1', y: '0' },
  narrow: { x: '1' },
};

const PIECEWISE: Table = {
  fabs: { x: guarded('copysign(1, x)', 'x != 0') },
  copysign: { x: guarded('copysign(1, x) * copysign(1, y)', 'x != 0'), y: '0' },
  fmin: choice('x <= y'),
  fmax: choice('x >= y'),
  fdim: { x: guarded('1', 'x > y'), y: guarded('-1', 'x > y') },
  saturate: { x: guarded('1', 'x >= 0 && x <= 1') },
};

const POWERS: Table = {
  sqrt: { x: guarded('0.5 / r', 'r != 0') },
  rsqrt: { x: '-0.5 * r * r * r' },
  cbrt: { x: guarded('1 / (3 * r * r)', 'r != 0') },
  rcbrt: { x: '-1 / 3 * (r * r) * (r * r)' },
  pow: {
    // The result saves a second `pow`, unless it has underflowed or a few products do the job.
    x: guarded('!small_literal(y) && fabs(r) >= MIN_NORMAL ? y * (r / x) : y * pow(x, y - 1)', 'x != 0 || y >= 1'),
    y: guarded('r * log(x)', 'x > 0'),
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
  exp10: { x: 'M_LN10 * r' },
  expm1: { x: 'r + 1' },
  log: { x: '1 / x' },
  log2: { x: '1 / M_LN2 / x' },
  log10: { x: '1 / M_LN10 / x' },
  log1p: { x: '1 / (1 + x)' },
};

const TRIGONOMETRIC: Table = {
  sin: { x: 'cos(x)' },
  cos: { x: '-sin(x)' },
  tan: { x: '1 + r * r' },
  sinpi: { x: 'M_PI * cospi(x)' },
  cospi: { x: '-M_PI * sinpi(x)' },
  asin: { x: guarded('rsqrt((1 - x) * (1 + x))', 'fabs(x) != 1') },
  acos: { x: guarded('-rsqrt((1 - x) * (1 + x))', 'fabs(x) != 1') },
  atan: { x: '1 / (1 + x * x)' },
  // `x * x + y * y` would overflow or vanish long before the slope does.
  atan2: {
    y: guarded('x * (1 / hypot(x, y)) * (1 / hypot(x, y))', 'x != 0 || y != 0'),
    x: guarded('-y * (1 / hypot(x, y)) * (1 / hypot(x, y))', 'x != 0 || y != 0'),
  },
};

const HYPERBOLIC: Table = {
  sinh: { x: 'cosh(x)' },
  cosh: { x: 'sinh(x)' },
  tanh: { x: '1 - r * r' },
  asinh: { x: '1 / hypot(x, 1)' },
  acosh: { x: guarded('rsqrt(x - 1) * rsqrt(x + 1)', 'x != 1') },
  atanh: { x: '1 / ((1 - x) * (1 + x))' },
};

// For a large argument the two terms of erfcx's slope cancel, so its asymptotic series takes over.
const U = '(1 / (x * x))';
const ERFCX_TAIL = `-M_2_SQRTPI / 2 * ${U} * (1 - 1.5 * ${U} * (1 - 2.5 * ${U} * (1 - 3.5 * ${U} * (1 - 4.5 * ${U}))))`;

const SPECIAL: Table = {
  erf: { x: 'M_2_SQRTPI * exp(-x * x)' },
  erfc: { x: '-M_2_SQRTPI * exp(-x * x)' },
  erfcx: { x: `x < 32 ? 2 * x * r - M_2_SQRTPI : ${ERFCX_TAIL}` },
  erfinv: { x: '1 / M_2_SQRTPI * exp(r * r)' },
  erfcinv: { x: '-1 / M_2_SQRTPI * exp(r * r)' },
  normcdf: { x: '1 / SQRT_2PI * exp(-0.5 * x * x)' },
  normcdfinv: { x: 'SQRT_2PI * exp(0.5 * r * r)' },
  lgamma: { x: 'digamma(x)' },
  tgamma: { x: 'r * digamma(x)' },
};

const BESSEL: Table = {
  j0: { x: '-j1(x)' },
  j1: { x: 'x == 0 ? 0.5 : j0(x) - r / x' },
  // CUDA's `jn` gives NaN for a negative order.
  jn: { n: '0', x: 'n == 0 ? -j1(x) : 0.5 * (jn(n - 1, x) - jn(n + 1, x))' },
  y0: { x: '-y1(x)' },
  y1: { x: 'y0(x) - r / x' },
  yn: { n: '0', x: 'n * r / x - yn(n + 1, x)' },
  cyl_bessel_i0: { x: 'cyl_bessel_i1(x)' },
  cyl_bessel_i1: { x: 'x == 0 ? 0.5 : cyl_bessel_i0(x) - r / x' },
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
  'Functions with slope 0': CONSTANT,
}).map(([title, table]) => ({ title, rules: Object.entries(table).map(([name, partials]) => ({ name, partials })) }));

export const RULES: readonly Rule[] = RULE_GROUPS.flatMap(({ rules }) => rules);

/** The rules that are named for an operation and not for a function that source code can call. */
export const OPERATION_RULES = RULES.filter(({ name }) => /^(add|sub|mul|div|neg|rcp|saturate)$/.test(name));
