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
    if (change < 1e-13) break;
  }
  *y = u[0];
}

// defaults { args: { n: 5, a: '1', y: '[32]', start: 2 }, wrt: ['a'], grid: 1, tolerance: 1e-8 }

// case { name: 'cold', block: 1, args: { start: 0 } }
// case { name: 'warm', block: 1, fails: 'large_systems.cu:\\d+ began within its tolerance' }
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
// case { name: 'warm', fails: 'began within its tolerance' }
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
// case { name: 'warm', fails: 'began within its tolerance' }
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
__global__ void least_trips(int n, double start, const double* a, double* y) {
  double u[8];
  for (int j = 0; j < n; j++) u[j] = start;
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
