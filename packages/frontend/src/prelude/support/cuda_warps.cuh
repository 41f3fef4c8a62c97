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
__device__ inline void kerngrad_sync_warp(unsigned = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#define __syncwarp(...) kerngrad_sync_warp(__VA_ARGS__)
#define __activemask() __ballot_sync(~0u, 1)
#endif
