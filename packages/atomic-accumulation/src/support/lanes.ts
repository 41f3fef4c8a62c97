import { LANE_ID } from '@kerngrad/ir';
import type { Support } from '@kerngrad/ir';

// These compare addresses among the lanes that happen to be together, so they are right for any launch shape and any
// divergence. The analyses only predict where they pay.

export const LANES_WITH: Support = {
  name: 'lanes_with',
  needs: [LANE_ID],
  code: `// The lanes that are here together and agree with this one on all keys. Off the device, a lane is on its own.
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

__device__ inline int lowest(unsigned lanes, int value) { return ~highest(lanes, ~value); }`,
};

export const RING: Support = {
  name: 'ring_of',
  needs: [LANES_WITH],
  code: `// A ring of lanes that agree on all keys. They take a loop's iterations in rotation and pass the sums along.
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
}`,
};
