#pragma once
#include "cast_float.cuh"

#ifdef __CUDA_ARCH__
template <typename V>
__device__ inline V sum_over_block(V value, int rank) {
  __shared__ V sums[32];
  const int threads = blockDim.x * blockDim.y * blockDim.z, lane = rank % 32;
  const int lanes = min(32, threads - (rank - lane));
  for (int distance = 16; distance > 0; distance /= 2) {
    const V other = __shfl_sync(0xffffffffu >> (32 - lanes), value, min(lane + distance, lanes - 1));
    if (lane + distance < lanes) value += other;
  }
  __syncthreads();
  if (lane == 0) sums[rank / 32] = value;
  __syncthreads();
  if (rank == 0)
    for (int warp = 1; 32 * warp < threads; warp++) value += sums[warp];
  return value;
}
#endif

// Adds all the threads' values with one atomic. Every thread of the block must call it, with the same address.
template <typename T, typename V>
__device__ inline void add_over_block(T* address, V value) {
#ifdef __CUDA_ARCH__
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  value = sum_over_block(value, rank);
  if (rank != 0) return;
#endif
  atomicAdd(address, cast_float<T>(value));
}
