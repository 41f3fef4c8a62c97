#pragma once

// Rounds once, which a conversion through float would not.
__device__ inline __half double_to_half(double value) {
#ifdef __HIPCC__
  return __half_raw{static_cast<_Float16>(value)};
#else
  return __double2half(value);
#endif
}
