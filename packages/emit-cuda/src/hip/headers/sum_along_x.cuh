#pragma once

// The sum over the threads along x, in each of them and in a fixed order. They are a power of two up to 32, or they are
// a multiple of 32 and the whole block.
template <typename T>
__device__ inline T sum_along_x(T value) {
  const unsigned width = blockDim.x % warpSize == 0 ? unsigned(warpSize) : blockDim.x < 32 ? unsigned(blockDim.x) : 32u;
  for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
  if (blockDim.x == width) return value;
  __shared__ T sums[32];
  const unsigned lane = threadIdx.x % width;
  __syncthreads();
  if (lane == 0) sums[threadIdx.x / width] = value;
  __syncthreads();
  value = lane < blockDim.x / width ? sums[lane] : T(0);
  for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
  return value;
}
