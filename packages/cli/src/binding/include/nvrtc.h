// NVRTC has no standard headers. This is what most kernels use of them; for any other, the binding turns to nvcc.
#pragma once
#define __builtin_huge_valf() __int_as_float(0x7f800000)
#define __builtin_huge_val() __longlong_as_double(0x7ff0000000000000LL)
#define __builtin_inff() __builtin_huge_valf()
#define __builtin_inf() __builtin_huge_val()
#define __builtin_nanf(text) __int_as_float(0x7fc00000)
#define __builtin_nan(text) __longlong_as_double(0x7ff8000000000000LL)

// With CUDA's own standard library, which cooperative groups use, the integers must be that one's.
#ifdef KERNGRAD_USES_CUDA_STD
#include <cuda/std/cstdint>
#define KERNGRAD_INTEGERS \
  using ::cuda::std::int8_t, ::cuda::std::int16_t, ::cuda::std::int32_t, ::cuda::std::int64_t, ::cuda::std::uint8_t, \
      ::cuda::std::uint16_t, ::cuda::std::uint32_t, ::cuda::std::uint64_t, ::cuda::std::intptr_t, ::cuda::std::uintptr_t;
#else
#define KERNGRAD_INTEGERS \
  using int8_t = signed char; \
  using int16_t = short; \
  using int32_t = int; \
  using int64_t = long; \
  using uint8_t = unsigned char; \
  using uint16_t = unsigned short; \
  using uint32_t = unsigned; \
  using uint64_t = unsigned long; \
  using intptr_t = long; \
  using uintptr_t = unsigned long;
#endif
KERNGRAD_INTEGERS
using uint = unsigned;

namespace std {
KERNGRAD_INTEGERS
using ::ptrdiff_t, ::size_t;
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf,
    ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite, ::isinf, ::isnan,
    ::lgamma, ::log, ::log10, ::log1p, ::log2, ::pow, ::rint, ::round, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma,
    ::trunc;

template <class T> __device__ constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool Condition, class T = void> using enable_if_t = typename enable_if<Condition, T>::type;
template <bool Condition, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool Condition, class A, class B> using conditional_t = typename conditional<Condition, A, B>::type;
template <class T> using common_type_t = conditional_t<true, T, void>;

template <class A, class B> inline constexpr bool is_same_v = false;
template <class A> inline constexpr bool is_same_v<A, A> = true;
template <class A, class B> struct is_same { static constexpr bool value = is_same_v<A, B>; };
template <class T, class... Choices> inline constexpr bool is_among = (is_same_v<const T, const Choices> || ...);
template <class T> inline constexpr bool is_floating_point_v = is_among<T, float, double>;
template <class T>
inline constexpr bool is_integral_v = is_among<T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
                                               long, unsigned long, long long, unsigned long long>;
template <class T> inline constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;

template <class T> struct numeric_limits;
#define KERNGRAD_LIMITS(T, most, least, step) \
  template <> struct numeric_limits<T> { \
    static constexpr bool has_infinity = true; \
    __device__ static constexpr T max() { return most; } \
    __device__ static constexpr T lowest() { return -most; } \
    __device__ static constexpr T min() { return least; } \
    __device__ static constexpr T epsilon() { return step; } \
    __device__ static T infinity() { return __builtin_huge_valf(); } \
    __device__ static T quiet_NaN() { return __builtin_nanf(""); } \
  };
KERNGRAD_LIMITS(float, 0x1.fffffep127f, 0x1p-126f, 0x1p-23f)
KERNGRAD_LIMITS(double, 0x1.fffffffffffffp1023, 0x1p-1022, 0x1p-52)
}  // namespace std
