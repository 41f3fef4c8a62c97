// What nvcc declares in every file.
import { each, type Library } from './library';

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
  return { trigger: new RegExp(`^(make_)?${name}$`), source };
}

const vectors = Object.entries(ELEMENTS).flatMap(([prefix, [element, bytes]]) => [
  ...[1, 2, 3, 4].map((length) =>
    vector(prefix + length, element, length, length % 2 === 0 ? Math.min(16, bytes * length) : 1),
  ),
  ...(bytes === 8 ? [16, 32].map((alignment) => vector(`${prefix}4_${alignment}a`, element, 4, alignment)) : []),
]);

const basics: Library = {
  trigger: /./,
  source: `
typedef unsigned long size_t, ulong;
typedef long ptrdiff_t, ssize_t, clock_t;
typedef unsigned uint;
typedef unsigned short ushort;
constexpr int warpSize = 32;
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const { return {x, y, z}; }
};
namespace kerngrad { template <class T> T stop_gradient(T value); }`,
};

export const INTEGER_NAMES = 'int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t';

const integers: Library = {
  trigger: /^u?int(\d+|ptr)_t$/,
  headers: ['stdint.h'],
  source: `
typedef unsigned long uint64_t, uintptr_t;
typedef long int64_t, intptr_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;`,
};

/** Math functions with a pointer among their parameters, in terms of those without. */
const pointerFunctions = (T: string, f: string) => `
void sincos${f}(${T} x, ${T}* s, ${T}* c) { *s = sin(x); *c = cos(x); }
void sincospi${f}(${T} x, ${T}* s, ${T}* c) { *s = sinpi(x); *c = cospi(x); }
${T} modf${f}(${T} x, ${T}* whole) { ${T} t = trunc(x); *whole = t; return isinf(x) ? 0 : x - t; }
${T} frexp${f}(${T} x, int* exponent) { int e = x != 0 && isfinite(x) ? ilogb(x) + 1 : 0; *exponent = e; return ldexp(x, -e); }
${T} remquo${f}(${T} x, ${T} y, int* quotient) { *quotient = __kerngrad_quotient(x, y); return remainder(x, y); }
${T} norm${f}(int n, const ${T}* p) { ${T} length = 0; for (int i = 0; i < n; i++) length = hypot(length, p[i]); return length; }
${T} rnorm${f}(int n, const ${T}* p) { return 1 / norm${f}(n, p); }`;

const pointerMath: Library = {
  trigger: /^(__)?(sincos|sincospi|modf|frexp|remquo|r?norm)f?$/,
  source: `
${pointerFunctions('double', '')}
${pointerFunctions('float', 'f')}
${pointerFunctions('float', '')}
void __sincosf(float x, float* s, float* c) { *s = __sinf(x); *c = __cosf(x); }
namespace std { ${each('modf frexp remquo', (name) => `using ::${name};`)} }`,
};

const bitCounts = (T: string, suffix: string) => `
int __builtin_popcount${suffix}(${T} x) { int n = 0; for (; x != 0; x &= x - 1) n++; return n; }
int __builtin_ctz${suffix}(${T} x) { return __builtin_popcount${suffix}(~x & x - 1); }
int __builtin_clz${suffix}(${T} x) { int n = 8 * sizeof(x); for (; x != 0; x >>= 1) n--; return n; }`;

export const core: readonly Library[] = [
  basics,
  integers,
  pointerMath,
  ...vectors,
  {
    trigger: /^__builtin_(popcount|c[tl]z)/,
    source: bitCounts('unsigned', '') + bitCounts('unsigned long long', 'll'),
  },
  { trigger: /^printf$/, headers: ['stdio.h'], source: '' },
  { trigger: /^assert$/, headers: ['assert.h'], source: '' },
  { trigger: /^mem(cpy|set)$/, headers: ['string.h'], source: '' },
];
