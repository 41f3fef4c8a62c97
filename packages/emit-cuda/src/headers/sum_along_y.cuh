#pragma once

// The sum over the threads along y, in the first of them and in a fixed order. They are a power of two.
template <typename T>
__device__ inline T sum_along_y(T value) {
  __shared__ T sums[1024];
  const unsigned rank = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned distance = blockDim.y / 2; distance > 0; distance /= 2) {
    if (threadIdx.y >= distance && threadIdx.y < 2 * distance) sums[rank] = value;
    __syncthreads();
    if (threadIdx.y < distance) value += sums[rank + distance * blockDim.x];
  }
  return value;
}
