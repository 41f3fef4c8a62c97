// Root-mean-square normalisation. Beside layernorm: double, a row per warp, and a sum by shifts and a broadcast.
__global__ void rmsnorm(int rows, int width, const double* x, const double* gain, double* out) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  double squares = 0.0;
  for (int c = threadIdx.x; c < width; c += 32) squares += x[row * width + c] * x[row * width + c];
  for (int shift = 16; shift > 0; shift >>= 1) squares += __shfl_down_sync(0xffffffffu, squares, shift);
  double scale = rsqrt(__shfl_sync(0xffffffffu, squares, 0) / width + 1e-6);
  for (int c = threadIdx.x; c < width; c += 32) out[row * width + c] = gain[c] * scale * x[row * width + c];
}
