import { differentiate } from '@kerngrad/compiler';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveOptions } from '../src/compile-options';
import { scratch } from './project';

const COMMAND = String.raw`nvcc -DSCALE=3 -D "NAME=\"a b\"" -DGONE -UGONE --options-file includes.rsp -isystem=../system
  --pre-include ../first.h -Xcompiler=-fPIC,-DHOST=2 "--generate-code=arch=compute_80,code=[compute_80,sm_80]"
  -gencode arch=compute_89,code=sm_89 -x cu -c ../k.cu`;

test('takes the flags of a build, beneath those that are given', async () => {
  const entries = [
    { directory: '.', file: '../other.cu', arguments: ['nvcc', '-DOTHER'] },
    { directory: '.', file: '../k.cu', command: COMMAND },
  ];
  const { cwd } = scratch({
    'build/compile_commands.json': JSON.stringify(entries),
    'build/includes.rsp': '-I"../my headers"',
  });
  const flags = { config: false, compileCommands: join(cwd, 'build/compile_commands.json') };
  expect(await resolveOptions({ ...flags, defines: { SCALE: 4 } }, join(cwd, 'k.cu'))).toMatchObject({
    includeDirs: [join(cwd, 'my headers'), join(cwd, 'system')],
    includes: [join(cwd, 'first.h')],
    defines: { SCALE: '4', NAME: '"a b"', HOST: '2' },
    undefines: ['GONE'],
    arch: 'sm_89',
  });
  expect((await resolveOptions(flags, join(cwd, 'other.cu'))).defines).toEqual({ OTHER: '1' });
  await expect(resolveOptions(flags, join(cwd, 'k.cuh'))).rejects.toThrow(/has no command for/);
});

const HEADER = `
__global__ void scale(const float* x, float* y) { *y = 2 * *x; }
__global__ void scale(const int n, const double x[], double* y) { *y = n * *x; }
template <class T> __global__ void scale(T* y) { *y *= *y; }`;

const companionsOf = (kernel) => {
  const options = { kernels: [kernel], modes: ['forward'], readFile: () => HEADER };
  return differentiate({ path: 'k.cu', text: '#include "k.cuh"' }, options).code.match(/(?<= scale_d\()[^)]*/g);
};

test('picks one overload of a kernel in an included file', () => {
  expect(companionsOf('scale(const float*, float* y)')).toEqual([
    'const float* x, const float* x_d, float* y, float* y_d',
  ]);
  expect(companionsOf('scale(int, const double*, double*)')).toEqual([expect.stringMatching(/^int n, const double/)]);
  expect(companionsOf('scale<double>(T*)').at(-1)).toMatch(/^(double|T)\* y,/);
  expect(() => companionsOf('scale(char)')).toThrow(/no overload takes \(char\)/);
});
