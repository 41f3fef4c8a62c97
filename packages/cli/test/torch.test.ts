import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { has, useCommand } from './project';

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

test.skipIf(!has('python3') || !has('nvcc'))('a binding is valid Python, and nvcc takes the CUDA in it', () => {
  const p = project({ 'k.cu': DECAY });
  const flags = '-k decay<double> --wrt lambda,u --updates u --grid 1 --block n --shared-bytes 8*n';
  expect(p.kerngrad(`bind torch k.cu -o decay_op.py ${flags}`)).toMatchObject({ status: 0, stderr: '' });
  const extract = 'import ast; print(ast.parse(open("decay_op.py").read()).body[-1].value.value)';
  p.write('embedded.cu', p.exec('python3', ['-c', extract]).stdout);
  expect(p.read('embedded.cu')).toContain('kerngrad_run');
  expect(p.exec('nvcc', ['-std=c++17', '-c', 'embedded.cu'])).toMatchObject({ status: 0, stderr: '' });
});
