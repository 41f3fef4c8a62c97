import { printModule } from '@kerngrad/ir';
import { expect, test } from 'vitest';
import { readModule } from '../src';

test('a member alias can take the name of the template that it instantiates', () => {
  const text = `template <class T> struct R { static constexpr int size = sizeof(T); };
    template <class T> struct S { using R = R<T>; };
    __device__ float f(float v) { return v * (S<short>::R::size + 100); }`;
  expect(printModule(readModule({ path: 'k.cu', text }, {}).module)).toContain('102');
});
