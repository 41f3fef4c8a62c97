// A warp normalises a row. The pullback has kernels and launches of its own.
__global__ void rms_norm(int n, const float* x,
                         const float* weight, float* y) {
  const float* row = x + blockIdx.x * n;
  float sum = 0;
  for (int j = threadIdx.x; j < n; j += 32) sum += row[j] * row[j];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  const float scale = rsqrtf(sum / n + 1e-6f);
  for (int j = threadIdx.x; j < n; j += 32)
    y[blockIdx.x * n + j] = row[j] * scale * weight[j];
}
