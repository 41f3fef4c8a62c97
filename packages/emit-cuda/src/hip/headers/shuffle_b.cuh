#pragma once
#include "ballot.cuh"
#include "shuffle.cuh"

// Sends each lane's adjoint back to the lane that it read, and sums what arrives.
template <typename Mask, typename T>
__device__ inline T shuffle_b(Mask mask, T adjoint, int source) {
  const Mask present = ballot(mask, 1);
  if (present == ~Mask(0) && all_lanes(mask, source == shuffle(mask, source, 0))) {
    for (int bits = 4 * sizeof(Mask); bits > 0; bits /= 2) adjoint += shuffle_xor(mask, adjoint, bits);
    return lane_id<Mask>() == source ? adjoint : T(0);
  }
  T sum = 0;
  for (Mask rest = present; rest != 0; rest &= rest - 1) {
    const T theirs = shuffle(mask, adjoint, first_lane(rest));
    if (shuffle(mask, source, first_lane(rest)) == lane_id<Mask>()) sum += theirs;
  }
  return sum;
}
