#pragma once

// The power of two that brings a magnitude between 2^14 and 2^15, as far as a float allows.
__device__ inline float scale_for_half(float largest) {
  const unsigned exponent = __float_as_uint(largest) >> 23;
  return __uint_as_float((exponent < 15 ? 253 : 268 - exponent) << 23);
}
