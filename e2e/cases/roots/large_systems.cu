// Each solves u[j] = a + u[j + 1] / 2 round a ring, so u is 2 a. A warm start is right, or traps.
// defaults { args: { n: 1, a: '1', y: '[32]' }, wrt: ['a'], grid: 1, tolerance: 1e-8 }

// case { block: 1, gradient: { a: 2 }, args: { y: '[1]' } }
__global__ void nine_variables(int n, const double* a, double* y) {
  double u[9] = {2, 2, 2, 2, 2, 2, 2, 2, 2};
  for (int k = 0; k < 200; k++) {
    double change = 0;
#pragma unroll
    for (int j = 0; j < 9; j++) {
      double next = *a + 0.5 * u[(j + 1) % 9];
      change += fabs(next - u[j]), u[j] = next;
    }
    if (k >= 3 && change < 1e-13) break;
  }
  *y = u[0];
}

// case { block: 1, gradient: { a: 2 }, args: { y: '[1]' } }
__global__ void changing_weight(int n, const double* a, double* y) {
  double u = 2;
  for (int k = 0; k < 200; k++) {
    double step = *a - 0.5 * u;
    u += (k % 2 ? 0.9 : 1.1) * step + k * 1e-3 * step * step;
    if (k >= 3 && fabs(step) < 1e-13) break;
  }
  *y = u;
}

// defaults { args: { n: 5, a: '1', y: '[32]', start: 2 }, wrt: ['a'], grid: 1, tolerance: 1e-8 }

// case { name: 'cold', block: 1, args: { start: 0 } }
// case { name: 'warm', block: 1, fails: 'large_systems.cu:\\d+ began too near its tolerance' }
// case { name: 'passive', block: 1, wrt: ['y'] }
__global__ void in_an_array(int n, double start, const double* a, double* y) {
  double u[8];
  for (int j = 0; j < n; j++) u[j] = start;
  for (int k = 0; k < 100; k++) {
    double change = 0;
    for (int j = 0; j < n; j++) {
      double next = *a + 0.5 * u[(j + 1) % n];
      change = fmax(change, fabs(next - u[j])), u[j] = next;
    }
    if (change < 1e-13) break;
  }
  *y *= u[0];
}

// case { name: 'cold', args: { start: 0 } }
// case { name: 'warm', fails: 'began too near its tolerance' }
__global__ void in_a_block(int n, double start, const double* a, double* y) {
  __shared__ double u[32];
  const int j = threadIdx.x;
  u[j] = start;
  __syncthreads();
  for (int k = 0; k < 100; k++) {
    double next = *a + 0.5 * u[(j + 1) % 32];
    if (__syncthreads_and(fabs(next - u[j]) < 1e-13)) break;
    u[j] = next;
    __syncthreads();
  }
  y[j] = u[j];
}

// case { name: 'cold', args: { start: 0 } }
// case { name: 'warm', fails: 'began too near its tolerance' }
__global__ void in_a_warp(int n, double start, const double* a, double* y) {
  double u = start;
  for (int k = 0; k < 100; k++) {
    double next = *a + 0.5 * __shfl_sync(~0u, u, (threadIdx.x + 1) % 32);
    double change = fabs(next - u);
    for (int step = 16; step > 0; step /= 2) change += __shfl_xor_sync(~0u, change, step);
    u = next;
    if (change < 1e-12) break;
  }
  y[threadIdx.x] = u;
}

// One Newton step is enough.
// case { block: 1 }
__global__ void newton_in_an_array(int n, double start, const double* a, double* y) {
  double u[8];
  for (int j = 0; j < n; j++) u[j] = start;
  for (int k = 0; k < 20; k++) {
    double change = 0;
    for (int j = 0; j < n; j++) {
      double step = (u[j] * u[j] - 4 * *a) / (2 * u[j]);
      change += fabs(step), u[j] -= step;
    }
    if (change < 1e-13) break;
  }
  *y = u[0];
}

// case { block: 1 }
__global__ void enough_iterations(int n, double start, const double* a, double* y) {
  double u[8];
  for (int j = 0; j < n; j++) u[j] = start;
#pragma kerngrad no-root
  for (int k = 0; k < 100; k++) {
    double change = 0;
    for (int j = 0; j < n; j++) {
      double next = *a + 0.5 * u[(j + 1) % n];
      change += fabs(next - u[j]), u[j] = next;
    }
    if (k >= 50 && change < 1e-13) break;
  }
  *y = u[0];
}

// A cold start has converged by the time of its first test.
// case { name: 'cold', block: 1, args: { start: 0, least: 60, tolerance: 1e-12 } }
// case { name: 'warm', block: 1, args: { least: 3, tolerance: 1e-12 }, fails: 'began too near' }
// case { name: 'near', block: 1, args: { start: 2.00001, least: 0, tolerance: 1e-6 }, fails: 'began too near' }
__global__ void least_trips(int n, int least, double tolerance, double start, const double* a, double* y) {
  double u[2][8];
  for (int j = 0; j < n; j++) u[0][j] = u[1][j] = start;
  for (int k = 0; k < 100; k++) {
    double squares = 0;
    for (int j = 0; j < n; j++) {
      double step = *a + 0.5 * u[k % 2][(j + 1) % n] - u[k % 2][j];
      squares += step * step, u[1 - k % 2][j] = u[k % 2][j] + step;
    }
    if (k >= least && sqrt(squares / n) < tolerance) break;
  }
  *y = u[0][0];
}

// The division is by no slope, so one step is not enough.
// case { name: 'cold', block: 1, args: { start: 0, diagonal: '[n] 2' } }
// case { name: 'warm', block: 1, args: { diagonal: '[n] 2' }, fails: 'began too near' }
__global__ void flag_for_each_element(int n, double start, const double* diagonal, const double* a, double* y) {
  double u[8];
  for (int j = 0; j < n; j++) u[j] = start;
  for (bool moves = true; moves;) {
    moves = false;
    for (int j = 0; j < n; j++) {
      double step = (2 * *a + u[(j + 1) % n]) / diagonal[j] - u[j];
      u[j] += step;
      if (fabs(step) > 1e-13) moves = true;
    }
  }
  *y = u[0];
}

// case { name: 'cold', args: { start: 0, tolerance: 1e-12 } }
// case { name: 'warm', args: { tolerance: 1e-12 }, fails: 'began too near' }
__global__ void residual_in_memory(int n, double tolerance, double start, const double* a, double* y) {
  __shared__ double u[32], squares[32];
  const int j = threadIdx.x;
  u[j] = start, squares[j] = 1;
  __syncthreads();
  while (squares[0] > tolerance * tolerance) {
    double step = *a + 0.5 * u[(j + 1) % 32] - u[j];
    __syncthreads();
    u[j] += step, squares[j] = step * step;
    for (int half = 16; half > 0; half /= 2) {
      __syncthreads();
      if (j < half) squares[j] += squares[j + half];
    }
    __syncthreads();
  }
  y[j] = u[j];
}

// The last thread holds a boundary value, and never moves.
// case { name: 'cold', args: { start: 0 } }
// case { name: 'warm', fails: 'began too near' }
__global__ void flag_in_memory(int n, double start, const double* a, double* y) {
  __shared__ double u[32];
  __shared__ int moves;
  const int j = threadIdx.x;
  u[j] = j < 31 ? start : 2;
  do {
    __syncthreads();
    double next = j < 31 ? *a + 0.5 * u[j + 1] : 2;
    if (j == 0) moves = 0;
    __syncthreads();
    if (fabs(next - u[j]) > 1e-13) atomicOr(&moves, 1);
    u[j] = next;
    __syncthreads();
  } while (moves);
  y[j] = u[j];
}

// case { name: 'cold', args: { start: 0 } }
// case { name: 'warm', fails: 'began too near' }
__global__ void vote_of_a_warp(int n, double start, const double* a, double* y) {
  double u = threadIdx.x < 31 ? start : 2;
  for (int k = 0; k < 100; k++) {
    double right = __shfl_down_sync(~0u, u, 1), step = threadIdx.x < 31 ? *a + 0.5 * right - u : 0;
    u += step;
    if (__all_sync(~0u, fabs(step) < 1e-13) && k >= 2) break;
  }
  y[threadIdx.x] = u;
}

// It divides by an inner product, and so takes no Newton steps.
// case { block: 1, args: { start: 1 }, fails: 'began too near' }
__global__ void steepest_descent(int n, double start, const double* a, double* y) {
  double u[8], r[8];
  for (int j = 0; j < n; j++) u[j] = start + 1e-13 * j;
  for (int k = 0; k < 100; k++) {
    double rr = 0, rar = 0;
    for (int j = 0; j < n; j++) r[j] = (j + 1) * (*a - u[j]), rr += r[j] * r[j], rar += (j + 1) * r[j] * r[j];
    for (int j = 0; j < n; j++) u[j] += rr / rar * r[j];
    if (rr < 1e-20) break;
  }
  *y = u[0];
}

// These solve nothing, and may stop at once.

// case { args: { a: '[32] 1' } }
__global__ void dark_at_once(int n, double start, const double* a, double* y) {
  double light = 1, sum = 0;
  for (int k = 0; k < n; k++) {
    double alpha = __shfl_sync(~0u, a[threadIdx.x], k);
    sum += light * alpha, light *= 1 - alpha;
    if (light < 1e-4) break;
  }
  y[threadIdx.x] = sum;
}

// case { args: { n: 1, start: 0 } }
__global__ void guarded_norm(int n, double start, const double* a, double* y) {
  double u = *a;
  for (int k = 0; k < n; k++) {
    double norm = fabs(start * __shfl_xor_sync(~0u, u, 1));
    if (norm > 1e-6) u /= norm;
  }
  y[threadIdx.x] = u;
}

// case { args: { a: '[32] 1' } }
__global__ void dark_in_a_batch(int n, double start, const double* a, double* y) {
  __shared__ double batch[32];
  double light = 1, sum = 0;
  bool done = false;
  for (int base = 0; base < n && !__syncthreads_and(done); base++) {
    batch[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    for (int k = 0; k < n && !done; k++) sum += light * batch[k], light *= 1 - batch[k], done = light < 1e-4;
  }
  y[threadIdx.x] = sum;
}
