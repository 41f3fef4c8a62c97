#pragma once
#include "ballot.cuh"
#include "shuffle.cuh"

// The adjoint of reading the lane that is shift places higher. Lanes at the edge read themselves.
template <typename Mask, typename T>
__device__ inline T shuffle_shift_b(Mask mask, T adjoint, int shift, int width) {
  const int lane = lane_id<Mask>(), place = lane & (width - 1);
  const Mask present = ballot(mask, 1);
  const T other = shuffle(mask, adjoint, lane - shift);
  const bool was_read = place - shift >= 0 && place - shift < width && (present >> (lane - shift) & 1u);
  const bool read_itself = place + shift < 0 || place + shift >= width;
  return (was_read ? other : T(0)) + (read_itself ? adjoint : T(0));
}
