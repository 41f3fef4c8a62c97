#pragma once
typedef unsigned char __nv_fp8_storage_t;
namespace kerngrad::cpu {
// `Largest` has the bits of the largest finite number, at which a conversion saturates.
template <int FractionBits, int Largest> struct Fp8 {
  __nv_fp8_storage_t __x;
  static float size_of(int bits) {
    const int field = bits >> FractionBits, fraction = bits % (1 << FractionBits), bias = (1 << (6 - FractionBits)) - 1;
    if (bits > Largest) return FractionBits == 2 && fraction == 0 ? INFINITY : NAN;
    return ldexpf(fraction + (field ? 1 << FractionBits : 0), (field ? field : 1) - bias - FractionBits);
  }
  Fp8() = default;
  explicit Fp8(float number) {
    int bits = 0;
    auto middle = [&] { return (size_of(bits) + size_of(bits + 1)) / 2; };
    while (bits < Largest && (fabsf(number) > middle() || (fabsf(number) == middle() && bits % 2))) bits++;
    __x = number != number ? 0x7f : bits | (signbit(number) ? 0x80 : 0);
  }
  explicit operator float() const { return __x & 0x80 ? -size_of(__x & 0x7f) : size_of(__x); }
  explicit operator double() const { return operator float(); }
};
template <class One, class Word, class Vector> struct alignas(Word) Fp8s {
  Word __x;
  Fp8s() = default;
  explicit Fp8s(Vector v) { for (size_t i = 0; i < sizeof(Word); i++) ((One*)&__x)[i] = One((&v.x)[i]); }
  explicit operator Vector() const {
    Vector v;
    for (size_t i = 0; i < sizeof(Word); i++) (&v.x)[i] = float(((const One*)&__x)[i]);
    return v;
  }
};
}  // namespace kerngrad::cpu
using __nv_fp8_e4m3 = kerngrad::cpu::Fp8<3, 0x7e>;
using __nv_fp8_e5m2 = kerngrad::cpu::Fp8<2, 0x7b>;
using __nv_fp8x2_e4m3 = kerngrad::cpu::Fp8s<__nv_fp8_e4m3, unsigned short, float2>;
using __nv_fp8x2_e5m2 = kerngrad::cpu::Fp8s<__nv_fp8_e5m2, unsigned short, float2>;
using __nv_fp8x4_e4m3 = kerngrad::cpu::Fp8s<__nv_fp8_e4m3, unsigned, float4>;
using __nv_fp8x4_e5m2 = kerngrad::cpu::Fp8s<__nv_fp8_e5m2, unsigned, float4>;
