#pragma once

// The largest of the threads' magnitudes, in each of them. The block is whole warps, along x.
__device__ inline float largest_in_block(float value) {
  __shared__ float of_warps[32];
  for (int distance = 16; distance > 0; distance /= 2) value = fmaxf(value, __shfl_xor_sync(0xffffffffu, value, distance));
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / 32; warp++) value = fmaxf(value, of_warps[warp]);
  return value;
}
