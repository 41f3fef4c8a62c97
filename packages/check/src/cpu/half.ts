import { ROUNDINGS } from './math';

const OPERATORS = { add: '+', sub: '-', mul: '*', div: '/' };
/** The comparisons of 16-bit floats, by the names in `__heq` and its kin. Only those with a `u` hold for a NaN. */
export const COMPARISONS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries({ eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' }).flatMap(([name, operator]) => [
    [name, `(a == a && b == b && a ${operator} b)`],
    [`${name}u`, `(a != a || b != b || a ${operator} b)`],
  ]),
);

const FUNCTIONS = [
  'sqrt',
  'rsqrt',
  'exp',
  'exp2',
  'exp10',
  'log',
  'log2',
  'log10',
  'sin',
  'cos',
  'tanh',
  'floor',
  'ceil',
  'trunc',
  'rint',
];

const each = (table: Record<string, string>, line: (name: string, operator: string) => string) =>
  Object.entries(table)
    .map(([name, operator]) => line(name, operator))
    .join('\n');

/** A 16-bit type and its pair, computing in double and rounding once. `word` names it in conversions. */
const narrowType = (T: string, word: string, fractionBits: number) => `
struct ${T} {
  unsigned short bits;
  ${T}() = default;
  template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>>
  ${T}(U x) : bits(kerngrad::cpu::narrow(double(x), ${fractionBits})) {}
  operator float() const { return kerngrad::cpu::widen(bits, ${fractionBits}); }
  template <class I, class = std::enable_if_t<std::is_integral_v<I> && !std::is_same_v<I, bool>>>
  explicit operator I() const { return kerngrad::cpu::saturate<I>(truncf(operator float())); }
};
struct alignas(4) ${T}2 {
  ${T} x, y;
  ${T}2() = default;
  ${T}2(${T} x, ${T} y) : x(x), y(y) {}
};
${each(
  OPERATORS,
  (name, op) => `inline ${T} operator${op}(${T} a, ${T} b) { return double(a) ${op} double(b); }
inline ${T}2 operator${op}(${T}2 a, ${T}2 b) { return {a.x ${op} b.x, a.y ${op} b.y}; }
inline ${T}& operator${op}=(${T}& a, ${T} b) { return a = a ${op} b; }
inline ${T}2& operator${op}=(${T}2& a, ${T}2 b) { return a = a ${op} b; }
inline ${T} __h${name}(${T} a, ${T} b) { return a ${op} b; }
inline ${T} __h${name}_rn(${T} a, ${T} b) { return a ${op} b; }
inline ${T} __h${name}_sat(${T} a, ${T} b) { return __saturatef(a ${op} b); }
inline ${T}2 __h${name}2_rn(${T}2 a, ${T}2 b) { return a ${op} b; }
inline ${T}2 __h${name}2(${T}2 a, ${T}2 b) { return a ${op} b; }`,
)}
${each(
  COMPARISONS,
  (name, test) => `inline bool __h${name}(${T} x, ${T} y) { float a = x, b = y; return ${test}; }
inline ${T}2 __h${name}2(${T}2 a, ${T}2 b) { return {__h${name}(a.x, b.x), __h${name}(a.y, b.y)}; }
inline bool __hb${name}2(${T}2 a, ${T}2 b) { return __h${name}(a.x, b.x) && __h${name}(a.y, b.y); }`,
)}
${FUNCTIONS.map((name) => `inline ${T} h${name}(${T} x) { return ${name}(double(x)); }`).join('\n')}
inline ${T} operator-(${T} x) { return -float(x); }
inline ${T} operator+(${T} x) { return x; }
inline bool __hisnan(${T} x) { return isnan(float(x)); }
inline ${T} __hneg(${T} x) { return -x; }
inline ${T} __habs(${T} x) { return fabsf(x); }
inline ${T} hrcp(${T} x) { return 1 / double(x); }
inline ${T} __hmax(${T} a, ${T} b) { return fmaxf(a, b); }
inline ${T} __hmin(${T} a, ${T} b) { return fminf(a, b); }
inline ${T} __hfma(${T} a, ${T} b, ${T} c) { return double(a) * double(b) + double(c); }
inline ${T} __hfma_relu(${T} a, ${T} b, ${T} c) { return float(__hfma(a, b, c)) < 0 ? ${T}(0) : __hfma(a, b, c); }
inline int __hisinf(${T} x) { return isinf(float(x)) ? int(copysignf(1, x)) : 0; }
inline ${T}2 __hfma2(${T}2 a, ${T}2 b, ${T}2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
${each(
  {
    'operator-': '-',
    __hneg2: '-',
    __habs2: '__habs',
    ...Object.fromEntries([...FUNCTIONS, 'rcp'].map((name) => [`h2${name}`, `h${name}`])),
  },
  (name, one) => `inline ${T}2 ${name}(${T}2 v) { return {${one}(v.x), ${one}(v.y)}; }`,
)}
${each(
  { __hmax2: '__hmax', __hmin2: '__hmin', __h2div: '__hdiv' },
  (name, one) => `inline ${T}2 ${name}(${T}2 a, ${T}2 b) { return {${one}(a.x, b.x), ${one}(a.y, b.y)}; }`,
)}
${each(
  { low: 'x', high: 'y' },
  (part, field) => `inline float __${part}2float(${T}2 v) { return v.${field}; }
inline ${T} __${part}2${word}(${T}2 v) { return v.${field}; }
inline ${T}2 __${part}2${word}2(${T}2 v) { return {v.${field}, v.${field}}; }
inline ${T}2 __${part}s2${word}2(${T}2 a, ${T}2 b) { return {a.${field}, b.${field}}; }`,
)}
inline ${T}2 __lowhigh2highlow(${T}2 v) { return {v.y, v.x}; }
inline ${T}2 __${word}2${word}2(${T} x) { return {x, x}; }
inline ${T} __float2${word}(float x) { return x; }
${Object.entries(ROUNDINGS)
  .map(
    ([mode, [, direction]]) => `inline int __${word}2int_${mode}(${T} x) { return __float2int_${mode}(x); }
inline ${T} __float2${word}_${mode}(float x) { return kerngrad::cpu::bits_as<${T}>(kerngrad::cpu::narrow(x, ${fractionBits}, ${direction})); }`,
  )
  .join('\n')}
inline ${T} __double2${word}(double x) { return x; }
inline ${T} __int2${word}_rn(int x) { return x; }
inline float __${word}2float(${T} x) { return x; }
inline float2 __${word}22float2(${T}2 v) { return {v.x, v.y}; }
inline ${T}2 __float22${word}2_rn(float2 v) { return {v.x, v.y}; }
inline ${T}2 __floats2${word}2_rn(float x, float y) { return {x, y}; }
inline ${T}2 __float2${word}2_rn(float x) { return {x, x}; }
inline ${T}2 __halves2${word}2(${T} x, ${T} y) { return {x, y}; }
inline ${T}2 make_${word}2(${T} x, ${T} y) { return {x, y}; }
inline ${T} __uint2${word}_rn(unsigned x) { return x; }
inline short __${word}_as_short(${T} x) { return x.bits; }
inline ${T} __short_as_${word}(short bits) { return kerngrad::cpu::bits_as<${T}>(bits); }
inline unsigned short __${word}_as_ushort(${T} x) { return x.bits; }
inline ${T} __ushort_as_${word}(unsigned short bits) { return kerngrad::cpu::bits_as<${T}>(bits); }
`;

/** `__half` and `__nv_bfloat16`. */
export const HALF = `
namespace kerngrad::cpu {
inline unsigned short narrow(double x, int fraction_bits, int direction = FE_TONEAREST) {
  int infinity = 0x7fff >> fraction_bits << fraction_bits, lowest = 2 - (1 << (14 - fraction_bits));
  if (x != x) return 0x7fff;
  int exponent = x == 0 ? lowest : max(lowest, min(ilogb(x), 200));
  bool grows = direction == (signbit(x) ? FE_DOWNWARD : FE_UPWARD), shrinks = !grows && direction != FE_TONEAREST;
  double units = ldexp(fabs(x), fraction_bits - exponent);
  double bits = ldexp(exponent - lowest, fraction_bits) + (grows ? ceil(units) : shrinks ? floor(units) : rint(units));
  return (signbit(x) ? 0x8000 : 0) | int(fmin(bits, infinity - (shrinks && isfinite(x))));
}
inline float widen(unsigned short bits, int fraction_bits) {
  int one = 1 << fraction_bits, field = (bits & 0x7fff) >> fraction_bits, fraction = bits & (one - 1);
  int lowest = 2 - (1 << (14 - fraction_bits));
  double size = ldexp(field ? one + fraction : fraction, max(field - 1, 0) + lowest - fraction_bits);
  if (field == 0x7fff >> fraction_bits) size = fraction ? NAN : INFINITY;
  return float(bits & 0x8000 ? -size : size);
}
}  // namespace kerngrad::cpu
${narrowType('__half', 'half', 10)}
${narrowType('__nv_bfloat16', 'bfloat16', 7)}
`;
