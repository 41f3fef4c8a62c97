constexpr int kWide = 32, kHigh = 8;

// One step of diffusion on a plane that is 0 outside. Beside stencil: double, two dimensions, and a halo.
__global__ void diffusion(int width, int height, double rate, const double* u, double* next) {
  __shared__ double tile[kHigh + 2][kWide + 2];
  int left = blockIdx.x * kWide - 1, top = blockIdx.y * kHigh - 1;
  for (int r = threadIdx.y; r < kHigh + 2; r += kHigh) {
    for (int c = threadIdx.x; c < kWide + 2; c += kWide) {
      int x = left + c, y = top + r;
      tile[r][c] = x >= 0 && x < width && y >= 0 && y < height ? u[y * width + x] : 0.0;
    }
  }
  __syncthreads();
  int c = threadIdx.x + 1, r = threadIdx.y + 1;
  if (left + c < width && top + r < height) {
    double around = tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1];
    next[(top + r) * width + left + c] = tile[r][c] + rate * (around - 4.0 * tile[r][c]);
  }
}
