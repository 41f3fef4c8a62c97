import { expect, test } from 'vitest';
import { interpretAssembly } from './assembly';

const FOR_DEVICES = '#ifdef __CUDA_ARCH__\nasm("mov.u32 %0, %%laneid;" : "=r"(lane));\n#endif\n';

test('leaves assembly that the CPU never compiles, and includes nothing for it', () => {
  expect(interpretAssembly(FOR_DEVICES)).toBe(FOR_DEVICES);
});

test('interprets it only while the source is lent the macro', () => {
  const text = interpretAssembly(`#define __CUDA_ARCH__ 900\n${FOR_DEVICES}#undef __CUDA_ARCH__\n${FOR_DEVICES}`);
  expect(text.match(/ptx::run|asm/g)).toEqual(['ptx::run', 'asm']);
});
