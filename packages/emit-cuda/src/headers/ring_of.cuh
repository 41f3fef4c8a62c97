#pragma once
#include "lanes_with.cuh"

// A ring of lanes that agree on all keys. They take a loop's iterations in rotation and pass the sums along.
template <typename... Keys>
__device__ inline unsigned ring_of(int trips, Keys... keys) {
  const unsigned lanes = lanes_with(trips, keys...);
#ifdef __CUDA_ARCH__
  // A ring longer than the loop would idle.
  return __match_any_sync(lanes, __popc(lanes & ((1u << lane_id()) - 1u)) / (trips > 1 ? trips : 1));
#else
  return lanes;
#endif
}

__device__ inline int ring_size(unsigned ring) {
#ifdef __CUDA_ARCH__
  return __popc(ring);
#else
  return ring != 0;
#endif
}

__device__ inline int ring_rank(unsigned ring) { return ring_size(ring & ((1u << lane_id()) - 1u)); }

__device__ inline int ring_next(unsigned ring) {
#ifdef __CUDA_ARCH__
  const unsigned above = ring & (0xfffffffeu << lane_id());
  return __ffs(above != 0 ? above : ring) - 1;
#else
  return (void)ring, lane_id();
#endif
}

template <typename T>
__device__ inline T ring_pass(unsigned ring, T value, int next) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(ring, value, next);
#else
  return (void)ring, (void)next, value;
#endif
}
