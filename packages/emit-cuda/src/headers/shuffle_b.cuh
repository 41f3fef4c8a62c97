// The adjoints of shuffles ask which lanes are present, since a partial warp's missing lanes have no adjoint to give.
#pragma once
#include "lane_id.cuh"

// Sends each lane's adjoint back to the lane that it read, and sums what arrives.
template <typename T>
__device__ inline T shuffle_b(unsigned mask, T adjoint, int source) {
  unsigned present = __ballot_sync(mask, 1);
  if (present == 0xffffffffu && __all_sync(mask, source == __shfl_sync(mask, source, 0))) {
    for (int bits = 16; bits > 0; bits /= 2) adjoint += __shfl_xor_sync(mask, adjoint, bits);
    return lane_id() == source ? adjoint : T(0);
  }
  T sum = 0;
  for (int reader = 0; reader < 32; reader++) {
    if (!(present >> reader & 1u)) continue;
    T theirs = __shfl_sync(mask, adjoint, reader);
    if (__shfl_sync(mask, source, reader) == lane_id()) sum += theirs;
  }
  return sum;
}
