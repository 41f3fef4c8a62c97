// Loss scaling skips a step whose gradient is not finite, so zeros must not hide an overflow.
import { CPU_RUNTIME } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { at } from '@kerngrad/ir';
import { expect, it } from 'vitest';
import { PRECISIONS, run, spelled } from './program';

/** A function of x, a point and a seed. */
const OVERFLOWS = [
  ...['log', 'log2', 'log10', 'log1p', 'sqrt', 'cbrt', 'asinh', 'acosh'].map((name) => [`${name}@(exp@(x))`, 1000, 1]),
  ['pow@(exp@(x), x / 4000)', 1000, 1],
  ['exp@(x) / (1 + exp@(x))', 1000, 1],
  ['log@(x)', 0, 1],
  ['1 / x', 0, 1],
  ['sqrt@(x)', -1, 1],
  ['tanh@(x) / (1 + x * x)', 0.5, 'INFINITY'],
  ['tanh@(x) / (1 + x * x)', 0.5, 'NAN'],
] as const;

/** The same, where an underflow leads to a pole. The tangent has become zero by then. */
const UNDERFLOWS = [
  ['-log@(exp@(x) / (1 + exp@(x)))', -1000, 1],
  ['log@(exp@(x) + exp@(2 * x))', -1000, 1],
  ['exp@(x) / (exp@(x) + exp@(2 * x))', -1000, 1],
  ['-log@(1 - 1 / (1 + exp@(-x)))', 1000, 1],
  ['log@(x * x)', 0, 1],
  ['tanh@(x)', 1000, 'INFINITY'],
] as const;

it.each([
  ['in every mode', OVERFLOWS, /^(-?(inf|nan) ?){3}$/],
  ['in the gradient of both orders, after an underflow', UNDERFLOWS, /( -?(inf|nan)){2}$/],
])('a result or a seed that is not finite shows %s', (_, table, shown) => {
  const probes = PRECISIONS.flatMap((type) =>
    table.map(([call, x, seed]) => ({ type, call: spelled(String(call), type), x, seed })),
  );
  const source = probes
    .map(({ type, call }, i) => `__device__ ${type} f${i}(${type} x) { return ${call}; }`)
    .join('\n');
  const calls = probes.map(
    ({ type, x, seed }, i) =>
      `{ ${type} d, b = 0, again = 0, b_d = 0; f${i}_d(${x}, ${seed}, d); f${i}_b(${x}, b, ${seed});
        f${i}_b_d(${x}, 1, again, b_d, ${seed}, 0); printf("%g %g %g\\n", d, b, again); }`,
  );
  const { code } = differentiate({ path: 'overflow.cu', text: source }, { order: 2 });
  const lines = run([CPU_RUNTIME, source, code, 'int main() {', ...calls, '}'].join('\n')).split('\n');
  const hidden = probes.flatMap((probe, i) => (shown.test(at(lines, i)) ? [] : { ...probe, got: lines[i] }));
  expect(hidden).toEqual([]);
});
