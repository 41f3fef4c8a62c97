import { DOUBLE, FLOAT, lookup } from '@kerngrad/ir';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  Build,
  check,
  cpuRunner,
  formatCheck,
  gpuRunner,
  hasNvcc,
  setUp,
  verifyBench,
  TempFolder,
  type Spec,
} from '../src';
import { signatures, subjectNamed } from './hand-written';

/** The statements of thread i in a primal and its companions. */
interface Bodies {
  readonly primal: string;
  readonly tangent: string;
  readonly adjoint: string;
  readonly real?: 'float';
  readonly scratch?: string[];
}

/** y[i] = value, with the derivative that each companion believes in. */
const map = (value: string, slope: string, adjointSlope = slope): Bodies => ({
  primal: `y[i] = ${value};`,
  tangent: `y[i] = ${value}; y_d[i] = (${slope}) * x_d[i];`,
  adjoint: `x_b[i] += (${adjointSlope}) * y_b[i]; y_b[i] = 0;`,
});
const sine = map('sin(3 * x[i])', '3 * cos(3 * x[i])');
const adjointWith = (adjoint: string): Bodies => ({ ...sine, adjoint });

const KERNELS = {
  smooth: sine,
  kinked: map('fabs(x[i]) + (x[i] > 0.5 ? 1 : 0)', 'x[i] > 0 ? 1 : -1'),
  sawtooth: map('65536 * x[i] - floor(65536 * x[i])', '65536'),
  steps: map('floor(x[i])', '0'),
  single: { ...map('expf(0.1f * x[i])', '0.1f * expf(0.1f * x[i])'), real: 'float' },
  single_wrong: { ...map('expf(x[i])', '1.001f * expf(x[i])'), real: 'float' },
  single_bits: { ...map('x[i] * x[i] * ((const int*)x)[i] / __float_as_int(x[i])', '2 * x[i]'), real: 'float' },
  slightly_wrong: map('sin(x[i])', 'cos(x[i]) * (1 + 1e-7)'),
  one_element_wrong: map('sin(x[i])', 'cos(x[i])', 'i == 7 ? 0 : cos(x[i])'),
  masked: map('i % 4 ? x[i] * x[i] : -1e30', 'i % 4 ? 2 * x[i] : 0'),
  masked_wrong: map('i % 4 ? x[i] * x[i] : -1e30', 'i % 4 ? x[i] : 0'),
  false_zero: map('1e6 + x[i]', '0'),
  nan_slope: map('x[i]', 'i == 3 ? nan("") : 1.0'),
  nan_primal: map('sqrt(x[i])', '0.5 / sqrt(x[i])'),
  keeps_seed: adjointWith('x_b[i] += 3 * cos(3 * x[i]) * y_b[i];'),
  clears: adjointWith('x_b[i] = 3 * cos(3 * x[i]) * y_b[i]; y_b[i] = 0;'),
  clobbers: adjointWith(`${sine.adjoint} y[i] = 0;`),
  uses_scratch: { ...adjointWith(`${sine.adjoint} y[i] = 0;`), scratch: ['y'] },
  input_as_scratch: { ...adjointWith(`${sine.adjoint} ((double*)x)[i] = 0;`), scratch: ['x'] },
  overruns: adjointWith(`${sine.adjoint} x_b[i + 1] += 0.0;`),
  overreads: adjointWith(`${sine.adjoint} if (x[i + 1] == 9) y_b[i] = 1;`),
  traps: adjointWith('printf("tape overflow\\n"); __trap();'),
  crashes: adjointWith('x_b[(size_t)n << 38] = 1;'),
  hangs: adjointWith('while (((volatile double*)x)[i] < 9) {}'),
  hangs_at_zero: { ...sine, primal: `while (((volatile double*)x)[i] == 0) {} ${sine.primal}` },
  adjoint_wrong_at_zero: map('sin(x[i])', 'cos(x[i])', 'x[i] == 0 ? 0 : cos(x[i])'),
  pole: map('i == 3 ? x[i] - INFINITY : x[i]', '1'),
  pole_wrong: map('i == 3 ? x[i] - INFINITY : x[i]', '1', 'i == 3 ? 2 : 1'),
  forgets_primal: { ...sine, tangent: 'y_d[i] = 3 * cos(3 * x[i]) * x_d[i];' },
  racy: { ...sine, primal: '__shared__ double s[64]; s[i] = x[i]; y[i] = s[0];' },
} satisfies Record<string, Bodies>;

const kernels = Object.entries<Bodies>(KERNELS);
const define = (part: 'primal' | 'tangent' | 'adjoint', suffix: string) =>
  kernels
    .map(([name, bodies]) => {
      const head = `__global__ void ${name}${suffix}${signatures(bodies.real ?? 'double')[part]}`;
      return `${head} { int i = threadIdx.x; if (i < n) { ${bodies[part]} } }\n`;
    })
    .join('');
const subjects = new Map(
  kernels.map(([name, { real, scratch }]) => [name, subjectNamed(name, real ? FLOAT : DOUBLE, scratch)]),
);
const standalone = define('primal', '');
const hostCode = 'int main() { double* p; cudaMalloc(&p, 8); smooth<<<1, 1>>>(1, p, p); }';
const unit = {
  source: { path: 'test.cu', text: standalone + hostCode },
  standalone,
  generated: define('tangent', '_d') + define('adjoint', '_b'),
  subjects: [...subjects.values()],
};

const tempFolder = new TempFolder();
let build: Build;
beforeAll(async () => void (build = new Build(await cpuRunner(tempFolder), unit)));
afterAll(tempFolder.close);

const setupOf = (name: keyof typeof KERNELS, spec: Spec = {}) =>
  setUp(lookup(subjects, name), { grid: '1', block: '64', ...spec, args: { n: '50', '*': '[n]', ...spec.args } });
const run = (name: keyof typeof KERNELS, spec?: Spec) => check(build, setupOf(name, spec));

describe('check', { timeout: 120_000 }, () => {
  it('confirms right derivatives to 1e-11, from the file as it is', async () => {
    const result = await run('smooth', { tolerance: 1e-11 });
    expect(result).toMatchObject({ passed: true, vacuous: false, notes: [], rows: [{ name: 'x' }, { name: 'y' }] });
    expect(formatCheck(result)).toMatch(/on the CPU runner.*\n +parameter +tangent +adjoint +dot test\n +x .* ok/);
  });

  it('is not misled by kinks and jumps near the inputs', async () => {
    const x = '[n] 1e-4..2e-4, -2e-5..-1e-5, 0.5001, 0.49999, -1..1';
    expect(await run('kinked', { args: { x }, tolerance: 1e-8 })).toMatchObject({ passed: true, notes: [] });
  });

  it('finds the derivative of a fine sawtooth', async () => {
    expect(await run('sawtooth')).toMatchObject({ passed: true, notes: [] });
  });

  it('leaves out a few inputs that are exactly at a jump, but not most', async () => {
    const few = await run('kinked', { args: { x: '[n] i == 4 ? 0.5 : sin(i + 1)' } });
    expect(few).toMatchObject({ passed: true, notes: [expect.stringContaining('1 of the 50')] });
    expect((await run('kinked', { args: { x: '[n] 0.5' } })).problems.join()).toContain('differences say nothing');
  });

  it('sees past huge constants among the outputs', async () => {
    expect(await run('masked')).toMatchObject({ passed: true, notes: [] });
    const { rows } = await run('masked_wrong');
    expect(rows[0]).toMatchObject({ name: 'x', tangent: { passed: false }, adjoint: { passed: false } });
  });

  it('says when every derivative is zero', async () => {
    expect(await run('steps')).toMatchObject({ passed: true, vacuous: true });
  });

  it('takes the differences of float kernels in double', async () => {
    expect(await run('single', { tolerance: 5e-7 })).toMatchObject({ passed: true, notes: [] });
  });

  it('says when a kernel does not survive promotion to double', async () => {
    expect(await run('single_bits')).toMatchObject({ passed: true, notes: [expect.stringContaining('only in float')] });
  });

  it('compares with a stated gradient', async () => {
    const spec = (gradient: string) => ({ args: { x: '[n] i / n' }, gradient: { x: gradient }, tolerance: 1e-14 });
    expect((await run('smooth', spec('3 * cos(3 * (i / n))'))).passed).toBe(true);
    expect((await run('smooth', spec('3 * cos(3 * (i / n)) + 1e-12'))).passed).toBe(false);
  });

  it.each<[keyof typeof KERNELS, RegExp]>([
    ['slightly_wrong', /by x, the tangent of y\[\d+\] is/],
    ['single_wrong', /by x, the tangent/],
    ['one_element_wrong', /by x, the adjoint/],
    ['false_zero', /by x, the tangent of y\[\d+\] is -?0,/],
    ['nan_slope', /undefined derivative: x\[3\] is NaN/],
    ['nan_primal', /itself is undefined/],
    ['keeps_seed', /by y, the adjoint/],
    ['clears', /does not just add/],
    ['clobbers', /does not leave the primal as it found it: y\[0\] is 0/],
    ['overruns', /overruns_b writes out of bounds, after the 50 elements of the shadow of x/],
    ['traps', /traps_b stops: (?=.*tape overflow)(?=.*trap)/s],
    ['crashes', /crashes_b crashes with SIG/],
    ['forgets_primal', /does not compute what forgets_primal does/],
    ['racy', /racy itself/],
    ['adjoint_wrong_at_zero', /at x\[\d+\] = 0.*, the adjoint .* but differences give/],
    ['pole_wrong', /by x, adjoint · direction/],
  ])('fails %s', async (name, problem) => {
    const result = await run(name);
    expect(result.passed).toBe(false);
    expect(result.problems.join('\n')).toMatch(problem);
  });

  it('compares what is finite beside an infinite output', async () => {
    expect(await run('pole')).toMatchObject({ passed: true, notes: [expect.stringContaining('y[3] is -Infinity')] });
  });

  it('gives up a probe that hangs, and goes on with the others', async () => {
    const result = await run('hangs_at_zero', { timeout: 1 });
    expect(result).toMatchObject({ passed: true, notes: [expect.stringMatching(/x\[\d+\] = 0.* hangs/)] });
    expect(result.probes).toBeGreaterThan(0);
  });

  it('lets an adjoint change scratch only if the primal assigns it first', async () => {
    expect((await run('uses_scratch')).problems).toEqual([]);
    expect((await run('input_as_scratch')).problems).toEqual([expect.stringContaining('changes an input')]);
  });

  it('reports a hang, and goes on afterwards', async () => {
    expect((await run('hangs', { timeout: 1 })).problems).toEqual(['hangs_b hangs: no result after 1 s']);
    expect((await run('smooth')).passed).toBe(true);
  });

  it('builds from the standalone text where the file needs a missing header', async () => {
    const source = { path: 'test.cu', text: `#include <no_such_header.h>\n${standalone}` };
    const result = await check(new Build(build.runner, { ...unit, source }), setupOf('smooth'));
    expect(result).toMatchObject({ passed: true, notes: [expect.stringContaining('no_such_header.h')] });
  });

  it('replays its launches without guard zones, so that a sanitizer sees stray reads', async () => {
    const runner = await cpuRunner(tempFolder, { flags: ['-fsanitize=address'] });
    const sanitized = new Build(runner, { ...unit, subjects: [lookup(subjects, 'overreads')] });
    expect((await check(sanitized, setupOf('overreads'))).passed).toBe(true);
    const replay = await (await sanitized.main()).program.replay([]);
    expect(replay).toEqual({ ok: false, output: expect.stringContaining('heap-buffer-overflow') });
  });

  it('builds its GPU harness with nvcc', async ({ skip }) => {
    if (!(await hasNvcc(tempFolder))) skip('nvcc is not installed');
    const onGpu = new Build(gpuRunner(tempFolder, { name: 'any GPU', architecture: 'sm_80' }), unit);
    expect((await onGpu.main()).substituted).toBeUndefined();
    expect(await onGpu.promoted()).toMatchObject({ runner: { kind: 'gpu' } });
  });
});

describe('bench', { timeout: 120_000 }, () => {
  it('times what it has verified, on arrays long enough to repeat', async () => {
    const verified = await verifyBench(build, setupOf('smooth', { args: { '*': '[2000000]' } }));
    const { problems, timings } = await verified.time();
    expect(problems).toEqual([]);
    expect(Object.values(timings).map((timing) => timing.kernel)).toEqual(['smooth', 'smooth_d', 'smooth_b']);
  });

  it('does not time a wrong adjoint', async () => {
    const result = await (await verifyBench(build, setupOf('one_element_wrong'))).time();
    expect(result.problems.join()).toContain('dot-product test');
    expect(result.timings).toEqual({});
  });
});
