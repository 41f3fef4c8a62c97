import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DOUBLE, STAGES, constant, decisionsFrom } from '@kerngrad/ir';
import type { PartialDerivative } from '@kerngrad/pipeline';
import { innerTangents } from '@kerngrad/tangent';
import { describe, expect, test } from 'vitest';
import {
  CompileError,
  defaultPasses,
  differentiate,
  replacePass,
  type DifferentiateOptions,
  type Pass,
  type Plugin,
} from '../src';
import { checkRule } from '../src/testing';

const run = (text: string, options: DifferentiateOptions = {}) =>
  differentiate({ path: 'k.cu', text }, { verifyIr: true, ...options });

/** The first diagnostic of a run that must fail, as `line: message remedy`. */
function complaint(text: string, options: DifferentiateOptions = {}): string {
  try {
    run(text, options);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const [first] = error.diagnostics;
    return `${first?.location?.line}: ${first?.message} ${first?.remedy}`;
  }
  return 'no complaint';
}

test('a pullback is not raised past a pass that may edit its adjoint', () => {
  const text = '__global__ void k(const double* x, double* y) { y[threadIdx.x] = sin(x[threadIdx.x]); }';
  const isRaised = (stage: Pass['stage'], perThread?: boolean) => {
    const plugins = [
      { name: 'p', passes: [{ name: 'mine', description: '', stage, run: (module) => module } as Pass] },
    ];
    return run(text, { modes: ['pullback'], wrt: ['x'], plugins, perThread }).code.includes('k_gradients');
  };
  expect([isRaised('source'), isRaised('taped'), isRaised('taped', false)]).toEqual([true, false, true]);
});

describe('custom companions', () => {
  test('give the derivatives that finite differences find', async () => {
    const text = readFileSync(join(import.meta.dirname, 'custom-derivatives.cu'), 'utf8');
    await checkRule(text, { grid: 1, block: 8, args: { n: 5, '*': '[8]' }, verifyIr: true });
  });

  test('give a pullback its gradients too, on the raised path where there is one', async () => {
    const text = readFileSync(join(import.meta.dirname, 'custom-derivatives.cu'), 'utf8');
    const options = { modes: ['pullback'], kernels: ['unreadable', 'only_an_adjoint'], wrt: ['x'], of: ['y'] } as const;
    await checkRule(text, { ...options, grid: 1, block: 8, args: { '*': '[8]' }, verifyIr: true });
    expect(run(text, options).code).toContain('unreadable_gradients');
  });

  const SOURCE = `#pragma kerngrad derivative(f) tangent(push) adjoint(pull)
    __device__ double f(double x, double& r) { return r *= x; }
    __device__ double push(double x, double x_d, double& r, double& r_d, double& f_d) { return f_d = r_d = 11 * x_d; }
    __device__ void pull(double x, double& x_b, double& r, double& r_b, double f_b) { x_b += 13 * f_b; }
    __global__ void k(const double* x, double* y) { double r = 2; *y = f(*x, r); }`;

  test('each mode uses its own, and neither they nor their primal are differentiated', () => {
    const slopes = (mode: 'forward' | 'reverse') => run(SOURCE, { modes: [mode] }).code.match(/\b1[13]\.0/g);
    expect([slopes('forward'), slopes('reverse')]).toEqual([['11.0'], ['13.0']]);
    expect(run(SOURCE).manifest.companions.map(({ name }) => name)).toEqual(['k_d', 'k_b']);
  });

  test('serve a function that is only declared, by a name from a plugin', () => {
    const text = `__device__ float f(float); __device__ void pull(float, float& x_b, float f_b) { x_b += 13 * f_b; }
      __device__ float g(float x) { return f(x); }`;
    expect(run(text, { plugins: [{ name: 'p', rules: [{ name: 'f', adjoint: 'pull' }] }] }).code).toContain('13.0f');
  });

  test.each([
    ['derivative(f)', 'derivitive(f)', /^1: this pragma cannot be read/],
    ['derivative(f)', 'derivative(g)', /^1: there is no function 'g'/],
    ['adjoint(pull)', 'adjoint(pul)', /^1: in the derivative of 'f': there is no function named 'pul'/],
    ['double& x_b', 'double x_b', /^4: .*pull\(double x, double& x_b, double& r, double& r_b, double result_b\)/],
    ['f(*x, r)', 'f(*x, *y)', /^5: .*an argument for 'r' that nothing else can reach/],
    ['*y = f', 'double* p = &r; *y = *p + f', /^5: .*an argument for 'r'/],
    ['return r *= x', '__syncthreads(); return r *= x', /^2: .*may not cooperate/],
    ['return r *= x', 'return atomicAdd(&r, x)', /^2: .*may not cooperate/],
    ['x_b += 13', 'printf("!"); x_b += 13', /^4: .*may not call 'printf'/],
  ])('with %s changed to %s are refused', (before, after, message) => {
    expect(complaint(SOURCE.replace(before, after))).toMatch(message);
  });

  test('are not mixed with what would pass them over', () => {
    expect(complaint(SOURCE, { order: 2 })).toMatch(/^5: .*has no second derivative/);
    expect(complaint(SOURCE, { kernels: ['f'] })).toMatch(/^2: 'f' already has a custom derivative/);
    const plugins = [{ name: 'p', rules: [{ name: 'f', partials: { x: '1' } }] }];
    expect(complaint(SOURCE, { plugins })).toMatch(/^1: 'f' already has a derivative from a plugin/);
  });
});

describe('rules', () => {
  const CUBE = '__device__ double cube(double x) { return x * x * x; }';
  const cubeRule = (x: PartialDerivative) => ({ plugins: [{ name: 'p', rules: [{ name: 'cube', partials: { x } }] }] });

  test('checkRule tells a right IR builder from a wrong one', async () => {
    const times = (factor: number) =>
      cubeRule((b, value) => b.binary('mul', constant(DOUBLE, factor), b.binary('mul', value('x'), value('x'))));
    await checkRule(CUBE, times(3));
    await expect(checkRule(CUBE, times(3.001))).rejects.toThrow(/x .*FAILED/);
  });

  test('checkRule rejects a rule that is passed over', async () => {
    const text = '__device__ double gain; __device__ double cube(double x) { return gain * x; }';
    await expect(checkRule(text, cubeRule('1'))).rejects.toThrow("the rule for 'cube' is not used");
    await expect(checkRule(CUBE.replace('cube', 'cubed'), cubeRule('1'))).rejects.toThrow('uses none of');
  });

  test('a rule stands for a body that cannot be read', () => {
    expect(run(CUBE.replace('return', 'asm(""); return'), cubeRule('17')).code).toContain('17.0');
  });

  test("a faulty builder is reported by its plugin's name", () => {
    expect(
      complaint(
        CUBE,
        cubeRule(() => JSON.parse('3')),
      ),
    ).toContain("the rule for 'cube' of plugin 'p' failed");
  });
});

describe('policies', () => {
  const SOURCE = `__global__ void k(int n, const double* x, const double* w, const double* v, double* y) {
    double s = x[threadIdx.x];
    for (int i = 0; i < n; i++) s = sin(s) * w[i];
    #pragma kerngrad store
    for (int i = 0; i < n; i++) s = cos(s) * v[i];
    y[threadIdx.x] = s;
  }`;
  const plugin: Plugin = {
    name: 'p',
    loopPolicy: (loop) => (loop.function === 'k' ? 'checkpoint' : undefined),
    accumulationPolicy: ({ shadow }) => (({ x_b: 'plain', w_b: 'atomic', v_b: 'warp' }) as const)[shadow],
  };

  test('decide what no pragma does, and the derivative stays right', async () => {
    const { module } = run(SOURCE, { plugins: [plugin] });
    const choices = module.functions
      .flatMap((func) => decisionsFrom(module, func))
      .filter(({ subject }) => subject === 'loop' || subject === 'accumulation')
      .map(({ location, name, choice }) => `${location.line} ${name ?? 'loop'} ${choice}`);
    expect(choices.sort()).toEqual([
      '2 x_b plain',
      '3 loop checkpoint',
      '3 w_b atomic',
      '5 loop store',
      '5 v_b warp sum',
    ]);
    await checkRule(SOURCE, { plugins: [plugin], grid: 1, block: 8, args: { n: 5, '*': '[8] 0.5..1' } });
  });

  test.each<[Omit<Plugin, 'name'>, RegExp]>([
    [{ loopPolicy: () => 'store' }, /^3: plugin 'p' wants 'checkpoint' here, and plugin 'q' wants 'store'/],
    [{ loopPolicy: () => JSON.parse('"fast"') }, /^3: the policy of plugin 'q' gave 'fast' return one of auto/],
    [{ accumulationPolicy: () => JSON.parse('') }, /the policy of plugin 'q' failed/],
  ])('that conflict or fail are reported by name', (other, message) => {
    expect(complaint(SOURCE, { plugins: [plugin, { name: 'q', ...other }] })).toMatch(message);
  });
});

describe('stages', () => {
  const SQUARE = '__device__ double f(double x) { return x * x; }';

  test("a plugin's pass joins the stage that it names", () => {
    const seen: unknown[] = [];
    const passes = STAGES.map((stage): Pass => ({
      name: `in-${stage}`,
      description: '',
      stage,
      run: (module) => (seen.push(module.stage), module),
    }));
    expect(run(SQUARE, { plugins: [{ name: 'p', passes: passes.toReversed() }] }).code).toBe(run(SQUARE).code);
    expect(seen).toEqual(STAGES);
  });

  test('a misspelled one is an error that lists them', () => {
    const pass: Pass = { name: 'q', description: '', stage: JSON.parse('"tapes"'), run: (module) => module };
    expect(complaint(SQUARE, { plugins: [{ name: 'p', passes: [pass] }] })).toMatch(
      /'tapes' the stages are source, primal/,
    );
  });

  test('a pipeline for forward mode can skip those of the adjoint', () => {
    const passes = 'normalise-exits flatten find-roots declare-companions activity linearize tangent simplify'.split(
      ' ',
    );
    expect(run(SQUARE, { modes: ['forward'], passes }).code).toBe(run(SQUARE, { modes: ['forward'] }).code);
  });

  test('the passes that make an inner tangent are verified', () => {
    const unfinished = innerTangents(
      ['activity', 'simplify'].flatMap((name) => defaultPasses.find((pass) => pass.name === name) ?? []),
    );
    expect(complaint(SQUARE, { order: 2, passes: (all) => replacePass(all, 'inner-tangents', unfinished) })).toMatch(
      /after pass 'simplify'.*not legal in stage 'derivative'/,
    );
  });
});

test('a list of passes from version 0.1 gets those that keep derivatives right', () => {
  const passes =
    `mark-loops normalise-exits flatten find-roots declare-companions batch inner-tangents converge activity
    keep-seeds plan-loops inverse-roots custom-slopes linearize tangent adjoint choose-stored-values simplify widen
    cut-segments plan-sweeps tape-planning simplify copy-for-workspace choose-accumulation simplify chain-sums
    exact-sums lower-accumulation simplify share-divisions bound-launches check-limits attach-workspace`.split(/\s+/);
  const source = `__global__ void f(const float* x, float* y) {
    y[threadIdx.x] = x[threadIdx.x + 1] + ((x[0] + 12582912.0f) - 12582912.0f);
  }`;
  expect(run(source, { passes }).code).toBe(run(source).code);
});
