// A draw with mean 0 and variance 1, from a generator whose state the path carries.
__device__ inline double next_shock(unsigned long long& state) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return ((state >> 11) * (1.0 / 9007199254740992.0) - 0.5) * 3.4641016151377544;
}

// A bond's discount along paths of a log-normal short rate. Beside asian: double, a carried generator, a grid stride.
__global__ void short_rate(long paths, int steps, double start, double level, double speed, double vol,
                           double* discount) {
  for (long p = blockIdx.x * (long)blockDim.x + threadIdx.x; p < paths; p += (long)gridDim.x * blockDim.x) {
    unsigned long long state = 0x9E3779B97F4A7C15ull * (p + 1);
    double dt = 1.0 / steps, x = log(start), integral = 0.0;
    for (int left = steps; left > 0; --left) {
      x += speed * (log(level) - x) * dt + vol * sqrt(dt) * next_shock(state);
      integral += exp(x) * dt;
    }
    discount[p] = exp(-integral);
  }
}
