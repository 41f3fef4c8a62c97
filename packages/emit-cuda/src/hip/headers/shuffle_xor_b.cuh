#pragma once
#include "ballot.cuh"
#include "shuffle.cuh"

template <typename Mask, typename T>
__device__ inline T shuffle_xor_b(Mask mask, T adjoint, int bits) {
  const T other = shuffle_xor(mask, adjoint, bits);
  return ballot(mask, 1) >> (lane_id<Mask>() ^ bits) & 1u ? other : T(0);
}
