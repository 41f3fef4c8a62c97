// Comparisons of x * gain - limit, whose outcome depends on whether the product is rounded. It is, where the primal has
// another use for it that the adjoint has not.
__global__ void stored(int, const float* x, float gain, float limit, float* kept, float* y) {
  float t = *x * gain;
  *kept = t;
  *y = t - limit > 0 ? 0.0f : *x;
}

__device__ float amplify(float x, float gain) { return x * gain; }

__global__ void returned(int, const float* x, float gain, float limit, float* kept, float* y) {
  float t = amplify(*x, gain);
  *kept = t;
  *y = t - limit > 0 ? 0.0f : *x;
}

__global__ void scaled_again(int, const float* x, float gain, float limit, float* kept, float* y) {
  float t = *x * gain;
  *kept = t * gain;
  *y = t - limit > 0 ? 0.0f : *x;
}

__global__ void tie(int, const float* x, float gain, float limit, float* kept, float* y) {
  float t = *x * gain;
  *kept = t;
  *y = fmaxf(t - limit, 0.0f);
}

__global__ void in_a_loop(int n, const float* x, float gain, float limit, float* kept, float* y) {
  float v = *x, sum = 0;
  for (int k = 0; k < n; k++) {
    float t = v * gain;
    *kept = t;
    if (t - limit <= 0) sum += v;
  }
  *y = sum;
}

__global__ void fused(int, const float* x, float gain, float limit, float*, float* y) {
  *y = *x * gain - limit > 0 ? 0.0f : *x;
}
