#include "thread.cuh"

__global__ void local_array(int n, const double* x, double* y) {
  THREAD(i);
  double v[4];
  for (int k = 0; k < 4; k++) v[k] = x[(i + k) % n];
  for (int k = 1; k < 4; k++) v[k] *= sin(v[k - 1]) + 1;
  v[i % 4] = exp(v[(i + 1) % 4]);
  y[i] = v[0] * v[1] + v[2] * v[3];
}

__global__ void local_matrix(int n, const double* x, double* y) {
  THREAD(i);
  double m[3][3];
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++) m[r][c] = x[(i + 3 * r + c) % n] + (r == c ? 4 : 0);
  for (int p = 0; p < 2; p++)
    for (int r = p + 1; r < 3; r++) {
      m[r][p] /= m[p][p];
      for (int c = p + 1; c < 3; c++) m[r][c] -= m[r][p] * m[p][c];
    }
  y[i] = m[0][0] * m[1][1] * m[2][2];
}

__global__ void insertion_sort(int n, const double* x, double* y) {
  THREAD(i);
  double v[5];
  for (int k = 0; k < 5; k++) {
    double next = x[(i + k) % n];
    int at = k;
    for (; at > 0 && v[at - 1] > next; at--) v[at] = v[at - 1];
    v[at] = next;
  }
  y[i] = v[2] * exp(v[4] - v[0]);
}

__global__ void local_pointers(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double u = a[i], v = b[i];
  double* chosen = u > v ? &u : &v;
  *chosen *= sin(u + v);
  const double* source = i % 2 ? a : b;
  source += n - 1;
  double* out = y + i;
  *out = u * v * source[-i];
}

__global__ void local_reference(int n, const double* x, double* y) {
  THREAD(i);
  double v[2] = {x[i], 2 * x[i]};
  double& one = v[i % 2];
  one = one * one + v[0];
  double& out = y[i];
  out = v[0] * v[1];
}

// case { args: { bin: '[n] 0..4', y: '[5]', n: 100 }, each: { threads: [1, 33, 256] } }
__global__ void atomic_scatter(int n, const int* bin, const double* x, double* y) {
  THREAD(i);
  atomicAdd(&y[bin[i]], x[i] * x[bin[i]]);
  atomicAdd(y, -sin(x[i]));
}

// case { args: { index: '[n] 0..5', n: 100 } }
__global__ void gather(int n, const int* index, const float* x, float* y) {
  THREAD(i);
  y[i] = x[index[i]] * x[index[n - 1 - i]];
}

// case { wrt: ['k', 'shift', 'x'], args: { n: 1100 }, each: { threads: [1, 33, 1024] } }
// case { name: 'one scalar', wrt: ['k'] }
__global__ void by_value(int n, double k, double shift, const double* x, double* y) {
  THREAD(i);
  if (x[i] > 0) k *= shift;
  y[i] = sin(k * x[i] + shift);
}

// case { wrt: ['k', 'x'], grid: [2, 3], block: [5, 7], args: { w: 9, h: 20, n: 'w * h' } }
__global__ void two_dimensions(int w, int h, double k, const double* x, double* y) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < w && row < h) y[row * w + col] = k * x[col] * x[row * w] + sin(x[row * w + col]);
}

// case { grid: [1, 2, 2], block: [3, 2, 5], args: { n: 120 } }
__global__ void three_dimensions(const double* x, double* y) {
  int i = threadIdx.x + 3 * (threadIdx.y + 2 * (threadIdx.z + 5 * (blockIdx.y + 2 * blockIdx.z)));
  y[i] = x[i] * x[threadIdx.z] * x[blockIdx.z];
}

__global__ void added_to(int n, const double* x, double* y) {
  THREAD(i);
  y[i] += x[i] * x[i];
}

__global__ void in_place(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = sin(y[i]) * x[i];
  y[i] *= y[i];
}

// case { wrt: ['x'], of: ['y', 'scratch'] }
// case { name: 'passive', wrt: ['x'], of: ['y'] }
__global__ void scratch_read_back(int n, const double* x, double* scratch, double* y) {
  THREAD(i);
  scratch[i] = exp(x[i]);
  y[i] = scratch[i] * x[i];
}

// case { wrt: ['x'], of: ['y'], args: { count: '[1]' } }
__global__ void passive_outputs(int n, const double* x, const double* weight, double* y, double* log, int* count) {
  THREAD(i);
  y[i] = weight[i] * x[i] * x[i];
  log[i] = x[i];
  atomicAdd(count, 1);
}

// case { args: { y: '[2]' }, each: { threads: [1, 33] } }
__global__ void same_value_stored(int n, const double* x, double* y) {
  THREAD(i);
  y[i % 2] = x[0] * sin(x[1 + i % 2]);
}

// case { args: { bias: null } }
// case { name: 'present' }
__global__ void optional_array(int n, const double* x, const double* bias, double* y) {
  THREAD(i);
  y[i] = bias ? x[i] * bias[i] : x[i] * x[i];
}

__global__ void restricted(int n, const float* __restrict__ x, float* __restrict__ y) {
  THREAD(i);
  y[i] = __ldg(&x[i]) * __ldg(x + (i + 1) % n);
}
