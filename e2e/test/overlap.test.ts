/** Overlaps that a check's spec cannot describe: between the members of a batch, and between shadows alone. */
import { differentiate } from '@kerngrad/cli';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'kerngrad-overlap-'));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (command: string, ...args: string[]) => spawnSync(command, args, { cwd: folder, encoding: 'utf8' });

const SOURCE = `__global__ void square(const double* x, double* y) { y[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x]; }
__global__ void late(const double* x, double* y, double* z) { y[threadIdx.x] = 2; z[threadIdx.x] = x[threadIdx.x]; }
`;

const DRIVER = `#include <cmath>
#include <cstdio>
#include <cstdlib>
#define __global__
#define __device__
#define __host__
#define __noinline__
#define __trap() exit(1)
struct { unsigned x, y, z; } threadIdx{0, 0, 0}, blockIdx{0, 0, 0}, blockDim{1, 1, 1}, gridDim{1, 1, 1};
${SOURCE}
#include "batch.cuh"
#include "late.cuh"
int main(int, char** words) {
  double a = 3, b = 4, c = 5, a_d = 1, b_d = 1, c_d = 1;
  if (*words[1] == 'o') square_d_x2({&a, &b}, {&a_d, &b_d}, {&a, &b}, {&a_d, &b_d});
  if (*words[1] == 'c') square_d_x2({&a, &b}, {&a_d, &b_d}, {&b, &c}, {&b_d, &c_d});
  if (*words[1] == 's') late_d(&a, &a_d, &b, &a_d, &c, &c_d);
  printf("%g %g", a_d, b_d);
}
`;

beforeAll(() => {
  const source = { path: 'overlap.cu', text: SOURCE };
  const batch = differentiate(source, { kernels: ['square'], modes: ['forward'], batch: { x: 2 } });
  writeFileSync(join(folder, 'batch.cuh'), batch.code);
  writeFileSync(join(folder, 'late.cuh'), differentiate(source, { kernels: ['late'], modes: ['forward'] }).code);
  writeFileSync(join(folder, 'main.cpp'), DRIVER);
  expect(run('g++', '-std=c++17', 'main.cpp', '-o', 'main')).toMatchObject({ status: 0 });
});

it('runs each member of a batch in its own place', () => {
  expect(run('./main', 'own')).toMatchObject({ status: 0, stdout: '6 8' });
});

it("traps where one member's output is another's input", () => {
  const { status, stdout } = run('./main', 'chained');
  expect(status).toBe(1);
  expect(stdout).toContain('needs x and y of different members to be distinct');
});

it('traps on one shadow for two arrays, where the input is read after the output is written', () => {
  const { status, stdout } = run('./main', 'shadows');
  expect(status).toBe(1);
  expect(stdout).toContain('needs x_d and y_d to be distinct');
});
