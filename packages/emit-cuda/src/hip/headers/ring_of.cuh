#pragma once
#include "lanes_with.cuh"

template <typename Mask>
__device__ inline int ring_size(Mask ring) {
  return __popcll(ring);
}

template <typename Mask>
__device__ inline int ring_rank(Mask ring) {
  return ring_size(ring & lanes_below<Mask>());
}

// A ring of lanes that agree on all keys. They take a loop's iterations in rotation and pass the sums along.
template <typename Mask = Lanes, typename... Keys>
__device__ inline Mask ring_of(int trips, Keys... keys) {
  const Mask lanes = lanes_with<Mask>(trips, keys...);
  // A ring longer than the loop would idle.
  return match_lanes(lanes, ring_rank(lanes) / (trips > 1 ? trips : 1));
}

template <typename Mask>
__device__ inline int ring_next(Mask ring) {
  const Mask above = ring & ~Mask(1) << lane_id<Mask>();
  return first_lane(above != 0 ? above : ring);
}

template <typename Mask, typename T>
__device__ inline T ring_pass(Mask ring, T value, int next) {
  return shuffle(ring, value, next);
}
