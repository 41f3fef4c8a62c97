/** Pullbacks of more elements than a 32-bit index can count, on both paths. */
import type { Runner } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { E2E_FOLDER } from './cases';

/** So far past 2^31 that a sum which leaves the rest out is wrong by more than its rounding. */
export const HUGE = 2 ** 31 + 2 ** 25;

const read = (name: string) => readFileSync(join(E2E_FOLDER, 'test', 'pullback', name), 'utf8');

async function runOnPath(runner: Runner, elements: number, path: 'raised' | 'per-thread') {
  const source = { path: 'huge-kernels.cu', text: read('huge-kernels.cu') };
  const options = { modes: ['pullback'], of: ['y'], perThread: path === 'per-thread' } as const;
  const outputs = [
    differentiate(source, { ...options, kernels: ['silu'], wrt: ['x'] }),
    differentiate(source, { ...options, kernels: ['rmsnorm'], wrt: ['x', 'w'] }),
  ];
  const program = runner.tempFolder.freshPath('program');
  const cuda = [source.text, ...outputs.map(({ code }) => code), read('huge-driver.cu')].join('\n');
  const built = await runner.compile(cuda, [], program);
  const { ok, output } = built.ok ? await runner.tempFolder.run(program, [String(elements)]) : built;
  const isRight = (name: string) => new RegExp(`^${name}, ${path}: 0 of \\d+ wrong, 0 not compared$`, 'm').test(output);
  return { passed: ok && ['silu', 'rmsnorm'].every(isRight), output };
}

/** The paths take turns, as each needs about 30 GB at the full size. */
export async function runHuge(runner: Runner, elements: number): Promise<{ passed: boolean; output: string }> {
  const runs = [await runOnPath(runner, elements, 'raised'), await runOnPath(runner, elements, 'per-thread')];
  return { passed: runs.every(({ passed }) => passed), output: runs.map(({ output }) => output).join('') };
}
