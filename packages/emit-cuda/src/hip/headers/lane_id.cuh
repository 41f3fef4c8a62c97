#pragma once

// A mask of 64 bits has the lanes of a wavefront. One of 32 has those of a warp, of which a wavefront may hold two.
using Lanes = unsigned long long;

template <typename Mask = Lanes>
__device__ inline int lane_id() {
  return __lane_id() % (8 * sizeof(Mask));
}

template <typename Mask>
__device__ inline Mask lanes_below() {
  return (Mask(1) << lane_id<Mask>()) - 1;
}

__device__ inline int first_lane(Lanes lanes) { return __builtin_ctzll(lanes); }
