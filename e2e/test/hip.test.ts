// There is no AMD card to test on. Outputs run on the CPU in wavefronts, and hipcc compiles them.
import { checkProgram, cpuRunner, ProgramBuild, TempFolder, toSpec } from '@kerngrad/check';
import { differentiate, loadTarget } from '@kerngrad/cli';
import { lookup } from '@kerngrad/ir';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { casesIn, E2E_FOLDER, readCases } from '../src/cases';
import { startCases } from '../src/suite';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const target = await loadTarget('hip');
const runner = await cpuRunner(tempFolder, { wavefront: 64 });
const pathOf = (name) => join(E2E_FOLDER, name);
const sourceOf = (name) => ({ path: pathOf(name), text: readFileSync(pathOf(name), 'utf8') });
const forHip = (text, options = {}, path = 'k.hip') => differentiate({ path, text }, { target, ...options });

describe(`on ${runner.description}`, { timeout: 300_000 }, () => {
  // The second file is CUDA, so each wavefront holds two of its warps.
  const chosen = [
    ...casesIn(pathOf('hip/wavefronts.hip')),
    ...readCases(['warps/four_shuffles width=32', 'warps/matches']),
  ];
  const cases = chosen.map((each) => ({ ...each, with: { target } }));
  let started;

  it.for(cases)('$name', async (each) => {
    started ??= startCases(cases, { runner, referenceRunner: runner });
    const { status, details } = await lookup(started, each);
    expect(status, details).toBe('passed');
  });

  it('differentiates a host function that calls HIP', async () => {
    const source = sourceOf('hip/diffusion.hip');
    const { code, files, program } = differentiate(source, { target, kernels: ['energy'] });
    const unit = { source, files, generated: code, program: program.host, modes: ['forward', 'reverse'] };
    const spec = toSpec({ args: { n: '100', rate: '0.3', start: '[n]' } });
    expect(await checkProgram(new ProgramBuild(runner, unit, spec))).toMatchObject({ passed: true, vacuous: false });
  });
});

describe('reading for an AMD card', () => {
  const SCALED = (factor) => `__global__ void f(const float* x, float* y) { *y = *x * ${factor}; }`;

  it.each([
    ['gfx90a', '64.0f'],
    ['gfx942:xnack+', '64.0f'],
    ['gfx1030', '32.0f'],
  ])('gives %s its wavefront, and has the build confirm it', (arch, factor) => {
    const { code } = forHip(SCALED('warpSize'), { arch });
    expect(code).toContain(factor);
    expect(code).toContain(`kerngrad assumed wavefronts of ${parseInt(factor)} lanes`);
  });

  it("takes hipcc's branch of the source", () => {
    const text = `#if defined(__HIP_PLATFORM_AMD__) && !defined(__CUDA_ARCH__)\n${SCALED(7)}\n#else\n${SCALED(9)}\n#endif`;
    expect(forHip(text).code).toContain('7.0f');
  });

  it("warns that CUDA's warps need --standalone", () => {
    const text = SCALED('__shfl_xor_sync(~0u, *x, 1)');
    expect(forHip(text, {}, 'k.cu').diagnostics).toMatchObject([{ remedy: expect.stringContaining('--standalone') }]);
    expect(forHip(text, { standalone: true }, 'k.cu').diagnostics).toEqual([]);
  });

  it.each([
    [SCALED('__shfl_sync(0xffffffffu, *x, 0)'), 'needs a mask of 64 bits'],
    [SCALED('cooperative_groups::coalesced_threads().size()'), 'group of threads is not supported for HIP'],
    [SCALED('float2{*x}.y'), 'HIP gives this value to every component'],
    [SCALED('float(__float2bfloat16(*x))'), "'__nv_bfloat16' is not supported for HIP"],
    ['__global__ void f(float* x) { asm("ex2.approx.f32 %0, %0;" : "+f"(*x)); }', 'assembly is not supported for HIP'],
  ])('refuses %s', (text, message) => expect(() => forHip(text)).toThrow(message));

  it('keeps what is written for CUDA from a build for AMD, and points to the target', () => {
    expect(forHip(SCALED(2), { target: undefined }).code).toContain('#if defined(__HIP__)\n#error');
    expect(() => forHip(SCALED('__shfl(*x, 0)'), { target: undefined })).toThrow('only --target hip');
  });

  it('reads a vector that starts as zero, and a barrier of the wavefront', () => {
    expect(forHip(SCALED('(__builtin_amdgcn_wave_barrier(), float2{0}.y + 3)')).code).toContain('kerngrad::sync_warp(');
  });

  it('keeps each vendor to its own architectures', () => {
    expect(() => forHip(SCALED(2), { arch: 'sm_80' })).toThrow('not an architecture for --target hip');
    expect(() => forHip(SCALED(2), { arch: 'gfx90a', target: undefined })).toThrow("an architecture of AMD's");
  });
});

describe.skipIf(spawnSync('hipcc', ['--help']).error)('hipcc, if it is installed,', { timeout: 300_000 }, () => {
  function compile(texts, ...flags) {
    const file = tempFolder.write(`${tempFolder.freshPath('unit')}.hip`, texts.join('\n'));
    const env = { ...process.env, HIP_PLATFORM: 'amd' };
    const { status, stderr } = spawnSync('hipcc', ['-std=c++17', ...flags, file], { encoding: 'utf8', env });
    return { status, stderr };
  }

  const objectFor = (arch) => [
    '-O0',
    '--cuda-device-only',
    `--offload-arch=${arch}`,
    '-c',
    '-o',
    tempFolder.freshPath('object'),
  ];

  it('builds companions and a pullback of CUDA sources for gfx1030, though they were written for gfx90a', () => {
    const text =
      '__global__ void f(const float* x, float* y) { y[threadIdx.x] = __shfl_xor_sync(~0u, x[threadIdx.x], 1) * *x; }';
    const { code } = forHip(text, { standalone: true, modes: ['forward', 'reverse', 'pullback'] }, 'k.cu');
    const helper = forHip('__device__ void copy(const float* x, float* y) { *y = *x * *x; }', { standalone: true });
    const caller = '__global__ void call(float* p) { float own[2] = {*p, 1}; copy_b(p + 1, p + 2, own, own + 1); }';
    expect(compile([code, helper.code, caller], ...objectFor('gfx1030'))).toEqual({ status: 0, stderr: '' });
  });

  it('builds the outputs for HIP sources for gfx90a, and not for wavefronts of another size', () => {
    const kernels = sourceOf('hip/wavefronts.hip');
    const host = sourceOf('hip/diffusion.hip');
    const { code } = differentiate(kernels, { target, modes: ['reverse'] });
    const ofHost = differentiate(host, { target, kernels: ['energy'] }).code;
    expect(compile([kernels.text, code, host.text, ofHost], ...objectFor('gfx90a'))).toEqual({ status: 0, stderr: '' });
    expect(compile([code], '-E', ...objectFor('gfx1030')).stderr).toContain('kerngrad assumed wavefronts of 64 lanes');
  });
});
