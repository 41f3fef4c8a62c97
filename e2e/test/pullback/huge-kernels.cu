#include <cuda_fp16.h>

__global__ void silu(size_t n, const __half* x, __half* y) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float v = __half2float(x[i]);
  y[i] = __float2half(v / (1.0f + expf(-v)));
}

// A warp to a row.
__global__ void rmsnorm(int columns, const __half* x, const __half* w, __half* y) {
  size_t start = (size_t)blockIdx.x * columns;
  float squares = 0.0f;
  for (int c = threadIdx.x; c < columns; c += 32) squares += __half2float(x[start + c]) * __half2float(x[start + c]);
  for (int offset = 16; offset > 0; offset /= 2) squares += __shfl_xor_sync(0xffffffffu, squares, offset);
  float scale = rsqrtf(squares / columns + 1e-5f);
  for (int c = threadIdx.x; c < columns; c += 32)
    y[start + c] = __float2half(__half2float(x[start + c]) * scale * __half2float(w[c]));
}
