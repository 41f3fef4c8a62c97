#pragma once
#include <complex>

#define KERNGRAD_CU_COMPLEX(T, f, C) \
  using C = T##2; \
  inline C make_##C(T x, T y) { return {x, y}; } \
  inline std::complex<T> kerngrad_complex(C z) { return {z.x, z.y}; } \
  inline C kerngrad_parts(std::complex<T> z) { return {z.real(), z.imag()}; } \
  inline T cuCreal##f(C z) { return std::real(kerngrad_complex(z)); } \
  inline T cuCimag##f(C z) { return std::imag(kerngrad_complex(z)); } \
  inline T cuCabs##f(C z) { return std::abs(kerngrad_complex(z)); } \
  inline C cuCadd##f(C a, C b) { return kerngrad_parts(kerngrad_complex(a) + kerngrad_complex(b)); } \
  inline C cuCsub##f(C a, C b) { return kerngrad_parts(kerngrad_complex(a) - kerngrad_complex(b)); } \
  inline C cuCmul##f(C a, C b) { return kerngrad_parts(kerngrad_complex(a) * kerngrad_complex(b)); } \
  inline C cuCdiv##f(C a, C b) { return kerngrad_parts(kerngrad_complex(a) / kerngrad_complex(b)); } \
  inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  inline C cuConj##f(C z) { return {z.x, -z.y}; }
KERNGRAD_CU_COMPLEX(float, f, cuFloatComplex)
KERNGRAD_CU_COMPLEX(double, , cuDoubleComplex)

using cuComplex = float2;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
inline float2 make_cuComplex(float x, float y) { return {x, y}; }
inline double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
inline float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }
