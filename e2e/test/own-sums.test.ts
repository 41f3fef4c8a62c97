/** Shadows that a check's spec cannot describe: gradients that overlap in part, and those that start inside a vector. */
import { differentiate } from '@kerngrad/cli';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'kerngrad-own-sums-'));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (command: string, ...args: string[]) => spawnSync(command, args, { cwd: folder, encoding: 'utf8' });

const THREADS = 2;
const SOURCE = `__global__ void f(const float* a, const float* b, float* y) {
  const int i = 4 * threadIdx.x;
  y[i] = a[i] + 10 * b[i];
  y[i + 1] = a[i + 1] + 10 * b[i + 1];
  y[i + 2] = a[i + 2] + 10 * b[i + 2];
  y[i + 3] = a[i + 3] + 10 * b[i + 3];
}`;

// The arguments say where a_b, b_b and y_b start. It prints the gradients, the seeds that are left and the atomics made.
const DRIVER = `#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define __global__
#define __device__
#define __host__
#define __noinline__
#define __trap() exit(1)
struct { unsigned x, y, z; } threadIdx{0, 0, 0}, blockIdx{0, 0, 0}, blockDim{${THREADS}, 1, 1}, gridDim{1, 1, 1};
int atomics = 0;
void atomicAdd(float* address, float value) { *address += value, atomics++; }
${SOURCE}
#include "f.cuh"
int main(int, char** words) {
  alignas(16) float a[8] = {}, b[8] = {}, y[8], gradients[24] = {}, seeds[12] = {};
  float* y_b = seeds + atoi(words[3]);
  for (int i = 0; i < 8; i++) y_b[i] = i + 1;
  for (; threadIdx.x < blockDim.x; threadIdx.x++) f_b(a, gradients + atoi(words[1]), b, gradients + atoi(words[2]), y, y_b);
  for (float each : gradients) printf("%g ", each);
  for (float each : seeds) printf("%g ", each);
  printf("%d", atomics);
}
`;

beforeAll(() => {
  writeFileSync(join(folder, 'f.cuh'), differentiate({ path: 'f.cu', text: SOURCE }, { modes: ['reverse'] }).code);
  writeFileSync(join(folder, 'main.cpp'), DRIVER);
  const checked = ['-fsanitize=alignment', '-fsanitize-undefined-trap-on-error'];
  expect(run('g++', '-std=c++17', ...checked, 'main.cpp', '-o', 'main')).toMatchObject({ status: 0 });
});

it.each([
  { shadows: 'end to end', a: 0, b: 8, y: 0, atomics: 0 },
  { shadows: 'end to end the other way', a: 8, b: 0, y: 0, atomics: 0 },
  { shadows: 'that are one', a: 0, b: 0, y: 0, atomics: 16 },
  { shadows: 'that overlap by a vector', a: 0, b: 4, y: 0, atomics: 16 },
  { shadows: 'that overlap by one number', a: 8, b: 1, y: 0, atomics: 16 },
  { shadows: 'of which one gradient is misaligned', a: 0, b: 9, y: 0, atomics: 8 },
  { shadows: 'of which the seeds are misaligned', a: 0, b: 8, y: 1, atomics: 0 },
])('is right for shadows $shadows, with $atomics atomics', ({ a, b, y, atomics }) => {
  const seedAt = (i: number) => (i >= 0 && i < 4 * THREADS ? i + 1 : 0);
  const gradients = Array.from({ length: 24 }, (_, i) => seedAt(i - a) + 10 * seedAt(i - b));
  const stdout = [...gradients, ...Array<number>(12).fill(0), atomics].join(' ');
  expect(run('./main', `${a}`, `${b}`, `${y}`)).toMatchObject({ status: 0, stdout });
});
