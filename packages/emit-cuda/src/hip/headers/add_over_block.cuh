#pragma once
#include "cast_float.cuh"

template <typename V>
__device__ inline V sum_over_block(V value, int rank) {
  __shared__ V sums[32];  // One for each of the narrowest wavefronts.
  const int threads = blockDim.x * blockDim.y * blockDim.z, lane = rank % warpSize;
  const int lanes = min(int(warpSize), threads - (rank - lane));
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    const V other = __shfl(value, min(lane + distance, lanes - 1));
    if (lane + distance < lanes) value += other;
  }
  __syncthreads();
  if (lane == 0) sums[rank / warpSize] = value;
  __syncthreads();
  if (rank == 0)
    for (int wavefront = 1; warpSize * wavefront < threads; wavefront++) value += sums[wavefront];
  return value;
}

// Adds all the threads' values with one atomic. Every thread of the block must call it, with the same address.
template <typename T, typename V>
__device__ inline void add_over_block(T* address, V value) {
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  value = sum_over_block(value, rank);
  if (rank == 0) atomicAdd(address, cast_float<T>(value));
}
