// Kernels whose neighbouring threads read the same elements. Their pullbacks gather.

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x'], of: ['y'] }

// case { each: { n: [3, 37, 40] } }
// case { name: 'with no interior', args: { n: 2 }, vacuous: true }
__global__ void interior(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) y[i] = x[i - 1] * x[i + 1] - sin(x[i]);
}

// case { each: { n: [2, 40] } }
__global__ void one_sided_at_the_ends(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double left = i > 0 ? x[i - 1] : 0.0, right = i < n - 1 ? x[i + 1] : 0.0;
  y[i] = (right - left) * x[i];
}

// case { args: { x: '[2 * n + 2]' } }
__global__ void two_fields(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[2 * i] * x[2 * i + 3] + x[2 * i + 1] * x[2 * i + 2];
}

// case { wrt: ['x', 'speed'], grid: [2, 3], block: [8, 4], each: { nx: [11, 16] },
//   args: { nz: 9, x: '[nx * nz]', speed: '[nx * nz]', y: '[nx * nz]' } }
__global__ void fourth_order(int nx, int nz, const double* speed, const double* x, double* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix < 2 || ix >= nx - 2 || iz < 2 || iz >= nz - 2) return;
  const int i = iz * nx + ix;
  double curvature = -5 * x[i];
  for (int k = 1; k <= 2; k++) curvature += (k == 1 ? 4.0 / 3 : -1.0 / 12) * (x[i - k] + x[i + k] + x[i - k * nx] + x[i + k * nx]);
  y[i] = speed[i] * curvature;
}

// case { grid: [1, 2, 4], block: [8, 3], args: { n: 4, x: '[216]', y: '[216]' } }
__global__ void ghost_cells(int n, const double* x, double* y) {
  const int i = threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z, pitch = n + 2;
  if (i >= n || j >= n) return;
  const int c = ((k + 1) * pitch + j + 1) * pitch + i + 1;
  y[c] = x[c - 1] * x[c + pitch] + x[c + 1] * x[c - pitch * pitch] + x[c - pitch] * x[c + pitch * pitch];
}

// case { wrt: ['x', 'taps'], grid: [3, 2], block: 8, each: { length: [2, 20] },
//   args: { x: '[6 * length]', taps: '[12]', y: '[6 * length]' } }
__global__ void causal(int length, const float* x, const float* taps, float* y) {
  const size_t row = ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * length;
  for (int t = threadIdx.x; t < length; t += blockDim.x) {
    float sum = 0;
    for (int k = 0; k < 4; k++)
      if (t + k >= 3) sum += taps[4 * blockIdx.x + k] * x[row + t + k - 3];
    y[row + t] = tanhf(sum);
  }
}

// case { wrt: ['x', 'taps'], args: { window: 5, x: '[n + 8]', taps: '[window]' } }
__global__ void dilated_window(int n, int window, const double* x, const double* taps, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum = x[i + 1];
  for (int k = 0; k < window; k++) sum += taps[k] * x[i + 2 * k];
  y[i] = sum;
}

// case { grid: 4, block: 8, args: { n: 6, pitch: 7, x: '[28]', y: '[28]' } }
// case { name: 'where rows run into each other', grid: 4, block: 8, args: { n: 6, pitch: 6, x: '[25]', y: '[24]' },
//   path: 'per-thread' }
__global__ void to_the_edge(int n, int pitch, const double* x, double* y) {
  const int i = blockIdx.x * pitch + threadIdx.x;
  if (threadIdx.x < n) y[i] = x[i] * x[i + 1];
}

// case { wrt: ['x', 'taps'], args: { window: 3, x: '[n + 2]', taps: '[window]' } }
__global__ void squashed_window(int n, int window, const double* x, const double* taps, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum = 0;
  for (int k = 0; k < window; k++) sum += taps[k] * x[i + k];
  y[i] = tanh(sum);
}

// case { wrt: ['x', 'taps'], args: { window: 3, x: '[n + 2]', taps: '[window]', pick: '[n] 0..30' } }
__global__ void window_and_pick(int n, int window, const double* x, const double* taps, const int* pick, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum = 0;
  for (int k = 0; k < window; k++) sum += taps[k] * x[i + k];
  y[i] = tanh(sum) + x[pick[i]];
}

// case { args: { window: 12, x: '[n + 2 * window]' } }
__global__ void taps_behind_the_signal(int n, int window, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum = 0;
  for (int k = 0; k < window; k++) sum += x[n + window + k] * x[i + k];
  y[i] = tanh(sum);
}

// The launch ends before the loosest of the tests does.
// case { args: { n: 32 } }
__global__ void tests_each_neighbour(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i - 1 >= 0 && i - 1 < n && i + 1 >= 0 && i + 1 < n) y[i] = x[i - 1] * x[i + 1];
}

__constant__ float weights[3] = {-2.5f, 4.0f / 3, -1.0f / 12};

// case { wrt: ['speed', 'x', 'y'], grid: [2, 3], block: [8, 4], each: { nx: [11, 16] },
//   args: { nz: 9, x: '[nx * nz]', speed: '[nx * nz]', damping: '[nx * nz]', y: '[nx * nz]' } }
// case { name: 'from its old contents', wrt: ['damping', 'y'], grid: [2, 3], block: [8, 4],
//   args: { nx: 12, nz: 9, x: '[nx * nz]', speed: '[nx * nz]', damping: '[nx * nz]', y: '[nx * nz + 4]' } }
__global__ void leapfrog(int nx, int nz, const float* speed, const float* damping, const float* x, float* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix < 2 || ix >= nx - 2 || iz < 2 || iz >= nz - 2) return;
  const int i = iz * nx + ix;
  float curvature = 2 * weights[0] * x[i];
  for (int k = 1; k <= 2; k++) curvature += weights[k] * (x[i - k] + x[i + k] + x[i - k * nx] + x[i + k * nx]);
  y[i] = damping[i] * (2 * x[i] - damping[i] * y[i] + speed[i] * curvature);
}

// case { grid: [1, 2, 'n'], block: [8, 4], each: { n: [5, 8] }, args: { x: '[n * n * n]', y: '[n * n * n]' } }
__global__ void periodic_and_clamped(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z;
  if (i >= n || j >= n) return;
  auto at = [&](int a, int b, int c) { return x[(c * n + b) * n + a]; };
  const float across = at((i + 1) % n, j, k) * at((i + n - 1) % n, j, k);
  const float down = at(i, j == 0 ? n - 1 : j - 1, k) - 2 * at(i, j < n - 1 ? j + 1 : j, k);
  y[(k * n + j) * n + i] = across + down * at(max(i - 2, 0), j, min(k + 2, n - 1));
}

// case { wrt: ['x', 'rate'], grid: [2, 3], block: [8, 4], args: { nx: 12, nz: 9, rate: 0.3, x: '[nx * nz]', y: '[nx * nz]' } }
__global__ void haloed_tile(int nx, int nz, double rate, const double* x, double* y) {
  __shared__ double tile[6][10];
  const int left = blockIdx.x * 8 - 1, top = blockIdx.y * 4 - 1;
  for (int e = threadIdx.y * 8 + threadIdx.x; e < 60; e += 32) {
    const int ix = left + e % 10, iz = top + e / 10;
    tile[e / 10][e % 10] = ix >= 0 && ix < nx && iz >= 0 && iz < nz ? x[iz * nx + ix] : 0.0;
  }
  __syncthreads();
  const int c = threadIdx.x + 1, r = threadIdx.y + 1;
  if (left + c < nx && top + r < nz)
    y[(top + r) * nx + left + c] = rate * (tile[r - 1][c] * tile[r + 1][c + 1] + tile[r][c - 1]);
}

// Each element streams to one other, so the thread that computes its gradient stores it.
// case { source: '../kernels/gathers/lattice.cu', modes: ['pullback'], path: 'raised' }

// case { grid: [2, 2], block: [4, 4], args: { nx: 7, nz: 5, x: '[2 * nx * nz]', y: '[2 * nx * nz]' } }
__global__ void streams_out(int nx, int nz, const double* x, double* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix >= nx || iz >= nz) return;
  const double a = x[iz * nx + ix], b = x[(nz + iz) * nx + ix];
  y[(iz + 1) % nz * nx + ix] = a * b;
  y[(nz + iz) * nx + (ix == 0 ? nx - 1 : ix - 1)] = sin(a) - b;
}

// The halo is copied apart from the tile, and under other tests.
// case { block: 8, grid: 5 }
__global__ void halo_apart(int n, const double* x, double* y) {
  __shared__ double tile[12];
  const int t = threadIdx.x, i = blockIdx.x * 8 + t;
  tile[t + 2] = i < n ? x[i] : 0.0;
  if (t < 2) {
    tile[t] = i >= 2 ? x[i - 2] : 0.0;
    tile[t + 10] = i + 8 < n ? x[i + 8] : 0.0;
  }
  __syncthreads();
  if (i < n) y[i] = tile[t] * tile[t + 3] + tile[t + 4];
}
