const parameters = (type: string, names: string) => [...names].map((name) => `${type} ${name}`).join(', ');

/** Functions that CUDA adds to C's, each as its one-letter parameters and its value in double. */
const EXTRAS: Readonly<Record<string, readonly [string, string]>> = {
  rsqrt: ['x', '1 / sqrt(x)'],
  rcbrt: ['x', '1 / cbrt(x)'],
  sinpi: ['x', '(fmod(rint(x), 2) == 0 ? 1 : -1) * sin(M_PI * (x - rint(x)))'],
  cospi: ['x', 'sinpi(0.5 - fabs(remainder(x, 2)))'],
  normcdf: ['x', '0.5 * erfc(-x * M_SQRT1_2)'],
  erfcx: ['x', 'x < 100 ? double(expl((long double)x * x) * erfcl(x)) : kerngrad::cpu::erfcx_tail(x)'],
  erfcinv: ['x', 'x > 1 ? -kerngrad::cpu::invert_erf(x - 1, 2 - x) : kerngrad::cpu::invert_erf(1 - x, x)'],
  erfinv: ['x', 'copysign(kerngrad::cpu::invert_erf(fabs(x), 1 - fabs(x)), x)'],
  normcdfinv: ['x', '-M_SQRT2 * erfcinv(2 * x)'],
  rhypot: ['xy', '1 / hypot(x, y)'],
  norm3d: ['xyz', 'hypot(hypot(x, y), z)'],
  rnorm3d: ['xyz', '1 / norm3d(x, y, z)'],
  norm4d: ['xyzw', 'hypot(hypot(x, y), hypot(z, w))'],
  rnorm4d: ['xyzw', '1 / norm4d(x, y, z, w)'],
  cyl_bessel_i0: ['x', 'kerngrad::cpu::bessel_i(0, x)'],
  cyl_bessel_i1: ['x', 'kerngrad::cpu::bessel_i(1, x)'],
};

/** CUDA has no overloads of these for float. */
const ONLY_DOUBLE = /^(rhypot|r?norm[34]d)$/;

const floatOverload = (name: string, names: string) => `
template <class T, class = std::enable_if_t<std::is_same_v<T, float>>>
T ${name}(${parameters('T', names)}) { return ${name}f(${parameters('', names)}); }`;

const extras = Object.entries(EXTRAS).map(
  ([name, [names, value]]) => `
inline double ${name}(${parameters('double', names)}) noexcept { return ${value}; }
inline float ${name}f(${parameters('float', names)}) noexcept { return float(${name}(${parameters('(double)', names)})); }
${ONLY_DOUBLE.test(name) ? '' : floatOverload(name, names)}`,
);

/** Each rounding suffix, the function that rounds to an integer in that direction, and the direction's name in C. */
export const ROUNDINGS = {
  rn: ['rint', 'FE_TONEAREST'],
  rz: ['trunc', 'FE_TOWARDZERO'],
  ru: ['ceil', 'FE_UPWARD'],
  rd: ['floor', 'FE_DOWNWARD'],
} as const;
const INTEGERS = { int: 'int', uint: 'unsigned', ll: 'long long', ull: 'unsigned long long' };

const rounded = Object.entries(ROUNDINGS).flatMap(([mode, [round, direction]]) =>
  ['float', 'double'].flatMap((type) => {
    const define = (name: string, names: string, value: string, from = type) =>
      `inline ${type} __${name}_${mode}(${parameters(`volatile ${from}`, names)}) { return KERNGRAD_ROUNDED(${direction}, ${type}, ${value}); }`;
    const letter = type.charAt(0);
    return [
      define(`${letter}add`, 'xy', 'x + y'),
      define(`${letter}sub`, 'xy', 'x - y'),
      define(`${letter}mul`, 'xy', 'x * y'),
      define(`${letter}div`, 'xy', 'x / y'),
      define(`${letter}rcp`, 'x', '1 / x'),
      define(`${letter}sqrt`, 'x', 'sqrt(x)'),
      define(type === 'float' ? 'fmaf' : 'fma', 'xyz', 'fma(x, y, z)'),
      type === 'float' ? define('fmaf_ieee', 'xyz', 'fma(x, y, z)') : '',
      type === 'float' ? define('double2float', 'x', 'x', 'double') : '',
      ...Object.entries(INTEGERS).flatMap(([short, integer]) => [
        `inline ${integer} __${type}2${short}_${mode}(${type} x) { return kerngrad::cpu::saturate<${integer}>(${round}(x)); }`,
        define(`${short}2${type}`, 'x', 'x', integer),
      ]),
    ];
  }),
);

const BIT_CASTS = [
  ['float', 'int', 'float', 'int'],
  ['float', 'uint', 'float', 'unsigned'],
  ['double', 'longlong', 'double', 'long long'],
].map(
  ([a, b, typeA, typeB]) => `
inline ${typeB} __${a}_as_${b}(${typeA} x) { return kerngrad::cpu::bits_as<${typeB}>(x); }
inline ${typeA} __${b}_as_${a}(${typeB} x) { return kerngrad::cpu::bits_as<${typeA}>(x); }`,
);

/** CUDA's math API and integer intrinsics, where the C library lacks them. */
export const MATH = String.raw`
#include <fenv.h>
#include <limits>

// The operands and the result are volatile, so that the arithmetic stays between the two changes of direction.
#define KERNGRAD_ROUNDED(direction, T, value)                  \
  (direction == FE_TONEAREST ? T(value) : [&] {                \
    fesetround(direction);                                     \
    volatile T result = T(value);                              \
    fesetround(FE_TONEAREST);                                  \
    return result;                                             \
  }())

namespace kerngrad::cpu {
// A whole number as the device converts it. A NaN gives only the top bit if either type has 64 bits, else 0.
template <class Integer, class Real> Integer saturate(Real x) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  return x <= Real(Limits::min()) ? Limits::min() : x >= Real(Limits::max()) ? Limits::max() : Integer(x);
}
// The x >= 0 with erf(x) = p and erfc(x) = q, by Newton's method on whichever is better conditioned.
inline double invert_erf(double p, double q) {
  if (!(q > 0)) return q == 0 ? INFINITY : NAN;
  long double x = p < 0.5 ? p : sqrt(-log(q));
  for (int i = 0; i < 10; i++) {
    long double slope = 1.1283791670955125739L * expl(-x * x);
    x -= p < 0.5 ? (erfl(x) - p) / slope : -logl(erfcl(x) / q) * erfcl(x) / slope;
  }
  return double(x);
}
inline double erfcx_tail(double x) {
  double t = 0.5 / (x * x);
  return 0.5 * M_2_SQRTPI / x * (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t))));
}
inline double bessel_i(int nu, double x) {
  long double term = nu ? x / 2 : 1, sum = term;
  for (int k = 1; k < 1000 && fabsl(term) > 1e-20L * fabsl(sum); k++) sum += term *= 0.25L * x * x / (k * (k + nu));
  return double(sum);
}
template <class A, class B>
using Arithmetic = std::enable_if_t<std::is_convertible_v<A, double> && std::is_convertible_v<B, double>, decltype(A() + B())>;
}  // namespace kerngrad::cpu
${extras.join('')}
${['exp10', 'j0', 'j1', 'y0', 'y1'].map((name) => floatOverload(name, 'x')).join('')}
inline float jn(int n, float x) { return jnf(n, x); }
inline float yn(int n, float x) { return ynf(n, x); }
${rounded.join('\n')}
${BIT_CASTS.join('')}

template <class T> void sincospi(kerngrad::cpu::Converted<T> x, T* s, T* c) { *s = sinpi(x), *c = cospi(x); }
inline void sincospif(float x, float* s, float* c) { sincospi(x, s, c); }
inline void sincos(float x, float* s, float* c) { *s = sinf(x), *c = cosf(x); }
template <class T> T norm(int count, const T* values) {
  double total = 0;
  for (int i = 0; i < count; i++) total = hypot(total, double(values[i]));
  return T(total);
}
template <class T> T rnorm(int count, const T* values) { return 1 / norm(count, values); }
inline float normf(int count, const float* values) { return norm(count, values); }
inline float rnormf(int count, const float* values) { return rnorm(count, values); }

// The C library declares some of these names for itself, without defining them.
${['sin', 'cos', 'tan', 'tanh', 'exp', 'exp10', 'log', 'log2', 'log10', 'pow', 'sincos'].map((name) => `#define __${name}f ${name}f`).join('\n')}
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

#define KERNGRAD_EXTREME(name, beats)                                                \
  template <class A, class B> constexpr kerngrad::cpu::Arithmetic<A, B> name(A a, B b) { \
    kerngrad::cpu::Arithmetic<A, B> x = a, y = b;                                    \
    return y beats x || x != x ? y : x;                                              \
  }                                                                                  \
  inline unsigned u##name(unsigned a, unsigned b) { return name(a, b); }             \
  inline long long ll##name(long long a, long long b) { return name(a, b); }         \
  inline unsigned long long ull##name(unsigned long long a, unsigned long long b) { return name(a, b); }
KERNGRAD_EXTREME(min, <)
KERNGRAD_EXTREME(max, >)

inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline double __hiloint2double(int hi, int lo) { return __longlong_as_double(uint64_t(hi) << 32 | unsigned(lo)); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int i = 0; i < 64; i++) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }
inline int __mul24(int a, int b) { return int(unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return int(int64_t(a) * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t(a) * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return (long long)((__int128)a * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
inline unsigned __byte_perm(unsigned lo, unsigned hi, unsigned picks) {
  unsigned word = 0;
  for (int i = 0; i < 4; i++) word |= unsigned((uint64_t(hi) << 32 | lo) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
  return word;
}
inline unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) { return (uint64_t(hi) << 32 | lo) << (n & 31) >> 32; }
inline unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) { return (uint64_t(hi) << 32 | lo) >> (n & 31); }
${['ldg', 'ldca', 'ldcg', 'ldcs', 'ldlu', 'ldcv'].map((name) => `template <class T> T __${name}(const T* p) { return *p; }`).join('\n')}
${['stwb', 'stcg', 'stcs', 'stwt'].map((name) => `template <class T> void __${name}(T* p, kerngrad::cpu::Converted<T> v) { *p = v; }`).join('\n')}
`;
