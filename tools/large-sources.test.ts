import { differentiate } from '@kerngrad/cli';
import { expect, test } from 'vitest';
import { LARGE_SOURCES } from './large-sources';

const NESTED_CALLS = Object.entries(LARGE_SOURCES).filter(([name]) => /calls|methods/.test(name));

// Inlined, these would grow 4,096-fold.
test.for(NESTED_CALLS)('%s: twice the levels give about twice the output', ([, { generate }]) => {
  const lengthAt = (levels: number) =>
    differentiate({ path: 'k.cu', text: generate(levels) }, { kernels: ['k'], modes: ['reverse'] }).code.length;
  expect(lengthAt(24) / lengthAt(12)).toBeLessThan(2.6);
});
