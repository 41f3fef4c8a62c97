// CUDA's math API and integer intrinsics, where the C library lacks them.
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

#define KERNGRAD_FLOAT_OVERLOAD(name) \
  template <class T, class = std::enable_if_t<std::is_same_v<T, float>>> T name(T x) { return name##f(x); }
#define KERNGRAD_UNARY(name, value) \
  inline double name(double x) noexcept { return value; } \
  inline float name##f(float x) noexcept { return float(name((double)x)); } \
  KERNGRAD_FLOAT_OVERLOAD(name)
KERNGRAD_UNARY(rsqrt, 1 / sqrt(x))
KERNGRAD_UNARY(rcbrt, 1 / cbrt(x))
KERNGRAD_UNARY(sinpi, (fmod(rint(x), 2) == 0 ? 1 : -1) * sin(M_PI * (x - rint(x))))
KERNGRAD_UNARY(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
KERNGRAD_UNARY(normcdf, 0.5 * erfc(-x * M_SQRT1_2))
KERNGRAD_UNARY(erfcx, x < 100 ? double(expl((long double)x * x) * erfcl(x)) : kerngrad::cpu::erfcx_tail(x))
KERNGRAD_UNARY(erfcinv, x > 1 ? -kerngrad::cpu::invert_erf(x - 1, 2 - x) : kerngrad::cpu::invert_erf(1 - x, x))
KERNGRAD_UNARY(erfinv, copysign(kerngrad::cpu::invert_erf(fabs(x), 1 - fabs(x)), x))
KERNGRAD_UNARY(normcdfinv, -M_SQRT2 * erfcinv(2 * x))
KERNGRAD_UNARY(cyl_bessel_i0, kerngrad::cpu::bessel_i(0, x))
KERNGRAD_UNARY(cyl_bessel_i1, kerngrad::cpu::bessel_i(1, x))
KERNGRAD_FLOAT_OVERLOAD(exp10) KERNGRAD_FLOAT_OVERLOAD(j0) KERNGRAD_FLOAT_OVERLOAD(j1) KERNGRAD_FLOAT_OVERLOAD(y0)
KERNGRAD_FLOAT_OVERLOAD(y1)
inline float jn(int n, float x) { return jnf(n, x); }
inline float yn(int n, float x) { return ynf(n, x); }

// CUDA has no overloads of these for float.
inline double rhypot(double x, double y) noexcept { return 1 / hypot(x, y); }
inline float rhypotf(float x, float y) noexcept { return float(rhypot((double)x, (double)y)); }
inline double norm3d(double x, double y, double z) noexcept { return hypot(hypot(x, y), z); }
inline float norm3df(float x, float y, float z) noexcept { return float(norm3d((double)x, (double)y, (double)z)); }
inline double rnorm3d(double x, double y, double z) noexcept { return 1 / norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) noexcept { return float(rnorm3d((double)x, (double)y, (double)z)); }
inline double norm4d(double x, double y, double z, double w) noexcept { return hypot(hypot(x, y), hypot(z, w)); }
inline float norm4df(float x, float y, float z, float w) noexcept {
  return float(norm4d((double)x, (double)y, (double)z, (double)w));
}
inline double rnorm4d(double x, double y, double z, double w) noexcept { return 1 / norm4d(x, y, z, w); }
inline float rnorm4df(float x, float y, float z, float w) noexcept {
  return float(rnorm4d((double)x, (double)y, (double)z, (double)w));
}

// Arithmetic and conversions with a rounding suffix. `round` rounds to an integer in the same direction.
#define KERNGRAD_ROUNDED_ARITHMETIC(T, letter, fused, mode, direction) \
  inline T __##letter##add_##mode(volatile T x, volatile T y) { return KERNGRAD_ROUNDED(direction, T, x + y); } \
  inline T __##letter##sub_##mode(volatile T x, volatile T y) { return KERNGRAD_ROUNDED(direction, T, x - y); } \
  inline T __##letter##mul_##mode(volatile T x, volatile T y) { return KERNGRAD_ROUNDED(direction, T, x * y); } \
  inline T __##letter##div_##mode(volatile T x, volatile T y) { return KERNGRAD_ROUNDED(direction, T, x / y); } \
  inline T __##letter##rcp_##mode(volatile T x) { return KERNGRAD_ROUNDED(direction, T, 1 / x); } \
  inline T __##letter##sqrt_##mode(volatile T x) { return KERNGRAD_ROUNDED(direction, T, sqrt(x)); } \
  inline T __##fused##_##mode(volatile T x, volatile T y, volatile T z) { \
    return KERNGRAD_ROUNDED(direction, T, fma(x, y, z)); \
  }
#define KERNGRAD_ROUNDED_CONVERSIONS(T, Integer, word, mode, round, direction) \
  inline Integer __##T##2##word##_##mode(T x) { return kerngrad::cpu::saturate<Integer>(round(x)); } \
  inline T __##word##2##T##_##mode(volatile Integer x) { return KERNGRAD_ROUNDED(direction, T, x); }
#define KERNGRAD_ROUNDED_INTEGERS(T, mode, round, direction) \
  KERNGRAD_ROUNDED_CONVERSIONS(T, int, int, mode, round, direction) \
  KERNGRAD_ROUNDED_CONVERSIONS(T, unsigned, uint, mode, round, direction) \
  KERNGRAD_ROUNDED_CONVERSIONS(T, long long, ll, mode, round, direction) \
  KERNGRAD_ROUNDED_CONVERSIONS(T, unsigned long long, ull, mode, round, direction)
#define KERNGRAD_ROUNDING(mode, round, direction) \
  KERNGRAD_ROUNDED_ARITHMETIC(float, f, fmaf, mode, direction) \
  KERNGRAD_ROUNDED_ARITHMETIC(double, d, fma, mode, direction) \
  KERNGRAD_ROUNDED_INTEGERS(float, mode, round, direction) \
  KERNGRAD_ROUNDED_INTEGERS(double, mode, round, direction) \
  inline float __fmaf_ieee_##mode(float x, float y, float z) { return __fmaf_##mode(x, y, z); } \
  inline float __double2float_##mode(volatile double x) { return KERNGRAD_ROUNDED(direction, float, x); }
KERNGRAD_ROUNDING(rn, rint, FE_TONEAREST)
KERNGRAD_ROUNDING(rz, trunc, FE_TOWARDZERO)
KERNGRAD_ROUNDING(ru, ceil, FE_UPWARD)
KERNGRAD_ROUNDING(rd, floor, FE_DOWNWARD)

inline int __float_as_int(float x) { return kerngrad::cpu::bits_as<int>(x); }
inline float __int_as_float(int x) { return kerngrad::cpu::bits_as<float>(x); }
inline unsigned __float_as_uint(float x) { return kerngrad::cpu::bits_as<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return kerngrad::cpu::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return kerngrad::cpu::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return kerngrad::cpu::bits_as<double>(x); }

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
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sincosf sincosf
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
#ifndef KERNGRAD_BIT_COUNT
#define KERNGRAD_BIT_COUNT int
#endif
inline KERNGRAD_BIT_COUNT __popc(unsigned x) { return __builtin_popcount(x); }
inline KERNGRAD_BIT_COUNT __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline KERNGRAD_BIT_COUNT __ffs(int x) { return __builtin_ffs(x); }
inline KERNGRAD_BIT_COUNT __ffsll(long long x) { return __builtin_ffsll(x); }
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
template <class T> T __ldg(const T* p) { return *p; }
template <class T> T __ldca(const T* p) { return *p; }
template <class T> T __ldcg(const T* p) { return *p; }
template <class T> T __ldcs(const T* p) { return *p; }
template <class T> T __ldlu(const T* p) { return *p; }
template <class T> T __ldcv(const T* p) { return *p; }
template <class T> void __stwb(T* p, kerngrad::cpu::Converted<T> v) { *p = v; }
template <class T> void __stcg(T* p, kerngrad::cpu::Converted<T> v) { *p = v; }
template <class T> void __stcs(T* p, kerngrad::cpu::Converted<T> v) { *p = v; }
template <class T> void __stwt(T* p, kerngrad::cpu::Converted<T> v) { *p = v; }

template <class Word> Word __dp4a(Word a, Word b, Word sum) {
  using Byte = std::conditional_t<std::is_signed_v<Word>, signed char, unsigned char>;
  for (int i = 0; i < 4; i++) sum += ((Byte*)&a)[i] * ((Byte*)&b)[i];
  return sum;
}
template <class Word> Word __dp2a_lo(Word a, Word b, Word sum) {
  using Short = std::conditional_t<std::is_signed_v<Word>, short, unsigned short>;
  return sum + Short(a) * __dp4a(b, Word(1), Word(0)) + Short(a >> 16) * __dp4a(b, Word(256), Word(0));
}
template <class Word> Word __dp2a_hi(Word a, Word b, Word sum) { return __dp2a_lo(a, b >> 16, sum); }
