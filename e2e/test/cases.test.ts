import { chooseRunner, gpuRunner, hasNvcc, TempFolder } from '@kerngrad/check';
import { lookup } from '@kerngrad/ir';
import { afterAll, describe, expect, it } from 'vitest';
import { prepare } from '../src/benchmarks';
import { asPullbacks, isOfPullback, readCases } from '../src/cases';
import { HUGE, runHuge } from '../src/huge';
import { startCases } from '../src/suite';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const runner = await chooseRunner(tempFolder, undefined, { manyPrograms: true });
const onGpu = runner.kind === 'gpu';
const nvcc = await hasNvcc(tempFolder);
// Warnings come from nvcc's front end, and -G spares the optimiser, which would take most of the time.
const secondCompiler =
  nvcc && !onGpu
    ? gpuRunner(tempFolder, { name: 'sm_80', architecture: 'sm_80' }, { flags: ['-ptx', '-G'], warns: true })
    : undefined;

// A thin slice also runs as pullbacks. All of them would double the time.
const slice = readCases(['atomics/', 'scratch/', 'tensors/', 'warps/']).filter((each) => !isOfPullback(each));
const cases = [...readCases(), ...asPullbacks(slice)];
let started: ReturnType<typeof startCases> | undefined;

describe(`on ${runner.description}`, { timeout: 600_000 }, () => {
  it.for(cases)('$name', async (each, { skip }) => {
    started ??= startCases(cases, { runner, referenceRunner: runner, secondCompiler });
    const { status, details } = await lookup(started, each);
    skip(status === 'skipped', details);
    expect(status, details).toBe('passed');
  });

  if (!nvcc) it.skip('every case builds with nvcc, which is not installed');
  if (!onGpu) it.skip('every case runs on a GPU, of which there is none');

  if (!onGpu) it.skip('pullbacks of more than 2^31 elements, which need a GPU');

  it(`runs the huge pullbacks${onGpu ? '' : ' at a small size'}`, async () => {
    const { passed, output } = await runHuge(runner, onGpu ? HUGE : 5000);
    expect(passed, output).toBe(true);
  });

  it('benchmarks a kernel beside its baseline', async () => {
    const modes = ['forward', 'reverse', 'pullback'] as const;
    const result = await (
      await prepare(runner, { name: 'small', kernel: 'stencil', sizes: {}, group: 'main', modes })
    ).time();
    expect(result.problems).toEqual([]);
    expect(result.errors).toHaveProperty(['adjoint against baseline']);
    expect(result.errors).toHaveProperty(['pullback against adjoint']);
    expect(result.timings.baseline?.kernel).toBe('stencil_tuned_b');
    expect(result.timings['cleared baseline']?.kernel).toBe('stencil_tuned_b');
    expect(result.timings.pullback?.kernel).toBe('stencil_backward');
  });
});
