#pragma once
#include <limits>
namespace cuda::std {
using namespace ::std;
template <class T> struct numeric_limits : ::std::numeric_limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
template <class T> struct numeric_limits<volatile T> : numeric_limits<T> {};
template <class T> struct numeric_limits<const volatile T> : numeric_limits<T> {};

// What is not a member here is that of float.
template <> struct numeric_limits<__half> : ::std::numeric_limits<float> {
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, max_exponent = 16, min_exponent10 = -4, max_exponent10 = 4;
  static __half min() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x400); }
  static __half max() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x7bff); }
  static __half lowest() { return kerngrad::cpu::bits_as<__half>((unsigned short)0xfbff); }
  static __half epsilon() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x1400); }
  static __half round_error() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x3800); }
  static __half denorm_min() { return kerngrad::cpu::bits_as<__half>((unsigned short)1); }
  static __half infinity() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x7c00); }
  static __half quiet_NaN() { return kerngrad::cpu::bits_as<__half>((unsigned short)0x7e00); }
};
template <> struct numeric_limits<__nv_bfloat16> : ::std::numeric_limits<float> {
  static constexpr int digits = 8, digits10 = 2, max_digits10 = 4;
  static __nv_bfloat16 min() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x80); }
  static __nv_bfloat16 max() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x7f7f); }
  static __nv_bfloat16 lowest() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0xff7f); }
  static __nv_bfloat16 epsilon() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x3c00); }
  static __nv_bfloat16 round_error() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x3f00); }
  static __nv_bfloat16 denorm_min() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)1); }
  static __nv_bfloat16 infinity() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x7f80); }
  static __nv_bfloat16 quiet_NaN() { return kerngrad::cpu::bits_as<__nv_bfloat16>((unsigned short)0x7fc0); }
};
}
