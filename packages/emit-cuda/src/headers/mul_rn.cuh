#pragma once

// A product that is rounded as in the primal, and never fused into a sum.
template <typename T>
__device__ inline T mul_rn(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) return __fmul_rn(a, b);
  else return __dmul_rn(a, b);
#else
  const volatile T product = a * b;
  return product;
#endif
}
