// An adjoint may leave changed only what the primal assigns before it reads it. Which arrays it names as scratch is
// tested in scratch.test.ts; every check compares the others bit for bit.

// defaults { grid: 1, block: 8, args: { n: 8, '*': '[64] 0.5..1' } }

// sum[1] is an input, and an atomic addition to it cannot be undone.
// case { refused: "what 'sum' held before this atomic update" }
__global__ void one_sum_is_an_input(const double* x, double* sum, double* y) {
  int i = threadIdx.x;
  if (i == 0) sum[0] = 0;
  __syncthreads();
  atomicAdd(&sum[0], x[i]);
  atomicAdd(&sum[1], x[i] * x[i]);
  __syncthreads();
  y[i] = x[i] * sum[0] / sum[1];
}

__global__ void both_sums_are_cleared(const double* x, double* sum, double* y) {
  int i = threadIdx.x;
  if (i == 0) sum[0] = sum[1] = 0;
  __syncthreads();
  atomicAdd(&sum[0], x[i]);
  atomicAdd(&sum[1], x[i] * x[i]);
  __syncthreads();
  y[i] = x[i] * sum[0] / sum[1];
}

// case { block: 1 }
__global__ void relaxation(int n, double* u, double* y) {
  u[0] = 0;
  for (int j = 1; j < n - 1; j++) u[j] = 0.5 * (u[j - 1] + u[j + 1]);
  *y = u[n / 2] * u[n / 2];
}

__global__ void running_sum(int n, const double* x, double* s, double* y) {
  int i = threadIdx.x;
  s[i] = x[i];
  for (int j = 1; j < n; j++) s[j * 8 + i] = s[(j - 1) * 8 + i] + x[j * 8 + i];
  y[i] = s[n / 2 * 8 + i] * s[(n - 1) * 8 + i];
}

__global__ void filled_then_updated(int n, const double* x, double* s, double* y) {
  int i = threadIdx.x;
  for (int j = 0; j < n; j++) s[j * 8 + i] = x[j * 8 + i];
  for (int j = 0; j < n; j++) s[j * 8 + i] += x[i];
  y[i] = s[n / 2 * 8 + i] * s[(n - 1) * 8 + i];
}

__global__ void half_filled_then_updated(int n, const double* x, double* s, double* y) {
  int i = threadIdx.x;
  for (int j = 0; j < n / 2; j++) s[j * 8 + i] = x[j * 8 + i];
  for (int j = 0; j < n; j++) s[j * 8 + i] += x[i];
  y[i] = s[n / 2 * 8 + i] * s[(n - 1) * 8 + i];
}
