import { LANE_ID } from '@kerngrad/ir';
import type { Support } from '@kerngrad/ir';

// These compare addresses among the lanes that happen to be together, so they are right for any launch shape and any
// divergence. The analyses only predict where they pay.

export const ADD_OVER_WARP: Support = {
  name: 'add_over_warp',
  needs: [LANE_ID],
  code: `// Adds each lane's value to its address, with one atomic for all the lanes that share the address.
template <typename T, typename V>
__device__ inline void add_over_warp(T* address, V value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned active = __activemask(), lane = lane_id();
  const unsigned peers = __match_any_sync(active, (unsigned long long)address);
  if (peers == 0xffffffffu) {
    for (int bits = 16; bits > 0; bits /= 2) value += __shfl_xor_sync(peers, value, bits);
  } else {
    // In each round a lane takes over the next one above it, and the odd ranks drop out.
    unsigned above = peers & (0xfffffffeu << lane), rank = __popc(peers & ((1u << lane) - 1u));
    while (__any_sync(active, above != 0)) {
      const V next = __shfl_sync(active, value, __ffs(above) - 1);
      if (above != 0) value += next;
      above &= __ballot_sync(active, rank % 2 == 0);
      rank /= 2;
    }
  }
  if (lane + 1 != __ffs(peers)) return;
#endif
  atomicAdd(address, T(value));
}`,
};

export const RING: Support = {
  name: 'ring_of',
  needs: [LANE_ID],
  code: `// A ring of lanes that agree on all keys. They take a loop's trips in rotation and pass each trip's sums along.
template <typename... Keys>
__device__ inline unsigned ring_of(int trips, Keys... keys) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned active = __activemask();
  unsigned ring = __match_any_sync(active, trips);
  ((ring &= __match_any_sync(active, (unsigned long long)keys)), ...);
  // A ring longer than the loop would idle.
  return ring & __match_any_sync(active, __popc(ring & ((1u << lane_id()) - 1u)) / (trips > 1 ? trips : 1));
#else
  return ((void)trips, ..., (void)keys), 1u << lane_id();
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

export const TAKE: Support = {
  name: 'take',
  code: `// Reads a seed and leaves zero, so that it counts once even if several threads stored to the same place.
template <typename T>
__device__ inline T take(T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    return __longlong_as_double(atomicExch((unsigned long long*)address, 0ull));
  } else if constexpr (sizeof(T) == 4) {
    return atomicExch((float*)address, 0.0f);
  } else {
    const unsigned shift = 8 * ((unsigned long long)address & 2);
    const unsigned word = atomicAnd((unsigned*)((char*)address - shift / 8), ~(0xffffu << shift));
    const unsigned short bits = (unsigned short)(word >> shift);
    T seed;
    memcpy((void*)&seed, &bits, 2);
    return seed;
  }
#else
  const T seed = *address;
  *address = T(0.0f);
  return seed;
#endif
}`,
};
