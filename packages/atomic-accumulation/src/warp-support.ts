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

export const ADD_OVER_LANES: Support = {
  name: 'add_over_lanes',
  needs: [LANE_ID],
  code: `#ifdef __CUDA_ARCH__
// In each round a lane keeps half of its sums and hands the rest over, so that N sums take about N shuffles.
template <int Bit, int N, typename T, typename V>
__device__ inline void add_transposed(T* base, const long long (&offsets)[N], const V (&values)[N]) {
  constexpr long long None = 0x7fffffffffffffff;
  if constexpr (Bit == 0) {
    if (offsets[0] != None) atomicAdd(base + offsets[0], T(values[0]));
  } else {
    constexpr int Half = (N + 1) / 2;
    const bool upper = lane_id() & Bit;
    long long mine[Half];
    V sums[Half];
#pragma unroll
    for (int i = 0; i < Half; i++) {
      const int other = i + Half < N ? i + Half : i;
      mine[i] = !upper ? offsets[i] : other != i ? offsets[other] : None;
      const V handed = __shfl_xor_sync(0xffffffffu, upper ? values[i] : values[other], Bit);
      sums[i] = (upper ? values[other] : values[i]) + handed;
    }
    add_transposed<Bit / 2>(base, mine, sums);
  }
}
#endif

// Adds a value over any set of lanes. In each round a lane takes over the next one above it, and odd ranks drop out.
template <typename T, typename V>
__device__ inline void add_over_some(unsigned lanes, T* address, V value) {
#ifdef __CUDA_ARCH__
  const unsigned lane = lane_id();
  unsigned above = lanes & (0xfffffffeu << lane), rank = __popc(lanes & ((1u << lane) - 1u));
  for (int left = __popc(lanes); left > 1; left = (left + 1) / 2) {
    const V next = __shfl_sync(lanes, value, above != 0 ? __ffs(above) - 1 : lane);
    if (above != 0) value += next;
    above &= __ballot_sync(lanes, rank % 2 == 0);
    rank /= 2;
  }
  if (lane + 1 != __ffs(lanes)) return;
#endif
  (void)lanes;
  atomicAdd(address, T(value));
}

template <typename T, typename V, typename... Rest>
__device__ inline void unzip(T* base, long long* offsets, V* values, T* address, V value, Rest... rest) {
  *offsets = address - base;
  *values = value;
  if constexpr (sizeof...(rest) > 0) unzip(base, offsets + 1, values + 1, rest...);
}

// Takes addresses, all in one array, and values in turn. All the lanes have the same addresses.
template <typename T, typename V, typename... Rest>
__device__ inline void add_over_lanes(unsigned lanes, T* address, V value, Rest... rest) {
  constexpr int N = 1 + sizeof...(rest) / 2;
  long long offsets[N];
  V values[N];
  unzip(address, offsets, values, address, value, rest...);
#ifdef __CUDA_ARCH__
  if (lanes == 0xffffffffu) return add_transposed<16>(address, offsets, values);
#pragma unroll
#endif
  for (int i = 0; i < N; i++) add_over_some(lanes, address + offsets[i], values[i]);
}`,
};

export const ADD_OVER_WARP: Support = {
  name: 'add_over_warp',
  needs: [LANES_WITH, ADD_OVER_LANES],
  code: `// Adds each lane's value to its address, with one atomic for all the lanes that share the address.
template <typename T, typename V>
__device__ inline void add_over_warp(T* address, V value) {
  add_over_lanes(lanes_with(address), address, value);
}`,
};

export const RING: Support = {
  name: 'ring_of',
  needs: [LANES_WITH],
  code: `// A ring of lanes that agree on all keys. They take a loop's trips in rotation and pass each trip's sums along.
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
