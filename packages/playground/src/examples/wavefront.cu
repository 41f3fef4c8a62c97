#include <hip/hip_runtime.h>

// A softmax over the 64 lanes of a wavefront.
__global__ void softmax(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float e = expf(x[i]);
  float sum = e;
  for (int d = warpSize / 2; d > 0; d /= 2) sum += __shfl_xor(sum, d);
  y[i] = e / sum;
}
