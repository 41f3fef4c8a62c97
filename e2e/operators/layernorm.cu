#include <cuda_fp16.h>

__device__ inline float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset >>= 1) v += __shfl_down_sync(0xffffffffu, v, offset);
  return __shfl_sync(0xffffffffu, v, 0);
}

// One row a warp, two halves at a time. width is even, and the block is a whole number of warps.
__global__ void layernorm(int rows, int width, const __half* __restrict__ x, const __half* __restrict__ weight,
                          const __half* __restrict__ bias, __half* __restrict__ y) {
  const int lane = threadIdx.x & 31;
  const int row = blockIdx.x * (blockDim.x >> 5) + (threadIdx.x >> 5);
  if (row >= rows) return;
  const int pairs = width / 2;
  const __half2* in = reinterpret_cast<const __half2*>(x) + (size_t)row * pairs;
  __half2* out = reinterpret_cast<__half2*>(y) + (size_t)row * pairs;

  float sum = 0.0f;
  for (int p = lane; p < pairs; p += 32) {
    float2 v = __half22float2(in[p]);
    sum += v.x + v.y;
  }
  const float mean = warp_sum(sum) / width;

  float squares = 0.0f;
  for (int p = lane; p < pairs; p += 32) {
    float2 v = __half22float2(in[p]);
    squares += (v.x - mean) * (v.x - mean) + (v.y - mean) * (v.y - mean);
  }
  const float rstd = rsqrtf(warp_sum(squares) / width + 1e-5f);

  for (int p = lane; p < pairs; p += 32) {
    float2 v = __half22float2(in[p]);
    float2 w = __half22float2(reinterpret_cast<const __half2*>(weight)[p]);
    float2 b = __half22float2(reinterpret_cast<const __half2*>(bias)[p]);
    out[p] = __floats2half2_rn((v.x - mean) * rstd * w.x + b.x, (v.y - mean) * rstd * w.y + b.y);
  }
}
