#pragma once

// The sum over the threads along x, in each of them and in a fixed order. They are a power of two up to 32, or they are
// whole warps and the whole block.
template <typename T>
__device__ inline T sum_along_x(T value) {
  if (blockDim.x < 32) {
    const unsigned lanes = ((1u << blockDim.x) - 1) << (threadIdx.y * blockDim.x % 32);
    for (int distance = blockDim.x / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(lanes, value, distance);
    return value;
  }
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffffu, value, distance);
  if (blockDim.x == 32) return value;
  __shared__ T sums[32];
  const unsigned lane = threadIdx.x % 32;
  __syncthreads();
  if (lane == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? sums[lane] : T(0);
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffffu, value, distance);
  return value;
}
