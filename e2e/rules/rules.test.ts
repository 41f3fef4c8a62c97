import { CPU_RUNTIME } from '@kerngrad/check';
import { differentiate, type Plugin } from '@kerngrad/cli';
import { allOps, lookup } from '@kerngrad/ir';
import { mathRules } from '@kerngrad/math-rules';
import { beforeAll, describe, expect, it } from 'vitest';
import { INTRINSICS, KINKS, SMOOTH } from './cases';
import { PRECISIONS, run, spelled, type Precision } from './program';

interface Probe {
  readonly call: string;
  readonly type: Precision;
  readonly point: readonly number[];
  /** The gradient, or an expression in double to take differences of. */
  readonly reference: string | readonly number[];
}

const TOLERANCE = { float: 2e-5, double: 1e-9 };

const PROBES: readonly Probe[] = [
  ...PRECISIONS.flatMap((type) => [
    ...SMOOTH.flatMap(([call, ...points]) =>
      points.map((point) => ({ call: spelled(call, type), type, point, reference: spelled(call, 'double') })),
    ),
    ...KINKS.map(([call, point, reference]) => ({ call: spelled(call, type), type, point, reference })),
  ]),
  ...INTRINSICS.map(([call, reference, point]) => ({ call, type: 'float' as const, point, reference })),
];

const variables = ({ point }: Probe) => [...'xyzw'].slice(0, point.length);
const parameters = (probe: Probe, type: string) =>
  variables(probe)
    .map((name) => `${type} ${name}`)
    .join(', ');
const definition = (probe: Probe) => `${probe.type} #(${parameters(probe, probe.type)}) { return ${probe.call}; }`;
const NAMES = new Map([...new Set(PROBES.map(definition))].map((text, i) => [text, `f${i}`]));

const SOURCE = [
  'namespace kerngrad { template <class T> __device__ T stop_gradient(T x) { return x; } }',
  ...[...NAMES].map(([text, name]) => `__device__ ${text.replace('#', name)}`),
].join('\n');

const HARNESS = String.raw`
template <class F> double difference(F f) {
  const double h = 1.0 / 256;
  auto odd = [&](int k) { return f(k * h) - f(-k * h); };
  return (672 * odd(1) - 168 * odd(2) + 32 * odd(3) - 3 * odd(4)) / (840 * h);
}
void show(double tangent, double adjoint, double reference) { printf("%.17g %.17g %.17g,", tangent, adjoint, reference); }
`;

const literal = (value: number) =>
  Number.isNaN(value) ? 'NAN' : Object.is(value, -0) ? '-0.0' : value.toExponential();

/** Prints one line with, for each variable, the derivative by both modes and by the reference. */
function statement(probe: Probe): string {
  const { type, point, reference } = probe;
  const name = lookup(NAMES, definition(probe));
  const each = (text: (value: string, i: number) => string) =>
    point.map((value, i) => text(literal(value), i)).join(', ');
  const slopes = point.map((_, i) => {
    const expected =
      typeof reference === 'string'
        ? `difference([&](double h) { return f(${each((value, j) => (i === j ? `${value} + h` : value))}); })`
        : literal(reference[i] ?? NaN);
    return `${name}_d(${each((value, j) => `${value}, ${Number(i === j)}`)}, d); show(d, b[${i}], ${expected});`;
  });
  const primal =
    typeof reference === 'string' ? `auto f = [](${parameters(probe, 'double')}) { return ${reference}; };` : '';
  return `{ ${type} d, b[4] = {}; ${primal} ${name}_b(${each((value, i) => `${value}, b[${i}]`)}, 1); ${slopes.join(' ')} puts(""); }`;
}

describe('the built-in rules', () => {
  let output: ReturnType<typeof differentiate>;
  let lines: string[];

  beforeAll(() => {
    output = differentiate({ path: 'rules.cu', text: SOURCE }, { kernels: [...NAMES.values()], verifyIr: true });
    const main = `int main() {\n${PROBES.map(statement).join('\n')}\n}`;
    lines = run(
      [CPU_RUNTIME, '#include <algorithm>\n#include <cmath>', SOURCE, output.code, HARNESS, main].join('\n'),
    ).split('\n');
  });

  it.each(PRECISIONS)('give the reference’s derivatives in %s, in both modes', (precision) => {
    const faults = PROBES.flatMap(({ call, type, point, reference }, i) =>
      point.flatMap((_, variable) => {
        const [tangent = NaN, adjoint = NaN, expected = NaN] =
          lines[i]?.split(',')[variable]?.split(' ').map(Number) ?? [];
        // Differences have an absolute error, and a promised derivative has none.
        const allowed = TOLERANCE[type] * (Math.abs(expected) + (typeof reference === 'string' ? 1e-2 : 0));
        const agrees = [tangent, adjoint].every((slope) => Math.abs(slope - expected) <= allowed);
        return agrees || type !== precision ? [] : [{ call, point, variable, tangent, adjoint, expected }];
      }),
    );
    expect(faults).toEqual([]);
  });

  const opsIn = (test: (id: string) => boolean) =>
    output.module.functions
      .filter(({ id, companion, cold }) => !cold && test(companion?.primal ?? id))
      .flatMap(({ body }) => allOps(body));

  it('are all exercised', () => {
    const used = opsIn(() => true).map((op) => ('operator' in op ? op.operator : 'name' in op ? op.name : op.kind));
    const names = (mathRules.rules ?? []).map(({ name }) => name);
    expect(names.filter((name) => !used.includes(name) && !SOURCE.includes(` ${name}(`))).toEqual([]);
  });

  it('keep a float function in float', () => {
    const pure = PROBES.filter(({ type, call }) => type === 'float' && /^\w+f\(/.test(call));
    const names = new Set(pure.map((probe) => lookup(NAMES, definition(probe))));
    const types = opsIn((id) => names.has(id)).flatMap((op) => [...op.operands, ...op.results].map(({ type }) => type));
    expect(types).toContainEqual({ kind: 'scalar', name: 'float' });
    expect(types).not.toContainEqual({ kind: 'scalar', name: 'double' });
  });
});

describe('a function with no body', () => {
  const source = (name: string) => ({
    path: 'k.cu',
    text: `__device__ float ${name}(float x, float y);\n__device__ float f(float x, float y) { return ${name}(x, y); }`,
  });
  const withRule = (partials: Record<string, string>): Plugin[] => [
    { name: 'test', rules: [{ name: 'mix', partials }] },
  ];

  it.each(['mix', 'mul'])('called %s is refused by name', (name) => {
    expect(() => differentiate(source(name), { kernels: ['f'] })).toThrow(`'${name}'`);
  });

  it.each([
    [{ x: 'y +', y: 'x' }, 'has the end in place of a value'],
    [{ x: 'q', y: 'x' }, "uses 'q'"],
    [{ x: 'sin(x, y)', y: 'x' }, "calls 'sin' with 2"],
    [{ x: '1' }, 'has 2 argument(s) here'],
  ])('with the faulty rule %j gets a diagnostic', (partials, message) => {
    expect(() => differentiate(source('mix'), { kernels: ['f'], plugins: withRule(partials) })).toThrow(message);
  });
});
