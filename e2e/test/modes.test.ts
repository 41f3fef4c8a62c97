/** The options of docs/modes.md: their signatures and errors, and that the check catches a fault in each. */
import { Build, check, cpuRunner, hasNvcc, setUp, subjectOf, TempFolder } from '@kerngrad/check';
import { differentiate, type DifferentiateOptions } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { at } from '@kerngrad/ir';
import { afterAll, describe, expect, it } from 'vitest';

const kernel = (name: string) => `
__global__ void ${name}(double k, const double* x, double* y) { y[threadIdx.x] = sin(k * x[threadIdx.x]); }`;

const generate = (text: string, options: DifferentiateOptions) =>
  differentiate({ path: 'k.cu', text }, { wrt: ['k', 'x'], of: ['y'], ...options });

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

describe('signatures', () => {
  const companionsWith = (options: DifferentiateOptions) => generate(kernel('f'), options).manifest.companions;
  const format = ({ parameters }: ReturnType<typeof companionsWith>[number]) =>
    parameters.map(({ type, name }) => `${type.replaceAll('kerngrad::', '')} ${name}`).join(', ');

  it('orders a second derivative, and makes kept seeds const', () => {
    const second = at(companionsWith({ order: 2, keepSeeds: true, withPrimal: true }), -1);
    expect(second).toMatchObject({ name: 'f_b_d', launcher: 'f_b_d_launch', order: 2, withPrimal: true });
    expect(format(second)).toBe(
      'double k, double k_d, double* k_b, double* k_b_d, const double* x, const double* x_d, double* x_b, ' +
        'double* x_b_d, double* y, double* y_d, const double* y_b, const double* y_b_d',
    );
    expect(second.parameters.at(-1)).toMatchObject({ role: 'second', of: 'y', kept: true });
  });

  it('packs the batch outside the width', () => {
    const companions = companionsWith({ batch: { k: 4 }, width: 2 });
    expect(companions).toMatchObject([
      { name: 'f_x4', order: 0, batch: 4 },
      { name: 'f_d_w2_x4', order: 1, width: 2, batch: 4 },
      { name: 'f_b_w2_x4' },
    ]);
    expect(format(at(companions, 2))).toBe(
      'Pack<double, 4> k, Pack<Pack<double*, 2>, 4> k_b, const double* x, Pack<double*, 2> x_b, ' +
        'Pack<double*, 4> y, Pack<Pack<double*, 2>, 4> y_b',
    );
    expect(at(companions, 2).parameters.at(-1)?.pack).toEqual(['batch', 'width']);
  });
});

describe('shared work', () => {
  const count = (code: string, call: string) => code.split(call).length - 1;

  it('computes values and derivatives once for all directions', () => {
    for (const mode of ['forward', 'reverse'] as const) {
      const { code } = generate(kernel('f'), { modes: [mode], width: 8, withPrimal: mode === 'reverse' });
      const companion = code.match(/^__global__[^]*?^}/m)?.[0] ?? '';
      expect([count(companion, 'sin('), count(companion, 'cos(')]).toEqual([1, 1]);
    }
  });

  it('draws once for all members of a batch, inside a callee too', () => {
    const text = `#include <curand_kernel.h>
      __device__ double step(double k, double z) { return k * erf(z); }
      __global__ void f(int n, double k, const double* x, double* y) {
        curandState state;
        curand_init(1, threadIdx.x, 0, &state);
        for (int i = 0; i < n; i++) k = step(k, x[i] + curand_normal(&state));
        y[threadIdx.x] = k;
      }`;
    const { code } = generate(text, { kernels: ['f'], modes: ['forward'], batch: { k: 4 } });
    // Once in the batch, and once in its tangent.
    expect([count(code, 'curand_normal('), count(code, 'erf(')]).toEqual([2, 2]);
  });
});

it.for<[DifferentiateOptions, RegExp]>([
  [{ width: 0 }, /--width must be a whole number from 1 to 64, not 0/],
  [{ batch: { k: 2.5 } }, /the batch of 'k' must be a whole number/],
  [{ batch: { k: 2, x: 3 } }, /the same number of values/],
  [{ batch: { kk: 2 } }, /'kk' is not a parameter of 'f'/],
  [{ order: 3 as 2 }, /--order must be 1 or 2/],
  [{ order: 2, width: 2 }, /cannot be combined/],
  [{ keepSeeds: true, modes: ['forward'] }, /--keep-seeds is about adjoints/],
  [{ width: 2, passes: (passes) => passes.filter(({ name }) => name !== 'widen') }, /needs 'width'/],
])('stops on %j', ([options, message]) => expect(() => generate(kernel('f'), options)).toThrow(message));

it('warns that stop_gradient stops second derivatives too', () => {
  const text = kernel('f').replace('k * x', 'kerngrad::stop_gradient(k) * x');
  expect(generate(text, { order: 2 }).diagnostics).toMatchObject([{ message: /second derivative/ }]);
});

describe('check catches', { timeout: 120_000 }, () => {
  /** Each fault is a statement at the end of one companion. */
  const FAULTS: readonly [DifferentiateOptions, companion: string, statement: string, problem: RegExp][] = [
    [{ withPrimal: true }, '_b', 'y[0] = 0;', /_b does not compute what/],
    [{ keepSeeds: true }, '_b', '((double*)y_b)[threadIdx.x] = 0;', /does not keep its seeds/],
    [{ order: 2 }, '_b_d', 'x_b_d[threadIdx.x] += 1e-5 * x_d[threadIdx.x];', /the tangent of the adjoint of x/],
    [{ order: 2 }, '_b_d', 'x_b_d[threadIdx.x] += 1e-10 * k_d;', /v · H w/],
    [{ order: 2 }, '_b_d', 'x_b[threadIdx.x] += 1e-5;', /_b_d does not compute what/],
    [{ width: 3 }, '_d_w3', 'y_d[2][threadIdx.x] = y_d[1][threadIdx.x];', /places of its packs/],
    [{ width: 2 }, '_b_w2', 'for (int j = 0; j < 2; j++) x_b[j][0] += x_b[1 - j][0] * 1e-5;', /by x, the adjoint/],
    [{ batch: { k: 2 } }, '_x2', 'y[1][threadIdx.x] = y[0][threadIdx.x];', /in member 1/],
    [{ batch: { k: 2 } }, '_b_x2', 'x_b[threadIdx.x] += 1e-3 * k_b[1][0] * (threadIdx.x == 0);', /places of its packs/],
  ];
  const source = { path: 'k.cu', text: FAULTS.map((_, i) => kernel(`f${i}`)).join('') };
  const read = readModule(source, {});
  const parts = FAULTS.map(([options, companion, statement], i) => {
    const { code, module } = generate(source.text, { ...options, kernels: [`f${i}`] });
    const end = code.indexOf('\n}\n', code.search(new RegExp(`__global__.* f${i}${companion}\\(`)));
    return { code: code.slice(0, end) + statement + code.slice(end), subject: subjectOf(read.module, `f${i}`, module) };
  });
  const subjects = parts.map(({ subject }) => subject);
  const unit = { source, standalone: source.text, generated: parts.map(({ code }) => code).join('\n'), subjects };
  const building = cpuRunner(tempFolder).then((runner) => new Build(runner, unit));

  it.for(FAULTS.map(([, companion, statement, problem], i) => ({ companion, statement, problem, i })))(
    '$statement in $companion',
    async ({ problem, i }) => {
      const spec = { grid: '1', block: '8', args: { k: '0.7', '*': '[8]' } };
      expect((await check(await building, setUp(at(subjects, i), spec))).problems.join('\n')).toMatch(problem);
    },
  );
});

it('launches packs from host code, with no warning from nvcc', { timeout: 120_000 }, async ({ skip }) => {
  if (!(await hasNvcc(tempFolder))) skip('nvcc is not installed');
  const text = `template <typename T> ${kernel('f').replaceAll('double', 'T')}`;
  const outputs = [{}, { width: 2, keepSeeds: true }, { batch: { k: 2 }, order: 2 as const }].map(
    (options) => generate(text, { ...options, kernels: ['f<float>'] }).code,
  );
  const host = `void host(float* p) {
    using kerngrad::spaced;
    f_d_launch(1, 8, 0, 1.0f, 1.0f, p, p, p, p);
    f_d_w2_launch<float>(1, 8, 0, 1.0f, {1, 0}, p, spaced<2>(p, 8), p, {p, p + 8});
    f_b_w2<float><<<1, 8>>>(1.0f, {p, p + 1}, p, spaced<2>(p, 8), p, spaced<2>(p, 8));
    f_x2_launch(1, 8, 0, {1, 2}, p, spaced<2>(p, 8));
  }`;
  const file = tempFolder.write(`${tempFolder.freshPath('unit')}.cu`, [text, ...outputs, host].join('\n'));
  const flags = ['-std=c++17', '-Werror', 'all-warnings', '-Xcompiler', '-Wall,-Wextra,-Werror', '-c'];
  expect(await tempFolder.run('nvcc', [...flags, file, '-o', `${file}.o`])).toMatchObject({ ok: true, output: '' });
});
