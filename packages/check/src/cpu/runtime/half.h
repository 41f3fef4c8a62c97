// `__half` and `__nv_bfloat16`.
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

#define KERNGRAD_NARROW_OPERATOR(T, P, name, op) \
  inline T operator op(T a, T b) { return double(a) op double(b); } \
  inline P operator op(P a, P b) { return {a.x op b.x, a.y op b.y}; } \
  inline T& operator op##=(T& a, T b) { return a = a op b; } \
  inline P& operator op##=(P& a, P b) { return a = a op b; } \
  inline T __h##name(T a, T b) { return a op b; } \
  inline T __h##name##_rn(T a, T b) { return a op b; } \
  inline T __h##name##_sat(T a, T b) { return __saturatef(a op b); } \
  inline P __h##name##2_sat(P a, P b) { return {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)}; } \
  inline P __h##name##2_rn(P a, P b) { return a op b; } \
  inline P __h##name##2(P a, P b) { return a op b; }
#define KERNGRAD_NARROW_TEST(T, P, name, test) \
  inline bool __h##name(T x, T y) { float a = x, b = y; return test; } \
  inline P __h##name##2(P a, P b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  inline bool __hb##name##2(P a, P b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  inline unsigned __h##name##2_mask(P a, P b) { return (__h##name(a.x, b.x) ? 0xffff : 0) | (__h##name(a.y, b.y) ? 0xffff0000 : 0); }
// Only the comparisons with a `u` hold for a NaN.
#define KERNGRAD_NARROW_COMPARISON(T, P, name, op) \
  KERNGRAD_NARROW_TEST(T, P, name, (a == a && b == b && a op b)) \
  KERNGRAD_NARROW_TEST(T, P, name##u, (a != a || b != b || a op b))
#define KERNGRAD_NARROW_FUNCTION(T, P, name) \
  inline T h##name(T x) { return name(double(x)); } \
  inline P h2##name(P v) { return {h##name(v.x), h##name(v.y)}; }
#define KERNGRAD_NARROW_PART(T, P, word, part, field) \
  inline float __##part##2float(P v) { return v.field; } \
  inline T __##part##2##word(P v) { return v.field; } \
  inline P __##part##2##word##2(P v) { return {v.field, v.field}; } \
  inline P __##part##s2##word##2(P a, P b) { return {a.field, b.field}; }
#define KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, name, Integer) \
  inline Integer __##word##2##name##_##mode(T x) { \
    const float v = x; \
    return kerngrad::cpu::saturate<Integer>(direction == FE_TONEAREST ? rintf(v) : direction == FE_UPWARD ? ceilf(v) : direction == FE_DOWNWARD ? floorf(v) : truncf(v)); \
  } \
  inline T __##name##2##word##_##mode(Integer i) { return kerngrad::cpu::bits_as<T>(kerngrad::cpu::narrow(i, fraction_bits, direction)); }
#define KERNGRAD_NARROW_ROUNDING(T, word, fraction_bits, mode, direction) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, short, short) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, ushort, unsigned short) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, int, int) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, uint, unsigned) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, ll, long long) \
  KERNGRAD_NARROW_INTEGER(T, word, fraction_bits, mode, direction, ull, unsigned long long) \
  inline T __float2##word##_##mode(float x) { \
    return kerngrad::cpu::bits_as<T>(kerngrad::cpu::narrow(x, fraction_bits, direction)); \
  }

// A 16-bit type and its pair, computing in double and rounding once. `word` names it in conversions.
#define KERNGRAD_NARROW(T, P, word, fraction_bits) \
  struct T { \
    unsigned short bits; \
    T() = default; \
    template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>> \
    T(U x) : bits(kerngrad::cpu::narrow(double(x), fraction_bits)) {} \
    operator float() const { return kerngrad::cpu::widen(bits, fraction_bits); } \
    template <class I, class = std::enable_if_t<std::is_integral_v<I> && !std::is_same_v<I, bool>>> \
    explicit operator I() const { return kerngrad::cpu::saturate<I>(truncf(operator float())); } \
  }; \
  struct alignas(4) P { \
    T x, y; \
    P() = default; \
    P(T x, T y) : x(x), y(y) {} \
  }; \
  KERNGRAD_NARROW_OPERATOR(T, P, add, +) KERNGRAD_NARROW_OPERATOR(T, P, sub, -) \
  KERNGRAD_NARROW_OPERATOR(T, P, mul, *) KERNGRAD_NARROW_OPERATOR(T, P, div, /) \
  KERNGRAD_NARROW_COMPARISON(T, P, eq, ==) KERNGRAD_NARROW_COMPARISON(T, P, ne, !=) \
  KERNGRAD_NARROW_COMPARISON(T, P, lt, <) KERNGRAD_NARROW_COMPARISON(T, P, le, <=) \
  KERNGRAD_NARROW_COMPARISON(T, P, gt, >) KERNGRAD_NARROW_COMPARISON(T, P, ge, >=) \
  KERNGRAD_NARROW_FUNCTION(T, P, sqrt) KERNGRAD_NARROW_FUNCTION(T, P, rsqrt) KERNGRAD_NARROW_FUNCTION(T, P, exp) \
  KERNGRAD_NARROW_FUNCTION(T, P, exp2) KERNGRAD_NARROW_FUNCTION(T, P, exp10) KERNGRAD_NARROW_FUNCTION(T, P, log) \
  KERNGRAD_NARROW_FUNCTION(T, P, log2) KERNGRAD_NARROW_FUNCTION(T, P, log10) KERNGRAD_NARROW_FUNCTION(T, P, sin) \
  KERNGRAD_NARROW_FUNCTION(T, P, cos) KERNGRAD_NARROW_FUNCTION(T, P, tanh) KERNGRAD_NARROW_FUNCTION(T, P, floor) \
  KERNGRAD_NARROW_FUNCTION(T, P, ceil) KERNGRAD_NARROW_FUNCTION(T, P, trunc) KERNGRAD_NARROW_FUNCTION(T, P, rint) \
  inline T operator-(T x) { return -float(x); } \
  inline T operator+(T x) { return x; } \
  inline bool __hisnan(T x) { return isnan(float(x)); } \
  inline T __hneg(T x) { return -x; } \
  inline T __habs(T x) { return fabsf(x); } \
  inline T hrcp(T x) { return 1 / double(x); } \
  inline T __hmax(T a, T b) { return fmaxf(a, b); } \
  inline T __hmin(T a, T b) { return fminf(a, b); } \
  inline T __hfma(T a, T b, T c) { return double(a) * double(b) + double(c); } \
  inline T __hfma_relu(T a, T b, T c) { return float(__hfma(a, b, c)) < 0 ? T(0) : __hfma(a, b, c); } \
  inline int __hisinf(T x) { return isinf(float(x)) ? int(copysignf(1, x)) : 0; } \
  inline P __hfma2(P a, P b, P c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
  inline T __hfma_sat(T a, T b, T c) { return __saturatef(__hfma(a, b, c)); } \
  inline P __hfma2_sat(P a, P b, P c) { return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)}; } \
  inline P __hfma2_relu(P a, P b, P c) { return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)}; } \
  inline P __hcmadd(P a, P b, P c) { return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))}; } \
  inline T __hmax_nan(T a, T b) { return __hisnan(a) ? a : __hisnan(b) ? b : __hmax(a, b); } \
  inline T __hmin_nan(T a, T b) { return __hisnan(a) ? a : __hisnan(b) ? b : __hmin(a, b); } \
  inline P __hmax2_nan(P a, P b) { return {__hmax_nan(a.x, b.x), __hmax_nan(a.y, b.y)}; } \
  inline P __hmin2_nan(P a, P b) { return {__hmin_nan(a.x, b.x), __hmin_nan(a.y, b.y)}; } \
  inline P __hisnan2(P v) { return {__hisnan(v.x), __hisnan(v.y)}; } \
  inline T htanh_approx(T x) { return htanh(x); } \
  inline P h2tanh_approx(P v) { return h2tanh(v); } \
  inline P operator-(P v) { return {-(v.x), -(v.y)}; } \
  inline P __hneg2(P v) { return {-(v.x), -(v.y)}; } \
  inline P __habs2(P v) { return {__habs(v.x), __habs(v.y)}; } \
  inline P h2rcp(P v) { return {hrcp(v.x), hrcp(v.y)}; } \
  inline P __hmax2(P a, P b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; } \
  inline P __hmin2(P a, P b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; } \
  inline P __h2div(P a, P b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; } \
  KERNGRAD_NARROW_PART(T, P, word, low, x) KERNGRAD_NARROW_PART(T, P, word, high, y) \
  inline P __lowhigh2highlow(P v) { return {v.y, v.x}; } \
  inline P __##word##2##word##2(T x) { return {x, x}; } \
  inline T __float2##word(float x) { return x; } \
  KERNGRAD_NARROW_ROUNDING(T, word, fraction_bits, rn, FE_TONEAREST) \
  KERNGRAD_NARROW_ROUNDING(T, word, fraction_bits, rz, FE_TOWARDZERO) \
  KERNGRAD_NARROW_ROUNDING(T, word, fraction_bits, ru, FE_UPWARD) \
  KERNGRAD_NARROW_ROUNDING(T, word, fraction_bits, rd, FE_DOWNWARD) \
  inline T __double2##word(double x) { return x; } \
  inline signed char __##word##2char_rz(T x) { return (signed char)x; } \
  inline unsigned char __##word##2uchar_rz(T x) { return (unsigned char)x; } \
  inline float __##word##2float(T x) { return x; } \
  inline float2 __##word##22float2(P v) { return {v.x, v.y}; } \
  inline P __float22##word##2_rn(float2 v) { return {v.x, v.y}; } \
  inline P __floats2##word##2_rn(float x, float y) { return {x, y}; } \
  inline P __float2##word##2_rn(float x) { return {x, x}; } \
  inline P __halves2##word##2(T x, T y) { return {x, y}; } \
  inline P make_##word##2(T x, T y) { return {x, y}; } \
  inline short __##word##_as_short(T x) { return x.bits; } \
  inline T __short_as_##word(short bits) { return kerngrad::cpu::bits_as<T>(bits); } \
  inline unsigned short __##word##_as_ushort(T x) { return x.bits; } \
  inline T __ushort_as_##word(unsigned short bits) { return kerngrad::cpu::bits_as<T>(bits); }
KERNGRAD_NARROW(__half, __half2, half, 10)
KERNGRAD_NARROW(__nv_bfloat16, __nv_bfloat162, bfloat16, 7)
