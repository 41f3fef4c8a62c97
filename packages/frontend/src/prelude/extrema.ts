// What the libraries' `max` and `min` come down to. They keep their own values, and split a tie as `fmax` and `fmin` do.
import { DOUBLE, FLOAT } from '../semantics/types';
import { fixed, operation, type Intrinsics } from './define';
import source from './include/extrema.cuh';
import type { Library } from './library';
import larger from './support/larger.cuh';
import smaller from './support/smaller.cuh';

const CHOICES = [
  { word: 'larger', rule: 'fmax', code: larger },
  { word: 'smaller', rule: 'fmin', code: smaller },
];

export const extremaFunctions: Intrinsics = CHOICES.map(({ word, rule, code }) => {
  const support = { name: word, code: code.trimEnd() };
  const spec = { kind: 'primitive', name: rule, spelling: `kerngrad::${word}`, effect: 'none', support } as const;
  return fixed(`__kerngrad_${word}_real`, ...[FLOAT, DOUBLE].map((type) => operation(spec, [type, type], type)));
});

export const extrema: Library = { trigger: ['__kerngrad_larger', '__kerngrad_smaller'], source };
