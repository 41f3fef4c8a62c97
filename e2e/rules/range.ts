// Points over the whole range of float and double, with differences that mpmath takes in up to 3,600 bits.
import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { at } from '@kerngrad/ir';
import { spelled, type Precision } from './program';

export const FORMATS = {
  float: { round: Math.fround, top: 127, digits: 24, tolerance: 5e-5 },
  double: { round: Number, top: 1023, digits: 53, tolerance: 2e-12 },
};

function pointsFor(type: Precision): [call: string, points: number[][]][] {
  const { round, top, digits } = FORMATS[type];
  const powers = (...fractions: number[]) => fractions.map((fraction) => 1.37 * 2 ** Math.round(fraction * top));
  const subnormal = 1.375 * 2 ** (-top - 8);
  const tiny = [subnormal, ...powers(-0.98, -0.7, -0.52, -0.3, -0.1), 3e-5, 0.02];
  const huge = powers(0.1, 0.3, 0.52, 0.7, 0.98, 1);
  const nearOne = [1 - 2 ** -digits, 1 - 2 ** (8 - digits), 0.999];
  // Up to where the exponential function leaves the range.
  const moderate = [0.4, 2.2, 5.9, 6.1, 9, 11, 15.9, 16.1, 26, 31, ...[0.3, 0.55, 0.68].map((part) => part * top)];
  const positive = [...tiny, ...moderate, ...huge];
  const signed = (values: number[]) => values.flatMap((x) => [x, -x]);
  const wide = [subnormal, ...powers(-0.9, -0.45, 0, 0.45, 0.9)];
  const pairs = (xs: number[], ys: number[]) => xs.flatMap((x) => ys.map((y) => [x, y]));
  const unary = (names: string, values: number[]) =>
    names.split(' ').map((name): [string, number[][]] => [`${name}@(x)`, values.map((x) => [x])]);
  const calls = (texts: string[], points: number[][]) => texts.map((call): [string, number[][]] => [call, points]);
  const table = [
    ...unary('sqrt rsqrt cbrt rcbrt log log2 log10 log1p', positive),
    ...unary('sin cos tan atan asinh', signed(positive)),
    ...unary('exp exp2 exp10 expm1 sinh cosh tanh', signed([...tiny, ...moderate, 0.8 * top])),
    ...unary('erf erfc normcdf', signed([...tiny, ...moderate.filter((x) => x < 40)])),
    ...unary('erfcx', [...positive, -2.2, -9]),
    ...unary('sinpi cospi', signed([...tiny, 0.4, 1000.25])),
    ...unary('asin acos atanh erfinv', signed([...tiny, ...nearOne])),
    ...unary(
      'log1p',
      nearOne.map((x) => -x),
    ),
    ...unary('acosh', [1 + 2 ** (1 - digits), 1.001, 2.2, ...huge]),
    ...unary('erfcinv normcdfinv', [...tiny.slice(1), ...nearOne]),
    ...unary('lgamma tgamma', [...signed(tiny), 0.4, 9, 31, -2.9, -20.2]),
    ...unary('lgamma', huge),
    ...unary('j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1', [...tiny.slice(1), 0.4, 9, 80]),
    ...calls(
      ['jn@(3, x)', 'yn@(0, x)', 'yn@(3, x)'],
      [...tiny.slice(4), 0.4, 9, 80].map((x) => [x]),
    ),
    ...calls(
      ['1 / x', '3 / x', 'x * x', 'x * sqrt@(x)', '2 / sqrt@(x)', 'pow@(x, 3)', 'pow@(x, -2)'],
      positive.map((x) => [x]),
    ),
    ...calls(
      [`ldexp@(x, ${top + 6})`, `ldexp@(x, ${-top - 40})`],
      wide.map((x) => [x]),
    ),
    ...calls(['x * y', 'x / y', 'atan2@(x, y)', 'hypot@(x, y)', 'rhypot@(x, y)'], pairs(wide.slice(1), wide.slice(1))),
    ...calls(['x / y'], pairs([subnormal, 3 * subnormal], wide)),
    ...calls(['pow@(x, y)'], pairs(wide, [-2.5, -1, -0.3, 1e-9, 0.3, 1, 1.1, 2.5])),
    ...calls(
      ['norm3d@(x, y, z)', 'rnorm3d@(x, y, z)'],
      wide.slice(1).map((x) => [x, 2 * x, -x / 8]),
    ),
  ];
  return table.map(([call, points]) => [call, points.map((point) => point.map(round))]);
}

const ldexp = (fraction: number, exponent: number) =>
  fraction * 2 ** (exponent >> 1) * 2 ** (exponent - (exponent >> 1));

export const hasMpmath = spawnSync('python3', ['-c', 'import mpmath']).status === 0;

/** Each call with its points, and each derivative to take. A probe's `index` is its call's. */
export function probesFor(type: Precision) {
  const { top } = FORMATS[type];
  const table = pointsFor(type);
  const asked = table.flatMap(([call, points], index) => points.map((point) => ({ call, point, index })));
  const answers: { size: number; slopes: [number, number][] }[] = JSON.parse(
    execFileSync('python3', [fileURLToPath(new URL('differences.py', import.meta.url))], {
      input: JSON.stringify(asked.map(({ call, point }) => [spelled(call, 'double'), point])),
      encoding: 'utf8',
    }),
  );

  // Seeds of 1, and seeds that bring the largest partial derivative to about 1 where the result is a normal number.
  const probes = asked.flatMap((each, i) => {
    const { size, slopes } = at(answers, i);
    const largest = Math.max(...slopes.map(([, exponent]) => exponent));
    const balanced = Math.max(-0.75 * top, Math.min(0.75 * top, -largest)) | 0;
    return slopes.flatMap(([fraction, exponent], variable) => {
      const scales = size > top ? [] : size > 2 - top ? [0, balanced] : [0];
      return scales
        .filter((scale) => exponent + scale < top - 1)
        .map((scale) => ({ ...each, variable, seed: 2 ** scale, expected: ldexp(fraction, exponent + scale) }));
    });
  });

  return { table, probes };
}
