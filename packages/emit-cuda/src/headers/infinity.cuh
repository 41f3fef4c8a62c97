// NVRTC has no macro for this value.
#pragma once

__device__ inline float infinity() {
#ifdef __CUDA_ARCH__
  return __int_as_float(0x7f800000);
#else
  return __builtin_huge_valf();
#endif
}
