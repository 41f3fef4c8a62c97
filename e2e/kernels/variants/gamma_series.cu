// The lower incomplete gamma function by its series. Beside bessel: float, two inputs, and a break.
__global__ void gamma_series(size_t n, const float2* points, float* out) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float a = points[i].x, x = points[i].y;
  float term = 1.0f / a, sum = term;
  for (int k = 1; k < 200; k++) {
    term *= x / (a + k);
    sum += term;
    if (term < 1e-8f * sum) break;
  }
  out[i] = sum * expf(a * logf(x) - x);
}
