// These compare addresses among the lanes that happen to be together, so they are right for any launch shape and any
// divergence. The analyses only predict where they pay.
#pragma once
#include "lane_id.cuh"

// The lanes that are here together and agree with this one on all keys. Off the device, a lane is on its own.
template <typename... Keys>
__device__ inline unsigned lanes_with(Keys... keys) {
#ifdef __CUDA_ARCH__
  const unsigned active = __activemask();
  return (active & ... & __match_any_sync(active, (unsigned long long)keys));
#else
  return ((void)keys, ...), 1u << lane_id();
#endif
}

__device__ inline bool any_lane(unsigned lanes, bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(lanes, condition);
#else
  return (void)lanes, condition;
#endif
}

__device__ inline int highest(unsigned lanes, int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(lanes, value);
#elif defined(__CUDA_ARCH__)
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) value = max(value, __shfl_sync(lanes, value, __ffs(rest) - 1));
  return value;
#else
  return (void)lanes, value;
#endif
}

__device__ inline int lowest(unsigned lanes, int value) { return ~highest(lanes, ~value); }
