/** Which arrays an adjoint names as scratch. That it leaves all others as it found them is shown by the cases. */
import { differentiate } from '@kerngrad/cli';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { E2E_FOLDER } from '../src/cases';

function scratchOf(text: string, kernel: string) {
  const { manifest } = differentiate({ path: 'scratch.cu', text }, { kernels: [kernel], modes: ['reverse'] });
  return manifest.companions.flatMap(({ scratch }) => scratch);
}

it.for([
  ['both_sums_are_cleared', ['sum']],
  ['running_sum', ['s']],
  ['filled_then_updated', ['s']],
  ['relaxation', []],
  ['half_filled_then_updated', []],
] as const)('%s has the scratch %j', ([kernel, expected]) => {
  expect(scratchOf(readFileSync(join(E2E_FOLDER, 'cases/scratch.cu'), 'utf8'), kernel)).toEqual(expected);
});

it.for([
  ['another element is assigned first', 'y[0] = 1; y[k] = sin(y[1]); y[2] = y[k / 2] * y[3];'],
  ['the adjoint has no use for its old value', '*old = y[0]; y[0] = 1; y[1] = sin(y[k]);'],
  ['some runs assign it first', 'if (k > 9) y[0] = 1; for (int j = 0; j < k; j++) y[0] += j; *old = sin(y[k]);'],
])('does not take an input for scratch because %s', ([, body]) => {
  expect(scratchOf(`__global__ void update(int k, double* y, double* old) { ${body} }`, 'update')).toEqual([]);
});
