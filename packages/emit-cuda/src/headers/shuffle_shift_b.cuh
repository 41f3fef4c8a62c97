#pragma once
#include "lane_id.cuh"

// The adjoint of reading the lane that is shift places higher. Lanes at the edge read themselves.
template <typename T>
__device__ inline T shuffle_shift_b(unsigned mask, T adjoint, int shift, int width) {
  int lane = lane_id(), place = lane & (width - 1);
  unsigned present = __ballot_sync(mask, 1);
  T other = __shfl_sync(mask, adjoint, (lane - shift) & 31);
  bool was_read = place - shift >= 0 && place - shift < width && (present >> (lane - shift) & 1u);
  bool read_itself = place + shift < 0 || place + shift >= width;
  return (was_read ? other : T(0)) + (read_itself ? adjoint : T(0));
}
