#pragma once
#include "lane_id.cuh"

template <typename T>
__device__ inline T shuffle_xor_b(unsigned mask, T adjoint, int bits) {
  T other = __shfl_xor_sync(mask, adjoint, bits);
  return __ballot_sync(mask, 1) >> (lane_id() ^ bits) & 1u ? other : T(0);
}
