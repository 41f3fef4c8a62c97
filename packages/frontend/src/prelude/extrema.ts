// What the libraries' `max` and `min` come down to. They keep their own values, and split a tie as `fmax` and `fmin` do.
import { DOUBLE, FLOAT } from '../semantics/types';
import { fixed, operation, type Intrinsics } from './define';
import { each, type Library } from './library';

const CHOICES = [
  { word: 'larger', rule: 'fmax', choice: 'a < b ? b : a' },
  { word: 'smaller', rule: 'fmin', choice: 'b < a ? b : a' },
];

export const extremaFunctions: Intrinsics = CHOICES.map(({ word, rule, choice }) => {
  const support = {
    name: word,
    code: `template <typename T>
__device__ inline T ${word}(T a, T b) {
  return ${choice};
}`,
  };
  const spec = { kind: 'primitive', name: rule, spelling: `kerngrad::${word}`, effect: 'none', support } as const;
  return fixed(`__kerngrad_${word}_real`, ...[FLOAT, DOUBLE].map((type) => operation(spec, [type, type], type)));
});

/** A NaN in first place wins here, which it does not in the rule. */
const overloads = ({ word, choice }: (typeof CHOICES)[number]) => `
template <class A, class B> auto __kerngrad_${word}(const A& a, const B& b) { return ${choice}; }
${each('float double', (T) => `${T} __kerngrad_${word}(${T} a, ${T} b) { return a != a ? a : __kerngrad_${word}_real(a, b); }`)}`;

/** The overloads for a type that is compared as a float. */
export const narrowExtrema = (T: string): string =>
  each(
    'larger smaller',
    (word) => `${T} __kerngrad_${word}(${T} a, ${T} b) { return __kerngrad_${word}(float(a), float(b)); }`,
  );

export const extrema: Library = {
  trigger: /^__kerngrad_(larger|smaller)$/,
  source: CHOICES.map(overloads).join(''),
};
