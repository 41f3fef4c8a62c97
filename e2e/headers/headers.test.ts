// The front end reads a prelude in place of CUDA's headers, and the CPU runner has stand-ins for them. Each is held to
// the other, and both to the real headers where nvcc is installed.
import { TempFolder, cpuRunner, hasNvcc } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { at } from '@kerngrad/ir';
import { afterAll, describe, expect, it } from 'vitest';
import { GROUPS, INCLUDES, LAID_OUT, TYPED, VARIABLES, type Group } from './expressions';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const HEAD = [...INCLUDES, 'stdio.h'].map((name) => `#include <${name}>\n`).join('');

/** What the front end takes the types to be, as assertions for a C++ compiler. */
function assertTypes(): string {
  const expressions = [...GROUPS.flatMap((group) => group.expressions), ...TYPED];
  const layouts = LAID_OUT.flatMap((type) => [`sizeof(${type})`, `alignof(${type})`]);
  const typeOf = (expression: string) => `std::decay_t<decltype(${expression})>`;
  const asked = [...expressions.map(typeOf), ...layouts.map((size) => `std::integral_constant<int, ${size}>`)];
  const body = (lines: readonly string[]) =>
    `__device__ double types(double a, double b) {\n${VARIABLES}\n${lines.join('\n')}\nreturn a;\n}\n`;

  const probe = 'template <int I, class T> __device__ void probe() {}\n';
  const text = HEAD + probe + body(asked.map((type, i) => `probe<${i}, ${type}>();`));
  const answers = readModule({ path: 'types.cu', text }, { kernels: ['types'] }).module.functions.flatMap(
    ({ name, template }) => (name === 'probe' && template ? [template.arguments] : []),
  );
  expect(answers).toHaveLength(asked.length);
  return body(
    answers.map(([i, answer]) => {
      const question = at(asked, Number(i));
      return `static_assert(std::is_same_v<${question}, ${answer}>, "${question} is not ${answer}");`;
    }),
  );
}

const literal = (x: number) =>
  Number.isFinite(x)
    ? `${Object.is(x, -0) ? '-' : ''}${x.toExponential()}`
    : `${x}`.replace(/Infinity|NaN/, (word) => word.toUpperCase());

const WIDEN = `
template <class T> __host__ __device__ double widen(T x) { return x; }
__host__ __device__ inline double widen(__half x) { return __half2float(x); }
__host__ __device__ inline double widen(__nv_bfloat16 x) { return __bfloat162float(x); }
`;

const functionOf = ({ name, expressions }: Group, space: string) => `
${space} void ${name}(double a, double b, double* y) {
  ${VARIABLES}
  ${expressions.map((expression, i) => `y[${i}] = widen(${expression});`).join('\n')}
}`;

/** Prints each value on a line. `call` fills `y` from `a` and `b`. */
const printing = ({ points, expressions }: Group, call: string) => `{
  static double y[${expressions.length}], y_d[${expressions.length}];
  const double points[][2] = {${points.map((point) => `{${point.map(literal).join(', ')}}`).join(', ')}};
  for (auto [a, b] : points) {
    ${call};
    for (double value : y) printf("%.17g\\n", value);
  }
}`;

const LABELS = GROUPS.flatMap(({ points, expressions, tolerance }) =>
  points.flatMap((point) => expressions.map((expression) => ({ expression, point, tolerance }))),
);

async function valuesFrom(executable: string, ...args: string[]): Promise<number[]> {
  const { output } = await tempFolder.run(executable, args);
  const values = output.trim().replaceAll('inf', 'Infinity').split('\n').map(Number);
  expect(values.length).toBe(LABELS.length);
  return values;
}

/** One line for each expression that differs somewhere. */
function differences(found: readonly number[], expected: readonly number[]): string[] {
  const lines = new Map<string, string>();
  LABELS.forEach(({ expression, point, tolerance }, i) => {
    const got = at(found, i);
    const wanted = at(expected, i);
    if (Object.is(got, wanted) || Math.abs(got - wanted) <= tolerance * Math.max(1, Math.abs(wanted))) return;
    lines.set(expression, `${expression} at ${point.join(', ')} is ${got}, not ${wanted}`);
  });
  return [...lines.values()];
}

const errorsIn = (output: string) => output.split('\n').filter((line) => /\berror\b/.test(line));
const primals = GROUPS.map((group) => printing(group, `${group.name}(a, b, y)`)).join('\n');

/** A tangent computes its primal's outputs from what the prelude says. */
async function runOnCpu() {
  const source = HEAD + WIDEN + GROUPS.map((group) => functionOf(group, '__device__')).join('');
  const options = { kernels: GROUPS.map(({ name }) => name), wrt: ['y'], modes: ['forward'] } as const;
  const { code } = differentiate({ path: 'values.cu', text: source }, options);
  const tangents = GROUPS.map((group) => printing(group, `${group.name}_d(a, b, y, y_d)`)).join('\n');
  const main = `int main(int count, char**) { if (count > 1) { ${tangents} } else { ${primals} } }`;
  const executable = tempFolder.freshPath('stand-ins');
  const runner = await cpuRunner(tempFolder, { flags: ['-O0'] });
  const { output } = await runner.compile(source + types + code + main, [], executable);
  expect(errorsIn(output)).toEqual([]);
  return { standIns: await valuesFrom(executable), prelude: await valuesFrom(executable, 'tangents') };
}

const types = assertTypes();
let onCpu: ReturnType<typeof runOnCpu> | undefined;

it('the prelude and the stand-ins give the same types and values', async () => {
  const { prelude, standIns } = await (onCpu ??= runOnCpu());
  expect(differences(prelude, standIns)).toEqual([]);
});

describe.skipIf(!(await hasNvcc(tempFolder)))("CUDA's headers, with nvcc", () => {
  it('give the types and the values that the prelude does', async () => {
    const executable = tempFolder.freshPath('real');
    const source = HEAD + WIDEN + GROUPS.map((group) => functionOf(group, '')).join('');
    const file = tempFolder.write(`${executable}.cu`, `${source}${types}int main() { ${primals} }`);
    const flags = ['-std=c++17', '-w', '-arch=compute_80', '--expt-relaxed-constexpr'];
    const { output } = await tempFolder.run('nvcc', [...flags, file, '-o', executable]);
    expect(errorsIn(output)).toEqual([]);
    expect(differences((await (onCpu ??= runOnCpu())).prelude, await valuesFrom(executable))).toEqual([]);
  });
});
