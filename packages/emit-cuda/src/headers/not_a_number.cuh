// NVRTC has no macro for this value.
#pragma once

__device__ inline float not_a_number() {
#ifdef __CUDA_ARCH__
  return __int_as_float(0x7fc00000);
#else
  return __builtin_nanf("");
#endif
}
