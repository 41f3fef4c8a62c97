// Each rung of the accumulation ladder, at launches where its fast path holds and where it must not be taken.

// With a pitch below the width, rows overlap and several threads store one value to one place.
// case { grid: 3, args: { x: '[40] -1..1', y: '[40]', width: 8 }, each: { pitch: [12, 8, 5, 0], block: [8, 3, [4, 2]] } }
__global__ void pitched_rows(int width, int pitch, const double* x, double* y) {
  for (int c = threadIdx.x; c < width; c += blockDim.x) y[blockIdx.x * pitch + c] = sin(x[blockIdx.x * pitch + c]);
}

// case { grid: [2, 2], args: { x: '[200] -1..1', y: '[200]', width: 7 }, each: { block: [[4, 4], [6, 4], [4, 6], [4, 4, 2]] } }
__global__ void tiles_of_four(int width, const double* x, double* y) {
  int column = blockIdx.x * 4 + threadIdx.x, row = blockIdx.y * 4 + threadIdx.y;
  if (column < width) y[row * width + column] = exp(x[row * width + column]);
}

// case { args: { x: '[3 * n] -1..1', y: '[3 * n]' }, each: { apart: [37, 20, 0] } }
__global__ void two_outputs(int n, int apart, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = cos(x[i]);
  y[apart + i] = cos(x[apart + i]);
}

// case { grid: 3, args: { width: 11, x: '[3 * width] -1..1', y: '[3 * width]' }, each: { block: [4, 32, [4, 2]] } }
__global__ void three_passes(int width, const double* x, double* y) {
  x += blockIdx.x * width;
  y += blockIdx.x * width;
  double sum = 0.0, squares = 1.0;
  for (int c = threadIdx.x; c < width; c += blockDim.x) sum += x[c];
  for (int c = threadIdx.x; c < width; c += blockDim.x) squares += (x[c] - sum) * (x[c] - sum);
  for (int c = threadIdx.x; c < width; c += blockDim.x) y[c] = x[c] / squares;
}

// case { grid: 2, args: { x: '[80] -1..1', y: '[80]', n: 33 }, each: { block: [40, [40, 2]] } }
__global__ void seed_before_barrier(int n, const double* x, double* y) {
  __shared__ double row[40];
  int t = threadIdx.x;
  if (t < n) row[t] = x[blockIdx.x * n + t];
  __syncthreads();
  if (t == 0 || t >= n) return;
  y[blockIdx.x * n + t] = row[t - 1] * row[t];
}

// case { wrt: ['k', 'x'], grid: 2, args: { n: 1100, k: 0.7 }, each: { block: [1, 33, [5, 7], 1024] } }
__global__ void scalar_over_block(int n, double k, const double* x, double* y) {
  int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sin(k * x[i]);
}

// case { args: { index: '[n] 0..4' } }
__global__ void vectors(int n, const int* index, const float4* a, const float2* b, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = a[index[i]];
  float2 q = b[i];
  y[i] = p.x * q.x + p.y * q.y + p.z * p.w;
}

// Each row of the block reads its own sources, so only lanes of one row may pass them round.
// case { grid: 1, args: { m: 13, sources: '[3 * m] 1..2' }, each: { block: [32, [12, 3]] } }
__global__ void sources_by_row(int m, const double* x, const double* sources, double* y) {
  int i = threadIdx.y * blockDim.x + threadIdx.x;
  double sum = 0.0;
  for (int j = 0; j < m; j++) {
    double apart = x[i] - sources[j], squared = apart * apart + sources[threadIdx.y * m + j];
    sum += apart / (squared * sqrt(squared));
  }
  y[i] = sum;
}

// case { args: { x: '[n] 0.5..2' } }
__global__ void powers_of_a_root(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double r = sqrt(x[i] + 1.0);
  y[i] = x[i] / r + sin(x[i]) / (r * r) + 2.0 / (r * r * r) + r;
}

// case { wrt: ['k', 'x'], args: { k: 0.7 } }
__global__ void inputs_that_follow(int n, double k, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double a = x[i], product = a * k, state = product + a;
  for (int step = 0; step < n % 5 + 2; step++) state = sin(state * a) + k * product;
  y[i] = state;
}

__device__ double sum_of_squares(const double* values, int count) {
  double sum = 0.0;
  for (int k = 0; k < count; k++) sum += values[k] * values[k];
  return sum;
}

__global__ void local_and_global_arguments(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double own[5];
  for (int k = 0; k < 5; k++) own[k] = sin(x[i] + k);
  y[i] = sum_of_squares(own, 1 + i % 5) * sum_of_squares(x, 1 + i % 3);
}
