// Newton's method solves Kepler's equation. The derivative is that of the
// root, however many iterations found it.
__global__ void anomaly(int n, const float* mean,
                        const float* eccentricity, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float m = mean[i], e = eccentricity[i];
  float x = m;
  for (int k = 0; k < 50; k++) {
    const float residual = x - e * sinf(x) - m;
    if (fabsf(residual) < 1e-6f) break;
    x -= residual / (1 - e * cosf(x));
  }
  out[i] = x;
}
