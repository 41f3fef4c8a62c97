import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { has, useCommand } from './project';
import { SMALL_BINDINGS } from './torch/bindings';

const { project } = useCommand();
const DECAY = readFileSync(join(import.meta.dirname, 'torch/decay.cu'), 'utf8');

test('a binding says what it needs to know', () => {
  const p = project({ 'k.cu': DECAY });
  const complaint = (flags: string) => p.kerngrad(`bind torch k.cu -k decay<float> --grid 1 --block 8 ${flags}`).stderr;
  expect(complaint('--updates u')).toContain('give its size with --shared-bytes');
  expect(complaint('--shared-bytes 64')).toMatch(/writes 'u'[^]*--updates u/);
  expect(complaint('--shared-bytes 64 --updates u --width 2')).toContain('a binding cannot use --width');
  expect(complaint('--shared-bytes 64 --returns v=8')).toContain("has no array 'v'");
});

test('a binding refuses a global that only host code could set', () => {
  const status = (declarations: string) => {
    const p = project({
      'k.cu': `${declarations} __global__ void f(const float* x, float* y) { *y = *x * c[threadIdx.x]; }`,
    });
    const { status, stderr } = p.kerngrad('bind torch k.cu --returns y=1 --grid 1 --block 1');
    return stderr.includes("a binding cannot set the global 'c'") ? 'refused' : status;
  };
  expect(status('__constant__ float c[2];')).toBe('refused');
  expect(status('__device__ float c[2] = {1, 2}; void set(float* v) { cudaMemcpyToSymbol(c, v, 8); }')).toBe('refused');
  expect(status('__constant__ float c[2] = {1, 2};')).toBe(0);
});

test('a binding keeps an input whose address the kernel compares', () => {
  const p = project({
    'k.cu':
      '__global__ void f(const float* a, const float* b, const float* c, float* y) { *y = (a == b ? 2 : 3) * *a + *b + *c; }',
  });
  expect(p.kerngrad('bind torch k.cu --returns y=1 --grid 1 --block 1').stdout).toContain('"reads": ["a", "b"]');
});

test.skipIf(!has('python3', '-c', 'import torch'))('bindings give the right derivatives under PyTorch', () => {
  const p = project();
  cpSync(join(import.meta.dirname, 'torch'), p.cwd, { recursive: true });
  for (const [name, flags] of Object.entries(SMALL_BINDINGS))
    expect(p.kerngrad(`bind torch small.cu -o ${name}_op.py ${flags}`)).toMatchObject({ status: 0 });
  const { status, stderr } = p.exec('env', ['KERNGRAD_CACHE=cache', 'python3', 'small_checks.py']);
  expect(status, stderr).toBe(0);
});
