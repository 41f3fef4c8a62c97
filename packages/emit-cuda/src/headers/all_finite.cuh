#pragma once

// A float that is finite only if x is. The high word of a double is one, and needs no double arithmetic.
__device__ inline float finite_if(float x) { return x; }
__device__ inline float finite_if(double x) {
#ifdef __CUDA_ARCH__
  return __int_as_float(__double2hiint(x));
#else
  return float(x - x);
#endif
}

// False if a value is infinite or NaN, and sometimes if it is nearly so.
template <typename... T>
__device__ inline bool all_finite(T... values) {
  return (... + finite_if(values)) * 0.0f == 0.0f;
}
