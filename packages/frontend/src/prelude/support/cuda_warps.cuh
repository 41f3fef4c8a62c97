// CUDA's warp functions. A wavefront of 64 lanes holds two warps.
#ifndef KERNGRAD_HAS_cuda_warps
#define KERNGRAD_HAS_cuda_warps
#define KERNGRAD_SHUFFLE(name, amount)                                                              \
  template <typename T>                                                                             \
  __device__ inline T name##_sync(unsigned, T value, int operand, int width = 32) {                 \
    return name(value, amount, width);                                                              \
  }
KERNGRAD_SHUFFLE(__shfl, operand & (width - 1))
KERNGRAD_SHUFFLE(__shfl_up, operand & 31)
KERNGRAD_SHUFFLE(__shfl_down, operand & 31)
KERNGRAD_SHUFFLE(__shfl_xor, operand & 31)
#undef KERNGRAD_SHUFFLE
__device__ inline unsigned __ballot_sync(unsigned mask, int vote) { return unsigned(__ballot(vote) >> (__lane_id() & 32)) & mask; }
__device__ inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__device__ inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
__device__ inline int __uni_sync(unsigned mask, int vote) { return __all_sync(mask, vote) | __all_sync(mask, !vote); }
template <typename T>
__device__ inline unsigned __match_any_sync(unsigned mask, T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  unsigned same = 0;
  for (int lane = 0; lane < 32; lane++) same |= unsigned(__shfl(bits, lane, 32) == bits) << lane;
  return same & __ballot_sync(mask, 1);
}
#define KERNGRAD_REDUCE(name, T, combined)                                                          \
  __device__ inline T __reduce_##name##_sync(unsigned mask, T a) {                                  \
    const T own = a;                                                                                \
    const unsigned others = __ballot_sync(mask, 1) & ~(1u << __lane_id() % 32);                     \
    for (int lane = 0; lane < 32; lane++) {                                                         \
      const T b = __shfl(own, lane, 32);                                                            \
      if (others >> lane & 1) a = combined;                                                         \
    }                                                                                               \
    return a;                                                                                       \
  }
KERNGRAD_REDUCE(add, int, int(unsigned(a) + unsigned(b)))
KERNGRAD_REDUCE(min, int, a < b ? a : b)
KERNGRAD_REDUCE(max, int, a > b ? a : b)
KERNGRAD_REDUCE(add, unsigned, a + b)
KERNGRAD_REDUCE(min, unsigned, a < b ? a : b)
KERNGRAD_REDUCE(max, unsigned, a > b ? a : b)
KERNGRAD_REDUCE(and, unsigned, a & b)
KERNGRAD_REDUCE(or, unsigned, a | b)
KERNGRAD_REDUCE(xor, unsigned, a ^ b)
#undef KERNGRAD_REDUCE
__device__ inline void kerngrad_sync_warp(unsigned = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#define __syncwarp(...) kerngrad_sync_warp(__VA_ARGS__)
#define __activemask() __ballot_sync(~0u, 1)
#endif
