// Stencils whose pullbacks keep what neighbours share in tiles, and kernels that apply one stencil to another's results.

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x'], of: ['y'], block: [8, 4],
//   grid: ['ceil(nx / 8)', 'ceil(nz / 4)'], args: { nx: 12, nz: 9, x: '[nx * nz]', g: '[nx * nz]', y: '[nx * nz]' } }

__constant__ double window[3] = {0.4, 0.25, 0.05};

// Local moments of an active image and a passive one that share a tile, along the rows and then down the columns.
// case { args: { nx: 130, nz: 35 } }
__global__ void covariance(int nx, int nz, const double* x, const double* g, double* y) {
  __shared__ double images[8][12][2], moments[8][8][2];
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (int e = rank; e < 96; e += 32) {
    const int ix = blockIdx.x * 8 + e % 12 - 2, iz = blockIdx.y * 4 + e / 12 - 2;
    const bool inside = ix >= 0 && ix < nx && iz >= 0 && iz < nz;
    images[e / 12][e % 12][0] = inside ? x[iz * nx + ix] : 0.0;
    images[e / 12][e % 12][1] = inside ? g[iz * nx + ix] : 0.0;
  }
  __syncthreads();
  for (int r = threadIdx.y; r < 8; r += 4) {
    double mean = 0, product = 0;
    for (int k = -2; k <= 2; k++) {
      const double* pixel = images[r][threadIdx.x + 2 + k];
      mean += window[k < 0 ? -k : k] * pixel[0];
      product += window[k < 0 ? -k : k] * pixel[0] * (pixel[0] + pixel[1]);
    }
    moments[r][threadIdx.x][0] = mean;
    moments[r][threadIdx.x][1] = product;
  }
  __syncthreads();
  double mean = 0, product = 0;
  for (int k = -2; k <= 2; k++) {
    mean += window[k < 0 ? -k : k] * moments[threadIdx.y + 2 + k][threadIdx.x][0];
    product += window[k < 0 ? -k : k] * moments[threadIdx.y + 2 + k][threadIdx.x][1];
  }
  const int ix = blockIdx.x * 8 + threadIdx.x, iz = blockIdx.y * 4 + threadIdx.y;
  if (ix < nx && iz < nz) y[iz * nx + ix] = fmax(product - mean * mean, 0.0137) / (1 + mean * mean);
}

// Two steps in one launch. Each copy of the first has lost other tests of the edges.
// case { wrt: ['x', 'rate'], args: { rate: 0.3 } }
__global__ void two_steps(int nx, int nz, double rate, const double* x, double* y) {
  __shared__ double between[6][10];
  auto at = [&](int ix, int iz) { return ix >= 0 && ix < nx && iz >= 0 && iz < nz ? x[iz * nx + ix] : 0.0; };
  for (int e = threadIdx.y * 8 + threadIdx.x; e < 60; e += 32) {
    const int ix = blockIdx.x * 8 + e % 10 - 1, iz = blockIdx.y * 4 + e / 10 - 1;
    between[e / 10][e % 10] = at(ix, iz) + rate * (at(ix - 1, iz) * at(ix + 1, iz) + at(ix, iz - 1) - at(ix, iz + 1));
  }
  __syncthreads();
  const int c = threadIdx.x + 1, r = threadIdx.y + 1, ix = blockIdx.x * 8 + threadIdx.x, iz = blockIdx.y * 4 + threadIdx.y;
  if (ix < nx && iz < nz) y[iz * nx + ix] = between[r][c - 1] * between[r][c + 1] + between[r - 1][c] - between[r + 1][c];
}

// case { args: { nx: 11 } }
__global__ void clamped_blur(int nx, int nz, const float* x, float* y) {
  __shared__ float rows[6][8];
  const int ix = blockIdx.x * 8 + threadIdx.x, iz = blockIdx.y * 4 + threadIdx.y;
  for (int r = threadIdx.y; r < 6; r += 4) {
    const float* row = x + min(max((int)blockIdx.y * 4 + r - 1, 0), nz - 1) * nx;
    rows[r][threadIdx.x] = row[min(max(ix - 1, 0), nx - 1)] + 2 * row[min(ix, nx - 1)] + 3 * row[min(ix + 1, nx - 1)];
  }
  __syncthreads();
  const int r = threadIdx.y + 1;
  if (ix < nx && iz < nz) y[iz * nx + ix] = rows[r - 1][threadIdx.x] + 2 * rows[r][threadIdx.x] - rows[r + 1][threadIdx.x];
}

// The root of a sum of squares has no slope where they are all zero, and an infinite gain adds nothing to a zero seed.
// case { grid: 1, block: 8, args: { n: 6, x: '0, 0, 0, 3, 4, 0, 0, 0', g: '1, inf, 1, 1, 1, 1', y: '[6]' },
//   seeds: { y: '1, 0, 5, 0, 0, 0' }, gradient: { x: '0, 0, 0, 7, 8, 0, 0, 0' } }
__global__ void norms(int n, const double* x, const double* g, double* y) {
  __shared__ double energy[8];
  const int i = blockIdx.x * 6 + threadIdx.x;
  energy[threadIdx.x] = i < n ? sqrt(x[i] * x[i] + x[i + 1] * x[i + 1] + x[i + 2] * x[i + 2]) : 0.0;
  __syncthreads();
  if (threadIdx.x < 6 && i < n) y[i] = g[i] * (energy[threadIdx.x] + energy[threadIdx.x + 1]);
}

// case { wrt: ['g', 'x', 'y'], args: { damping: '[nx * nz]' }, each: { nx: [11, 68] } }
__global__ void wide_leapfrog(int nx, int nz, const double* g, const double* damping, const double* x, double* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix < 3 || ix >= nx - 3 || iz < 3 || iz >= nz - 3) return;
  const int i = iz * nx + ix;
  double curvature = -3 * x[i];
  for (int k = 1; k <= 3; k++) curvature += window[k - 1] * (x[i - k] + x[i + k] + x[i - k * nx] + x[i + k * nx]);
  y[i] = damping[i] * (2 * x[i] - damping[i] * y[i] + g[i] * curvature);
}

// A thread takes several elements. The tile's middle is copied without a test, and each of its halos with one.
// case { grid: 2, block: 8, args: { n: 32, x: '[n]', y: '[n]' } }
// case { name: 'where the last tile is not whole', grid: 2, block: 8, args: { n: 30, x: '[32]', y: '[32]' }, path: 'per-thread' }
__global__ void halos_in_one_step(int n, const float* x, float* y) {
  __shared__ float tile[32];
  const int t = threadIdx.x, first = blockIdx.x * 16 + t - 8;
  for (int i = 1; i < 3; i++) tile[t + 8 * i] = x[first + 8 * i];
  tile[t] = first >= 0 ? x[first] : 0.0f;
  tile[t + 24] = first + 24 < n ? x[first + 24] : 0.0f;
  __syncthreads();
  for (int i = 1; i < 3; i++) {
    float sum = 0;
    for (int k = -2; k <= 2; k++) sum += (k + 4) * tile[t + 8 * i + k];
    y[first + 8 * i] = sum;
  }
}

// One counter goes round both periods.
// case { args: { nx: 7, nz: 5 } }
__global__ void periodic_star(int nx, int nz, const float* x, float* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix >= nx || iz >= nz) return;
  float sum = 0;
  for (int k = 1; k <= 2; k++) sum += k * x[iz * nx + (ix + k) % nx] + x[(iz + k) % nz * nx + ix];
  y[iz * nx + ix] = sum;
}

// The adjoint of each stage needs the one after it, and the values of the one before.
// case { grid: 2, block: 8, args: { n: 13, x: '[n + 6]', y: '[n]' } }
__global__ void three_stages(int n, const double* x, double* y) {
  __shared__ double first[12], second[10];
  const int t = threadIdx.x, start = blockIdx.x * 8;
  auto at = [&](int i) { return i < n + 6 ? x[i] : 0.0; };
  for (int e = t; e < 12; e += 8) first[e] = at(start + e) - at(start + e + 1) * at(start + e + 2);
  __syncthreads();
  for (int e = t; e < 10; e += 8) second[e] = sin(first[e] + 2 * first[e + 1] - first[e + 2]);
  __syncthreads();
  if (start + t < n) y[start + t] = second[t] * second[t + 1] + second[t + 2];
}
