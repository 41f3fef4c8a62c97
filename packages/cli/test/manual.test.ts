import { openDevice } from '@kerngrad/check';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, blocksOf, has, useCommand } from './project';

const { project, bin, installed } = useCommand();

/** A folder with each block that starts with a file's name. `follow` runs a page's commands and scripts there. */
function reader(...pages: string[]) {
  const p = project({ 'package.json': '{ "type": "module" }' });
  for (const { file, text } of pages.flatMap(blocksOf)) if (file) p.write(file, text);
  function succeed(command: string, ...args: string[]): string {
    const { status, stdout, stderr } = p.exec(command, args);
    expect(status, [...args, stdout, stderr].join('\n')).toBe(0);
    return stdout;
  }
  const follow = (page: string) =>
    blocksOf(page)
      .map(({ language, text, file }) => {
        if (file?.endsWith('.test.ts')) return succeed(join(ROOT, 'node_modules/.bin/tsx'), file);
        if (language !== 'sh' || (text.startsWith('nvcc') && !has('nvcc'))) return '';
        return succeed('sh', '-ec', text.replace(/^(npx )?kerngrad/gm, 'node "$0"'), bin);
      })
      .join('');
  return { ...p, succeed, follow };
}

test('getting started, and the command line', () => {
  const p = reader('getting-started.md');
  expect(p.follow('getting-started.md')).toMatch(/step: passed[^]*Adjoint of step/);
  p.follow('cli.md');
  if (has('nvcc') && has('nvidia-smi', '-L')) expect(p.succeed('./wave')).toBe('196\n');
});

test('custom derivatives, plugins and the library', () => {
  const p = reader('plugins.md');
  expect(p.follow('plugins.md')).toMatch(
    /activate: passed[^]*x_b +plain +plugin 'my-policies' chose it[^]*growth_d[^]*= log1p\(/,
  );
  p.write('plain.cu', p.read('softplus.cu').replace(/#pragma.*/, ''));
  const body = (code: string) => code.slice(code.indexOf('\n'));
  expect(body(p.kerngrad('diff plain.cu --plugin rules.ts').stdout)).toBe(body(p.kerngrad('diff softplus.cu').stdout));
});

test('host functions', () => {
  const p = reader('host-functions.md');
  p.write(
    'next.cu',
    `
    __global__ void shifted(int n, int by, const double* x, double* y) { y[threadIdx.x] += x[(threadIdx.x + n + by) % n]; }
    void shift(int n, int by, const double* x, double* y) { shifted<<<1, n>>>(n, by, x, y); }
    void add_next(int n, const double* x, double* y) { shift(n, 1, x, y); }
    void f(const double* x, double* y) { add_next(5, x, y); }`,
  );
  expect(p.kerngrad('check next.cu --kernel f -a *=[5] --plugin shift.mjs').stdout).toMatch(
    / x .* ok\n +y .* ok\n[^]*f: passed/,
  );
  expect(p.follow('host-functions.md')).toMatch(
    /launch diffuse +recorded and reversed[^]*within 16.0 KiB, the adjoint ran 201 launches/,
  );
});

test('WebGPU and Vulkan', async ({ skip }) => {
  const p = reader('targets.md');
  const require = createRequire(import.meta.url);
  for (const name of ['webgpu', 'naga-wasm']) {
    const folder = require.resolve.paths(name).find((each) => existsSync(join(each, name)));
    skip(!folder, `${name} is not installed`);
    symlinkSync(join(folder, name), join(installed, '..', name));
  }
  await openDevice().catch((error) => skip(error.message));
  const scripts = blocksOf('targets.md').filter(({ language, text }) => language === 'sh' && text.includes('cube'));
  const run = ({ text }) => p.succeed('sh', '-ec', text.replace(/^kerngrad/gm, 'node "$0"'), bin);
  expect(scripts.map(run)).toEqual(['3,12,27\n', '']);
  expect(readFileSync(join(p.cwd, 'cube.spv')).toString('latin1')).toMatch(/atomic_float_add[^]*cube_b/);
  expect(p.kerngrad('spirv cube.cu --block 64 -o cube.spv').stderr).toContain('is not WGSL that kerngrad wrote');
});

test('the IR as text', () => {
  expect(reader('ir.md').follow('ir.md')).toMatch(/= linear\([^]*square_b_launch/);
});

test('explain prints what the page on loops shows', () => {
  const [command, ...lines] = blocksOf('loops-and-memory.md')
    .find(({ text }) => text.startsWith('$ '))
    .text.split('\n');
  const p = project({ 'e2e/kernels/asian.cu': readFileSync(join(ROOT, 'e2e/kernels/asian.cu')) });
  expect(p.kerngrad(command.replace('$ kerngrad', '')).stdout).toBe(lines.join('\n'));
});

test('PyTorch', () => {
  const p = reader();
  p.write('e2e/kernels/layernorm.cu', readFileSync(join(ROOT, 'e2e/kernels/layernorm.cu')));
  p.follow('pytorch-and-cmake.md');
  expect(p.read('layernorm_op.py')).toContain('def layernorm(x, weight, bias):');
});

test.skipIf(!has('cmake') || !has('nvcc'))('CMake builds with nvcc, and regenerates after a header edit', () => {
  const p = reader('getting-started.md', 'pytorch-and-cmake.md');
  const settings = 'target_include_directories(app PRIVATE "in c")\ntarget_compile_definitions(app PRIVATE A=1 B)\n';
  p.write('CMakeLists.txt', p.read('CMakeLists.txt') + settings);
  p.write('wave.cu', `#include "scale.h"\n${p.read('wave.cu').replace('sin(', 'SCALE * sin(A * B * ')}`);
  p.write('in c/scale.h', '#define SCALE 3.5');
  p.succeed('cmake', '-B', 'build', `-Dkerngrad_DIR=${installed}/packages/cli/cmake`, '-DCMAKE_CUDA_ARCHITECTURES=80');
  const build = () => p.succeed('cmake', '--build', 'build');
  expect(build()).toContain('Differentiating');
  expect(build()).not.toContain('Differentiating');
  p.write('in c/scale.h', '#define SCALE 4.25');
  expect(build()).toMatch(/Differentiating[^]*Building CUDA/);
  expect(p.read('build/kerngrad/app/wave.ad.cuh')).toContain('4.25');
});

describe('the example packages', () => {
  const examples = () => {
    const p = project();
    cpSync(join(ROOT, 'docs/examples'), p.cwd, { recursive: true });
    return p;
  };

  test('a pass traps on a NaN adjoint and names the line', () => {
    const p = examples();
    const check = 'check diode.cu -I lambert-w --grid 1 --block 8 -a n=8 -a resistance=2 -a *=[n] --plugin ./trap-nan';
    expect(p.kerngrad(`${check} --plugin ./lambert-w`)).toMatchObject({ status: 0 });
    p.write('nan.ts', p.read('lambert-w/index.ts').replace('exp(-r)', 'sqrt(-r)'));
    const { stdout, stderr } = p.kerngrad(`${check} --plugin nan.ts`);
    expect(stdout + stderr).toContain('NaN adjoint at diode.cu:6');
  });

  test('a configuration edits the pipeline', () => {
    const { stderr } = examples().kerngrad('diff diode.cu -I lambert-w --config census/kerngrad.config.ts');
    expect(stderr).toMatch(/note: diode_b: \d+ operations/);
  });
});
