// What nvcc declares in every file.
import basics from './include/basics.cuh';
import bitCounts from './include/bit_counts.cuh';
import pointerMath from './include/pointer_math.cuh';
import smallIntegers from './include/small_integers.cuh';
import stdint from './include/stdint.cuh';
import type { Library } from './library';

const ELEMENTS = {
  char: ['signed char', 1],
  uchar: ['unsigned char', 1],
  short: ['short', 2],
  ushort: ['unsigned short', 2],
  int: ['int', 4],
  uint: ['unsigned', 4],
  long: ['long', 8],
  ulong: ['unsigned long', 8],
  longlong: ['long long', 8],
  ulonglong: ['unsigned long long', 8],
  float: ['float', 4],
  double: ['double', 8],
} as const;

function vector(name: string, element: string, length: number, alignment: number): Library {
  const fields = [...'xyzw'].slice(0, length);
  const source = `
struct alignas(${alignment}) ${name} { ${element} ${fields.join(', ')}; };
${name} make_${name}(${fields.map((field) => `${element} ${field}`).join(', ')}) { return {${fields.join(', ')}}; }`;
  return { trigger: [name, `make_${name}`], source };
}

const vectors = Object.entries(ELEMENTS).flatMap(([prefix, [element, bytes]]) => [
  ...[1, 2, 3, 4].map((length) =>
    vector(prefix + length, element, length, length % 2 === 0 ? Math.min(16, bytes * length) : 1),
  ),
  ...(bytes === 8 ? [16, 32].map((alignment) => vector(`${prefix}4_${alignment}a`, element, 4, alignment)) : []),
]);

export const core: readonly Library[] = [
  { trigger: /./, source: basics },
  { trigger: /^u?int(\d+|ptr)_t$/, headers: ['stdint.h'], source: stdint },
  { trigger: /^(__)?(sincos|sincospi|modf|frexp|remquo|r?norm)f?$/, source: pointerMath },
  ...vectors,
  { trigger: /^__builtin_(popcount|c[tl]z)/, source: bitCounts },
  { trigger: /^__dp[24]a/, source: smallIntegers },
  { trigger: ['printf'], headers: ['stdio.h'], source: '' },
  { trigger: ['assert'], headers: ['assert.h'], source: '' },
  { trigger: ['memcpy', 'memset'], headers: ['string.h'], source: '' },
];
