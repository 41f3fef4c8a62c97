import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, has, useCommand } from './project';

const { project } = useCommand();
const kernel = (name: string) => readFileSync(join(ROOT, `e2e/kernels/${name}.cu`), 'utf8');

const DECAY = `template <typename T>
__global__ void decay(int n, T lambda, T* __restrict__ u, int shift) {
  extern __shared__ double old[];
  old[threadIdx.x] = u[threadIdx.x];
  __syncthreads();
  u[threadIdx.x] *= exp(-lambda * old[(threadIdx.x + shift) % n]);
}`;
const LAYERNORM =
  '--wrt x,weight,bias --of out --let width=x.shape[1] --shape weight=width --shape bias=width --returns out=x.shape --grid x.shape[0] --block 64';

/** Each module's source and flags. */
const BINDINGS = {
  decay: [
    DECAY,
    '-k decay<double> --wrt lambda,u --of u --updates u --let n=len(u) --grid min(n,1) --block n --shared-bytes 8*n',
  ],
  layernorm: [kernel('layernorm'), LAYERNORM],
  layernorm_double: [
    kernel('layernorm')
      .replace(/\bfloat\b/g, 'double')
      .replace(/(?<=\d|rsqrt)f\b/g, ''),
    LAYERNORM,
  ],
  biot_savart: [
    kernel('biot_savart'),
    '--wrt x,y,gamma --of u --let n=len(x) --let m=len(y) --returns u=n,3 --grid 2 --block 32',
  ],
  splat: [
    kernel('splat'),
    '--wrt splats --of image --size height --returns image=height,width,3 --grid width//16,height//16 --block 16,16',
  ],
} as const;

function bind(names: readonly (keyof typeof BINDINGS)[]) {
  const p = project();
  for (const name of names) {
    const [source, flags] = BINDINGS[name];
    p.write(`${name}.cu`, source);
    expect(p.kerngrad(`bind torch ${name}.cu -o ${name}_op.py ${flags}`)).toMatchObject({ status: 0, stderr: '' });
  }
  return p;
}

test('a binding says what it needs to know', () => {
  const p = project({ 'k.cu': DECAY });
  const complaint = (flags: string) => p.kerngrad(`bind torch k.cu -k decay<float> --grid 1 --block 8 ${flags}`).stderr;
  expect(complaint('--updates u')).toContain('give its size with --shared-bytes');
  expect(complaint('--shared-bytes 64')).toMatch(/writes 'u'[^]*--updates u/);
  expect(complaint('--shared-bytes 64 --returns v=8')).toContain("has no array 'v'");
});

test.skipIf(!has('python3') || !has('nvcc'))('a binding is valid Python, and nvcc takes the CUDA in it', () => {
  const p = bind(['decay']);
  const extract = 'import ast; print(ast.parse(open("decay_op.py").read()).body[-1].value.value)';
  p.write('embedded.cu', p.exec('python3', ['-c', extract]).stdout);
  expect(p.read('embedded.cu')).toContain('kerngrad_run');
  expect(p.exec('nvcc', ['-std=c++17', '-c', 'embedded.cu'])).toMatchObject({ status: 0, stderr: '' });
});

test.skipIf(!has('nvidia-smi', '-L') || !has('python3', '-c', 'import torch'))(
  'bound kernels work in PyTorch, on the GPU',
  () => {
    const p = bind(['decay', 'layernorm', 'layernorm_double', 'biot_savart', 'splat']);
    p.write('torch_checks.py', readFileSync(join(import.meta.dirname, 'torch_checks.py')));
    const { status, stderr } = p.exec('env', ['KERNGRAD_CACHE=cache', 'python3', 'torch_checks.py']);
    expect(status, stderr).toBe(0);
  },
);
