constexpr int kRays = 128;

// Light that reaches each ray through its bundle's puffs of fog, nearest first. Beside splat: double, one dimension,
// an array per field, and absorption with no threshold.
__global__ void fog(int puffs, const double* centre, const double* density, const double* glow, double* seen) {
  __shared__ double centres[kRays], densities[kRays], glows[kRays];
  double place = (threadIdx.x + 0.5) / kRays;
  double light = 0.0, clear = 1.0;
  for (int done = 0; done < puffs; done += kRays) {
    int count = min(kRays, puffs - done);
    __syncthreads();
    if (threadIdx.x < count) {
      int p = blockIdx.x * puffs + done + threadIdx.x;
      centres[threadIdx.x] = centre[p];
      densities[threadIdx.x] = density[p];
      glows[threadIdx.x] = glow[p];
    }
    __syncthreads();
    for (int k = 0; k < count; k++) {
      double away = 4.0 * (place - centres[k]);
      double passed = exp(-densities[k] / (1.0 + away * away));
      light += clear * (1.0 - passed) * glows[k];
      clear *= passed;
    }
  }
  seen[blockIdx.x * kRays + threadIdx.x] = light;
}
