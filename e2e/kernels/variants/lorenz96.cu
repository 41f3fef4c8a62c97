constexpr int kSites = 12;

__device__ inline void tendency(const float* x, float forcing, float* slope) {
  for (int k = 0; k < kSites; k++)
    slope[k] = (x[(k + 1) % kSites] - x[(k + kSites - 2) % kSites]) * x[(k + kSites - 1) % kSites] - x[k] + forcing;
}

// An ensemble of Lorenz-96 rings by the midpoint rule. Beside oscillator: float, rows of state, calls on local arrays.
__global__ void lorenz96(int members, int steps, float dt, const float* forcing, const float* start, float* finish) {
  int member = blockIdx.x * blockDim.x + threadIdx.x;
  if (member >= members) return;
  float x[kSites], f = forcing[member];
  for (int k = 0; k < kSites; k++) x[k] = start[member * kSites + k];
  for (int step = 0; step < steps; step++) {
    float middle[kSites], slope[kSites];
    tendency(x, f, slope);
    for (int k = 0; k < kSites; k++) middle[k] = x[k] + 0.5f * dt * slope[k];
    tendency(middle, f, slope);
    for (int k = 0; k < kSites; k++) x[k] += dt * slope[k];
  }
  for (int k = 0; k < kSites; k++) finish[member * kSites + k] = x[k];
}
