// A term that is skipped because a factor is exactly zero keeps its derivative.
// defaults { args: { n: 3, a: '0, 0.3, 0', b: '2, 3, 0' }, tolerance: 1e-9 }
#include "thread.cuh"

// case { gradient: { a: '6, 9, 0' }, with: { order: 2 } }
__global__ void dot(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double sum = 0;
  for (int j = 0; j < n; j++)
    if (a[j] != 0) sum += a[j] * b[j];
  y[i] = sum;
}

__global__ void either_factor(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double sum = 0;
  for (int j = 0; j < n; j++) {
    if (a[j] == 0 || b[i] == 0) continue;
    sum += a[j] * b[i];
  }
  y[i] = sum;
}

__global__ void both_factors(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = a[i] != 0 || b[i] != 0 ? 2 * a[i] + 3 * sin(b[i]) : 0;
}

__global__ void early_return(int n, const double* a, const double* b, double* y) {
  const int i = threadIdx.x;
  if (i >= n || !a[i]) return;
  for (int j = 0; j < n; j++) atomicAdd(y + j, a[i] * b[j]);
}

__device__ double weighted(double w, double v) { return w * exp(v); }
__device__ double unless_zero(double w, double v) {
  if (w == 0) return 0;
  return weighted(w, v);
}

__global__ void in_callees(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = unless_zero(a[i], b[i]);
}

// case { tolerance: 1e-5 }
__global__ void stored(int n, const float* a, const float* b, float* y, float* z) {
  THREAD(i);
  y[i] = 0;
  if (fabsf(a[i]) > 0) y[i] = a[i] / (1 + b[i]);
  if (a[i] == 0.0) z[i] = b[i];
  else z[i] = b[i] + a[i] * z[i];
}

__global__ void counted(int n, const double* a, const double* b, double* y, int* count) {
  THREAD(i);
  double sum = 0;
  int nonzeros = 0;
  for (int j = 0; j < n; j++)
    if (a[j] != 0) sum = fma(a[j], b[j], sum), nonzeros++;
  y[i] = sum, count[i] = nonzeros;
}

// case { gradient: { a: '2, 3, 0' } }
__global__ void negligible(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  if (fabs(a[i]) < 1e-12) return;
  y[i] += a[i] * b[i];
}

// A threshold that is part of the function, and a kink, are as they ran.
// case { gradient: { a: '0, 6, 0' } }
__global__ void dead_zones(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = (fabs(a[i]) > 0.1 ? a[i] * b[i] : 0) + (a[i] > 0 ? a[i] * b[i] : 0);
}

__global__ void identities(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double v = b[i] + 1, scale = a[i] + 1;
  if (a[i] != 0) v = v * cos(a[i]) + sin(a[i]);
  if (scale != 1) v /= scale;
  if (a[i] != b[i]) v += 3 * (a[i] - b[i]);
  y[i] = v;
}

// case { args: { first: '0, 2, 2, 3', column: '1, 0, 1' } }
__global__ void sparse_rows(int n, const int* first, const int* column, const double* a, const double* b, double* y) {
  THREAD(i);
  double sum = 0;
  for (int k = first[i]; k < first[i + 1]; k++)
    if (a[k] != 0) sum += a[k] * b[column[k]];
  y[i] = sum;
}

// case { wrt: ['alpha', 'b'], args: { alpha: 0 } }
__global__ void whole_block(int n, double alpha, const double* b, double* y) {
  __shared__ double tile[32];
  const int i = threadIdx.x;
  if (alpha == 0) {
    if (i < n) y[i] = 0.5 * y[i];
    return;
  }
  tile[i] = i < n ? b[i] : 0;
  __syncthreads();
  double sum = 0;
  for (int j = 0; j < n; j++) sum += tile[j];
  if (i < n) y[i] = alpha * sum + 0.5 * y[i];
}

// case { gradient: { a: '12, 18, 0' } }
__global__ void spellings(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  const double w = a[i], v = b[i];
  const int is_nonzero = w != 0;
  double sum = (w != 0) * w * v + (w != 0) * v * w;
  if (w > 0 || w < 0) sum += w * v;
  if (!(w > -1e-12 && w < 1e-12)) sum += w * v;
  if (w * w > 0) sum += w * v;
  if (is_nonzero) sum += w * v;
  y[i] = sum;
}

// case { args: { a: '0, 0, 0' }, gradient: { a: '4, 6, 0' } }
__global__ void by_votes(int n, const double* a, const double* b, double* y) {
  const int i = threadIdx.x;
  const double w = i < n ? a[i] : 0;
  if (__any_sync(~0u, w != 0))
    if (i < n) y[i] += w * b[i];
  if (!__syncthreads_or(w != 0)) return;
  if (i < n) y[i] += w * b[i];
}

// case { gradient: { a: 5 }, with: { order: 2 } }
// case { name: 'passive', wrt: ['b'] }
__global__ void whole_warp(int n, const double* a, const double* b, double* y) {
  const int lane = threadIdx.x % 32;
  for (int row = threadIdx.x / 32; row < n; row++) {
    if (a[row] == 0) continue;
    double sum = lane < n ? a[row] * b[lane] : 0;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (lane == 0) y[row] += sum;
  }
}

// The input is read again, and might be the array that was written.
__global__ void read_after(int n, const double* a, const double* b, double* y, double* z) {
  THREAD(i);
  const double w = a[i];
  if (w != 0) y[i] += w * b[i];
  if (w != 0) y[i] += sin(w);
  z[i] = b[i];
}

// A guard against log(0) or 0 / 0 still guards.
// case { gradient: { a: 'i == 1 ? log(0.3) + 1 + cos(0.3) / 0.3 - sin(0.3) / 0.09 : 0' } }
__global__ void singular(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double sum = a[i] != 0 ? sin(a[i]) / a[i] : 1;
  if (a[i] != 0) sum += a[i] * log(a[i]) + a[i] / (a[i] * a[i]) * a[i];
  y[i] = sum;
}

// case { args: { b: 'inf, 3, nan' }, gradient: { a: '0, 3, 0', b: '0, 0.3, 0' } }
__global__ void not_finite(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  if (a[i] != 0) y[i] += a[i] * b[i];
}

// The zero keeps these reads within their arrays.

// case { args: { a: '0.5, 0, 0.3', b: '2, 3, 4' } }
__global__ void masked(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double sum = 0;
  for (int j = 0; j < 100000; j += 1 + 100 * (j > n)) {
    double w = j < n ? a[j] : 0;
    if (w != 0) sum += w * b[j];
  }
  y[i] = sum;
}

// case { args: { column: '-100000000, 1, -1' }, gradient: { a: '0, 3, 0' } }
// case { name: 'in range', args: { column: '0, 2, 1' }, gradient: { a: '2, 0, 3' } }
// case { name: 'past the end', args: { column: '0, 1, 3' }, fails: 'skipped_terms.cu:\\d+ skips has a derivative' }
// case { name: 'passive', args: { column: '100000000, 1, 3' }, wrt: ['b'] }
__global__ void padded(int n, const int* column, const double* a, const double* b, double* y) {
  THREAD(i);
  if (a[i] != 0) y[i] += a[i] * b[column[i]];
}

// case { fails: 'may not exist' }
__global__ void neighbour(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  if (a[i] != 0) y[i] += a[i] * b[i + 1];
}

__global__ void tested_neighbour(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  if (a[i] != 0 && i + 1 < n) y[i] += a[i] * b[i + 1];
}

// case { args: { cell: '3, 1, 0' }, gradient: { a: '2, 3, 0' } }
__global__ void counted_from_one(int n, const int* cell, const double* a, const double* b, double* y) {
  THREAD(i);
  if (a[i] == 0) return;
  atomicAdd(y + (cell[i] - 1), a[i] * b[i]);
}

// A weight that is zero at a knot may stand for the end of the table.
// case { args: { a: '0, 0.5, 2', b: '2, 3, 4' }, gradient: { a: 'i < 2 ? 1 : -4' } }
__global__ void interpolated(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  const int k = (int)a[i];
  const double weight = a[i] - k;
  double sum = (1 - weight) * b[k];
  if (weight != 0) sum += weight * b[k + 1];
  y[i] = sum;
}
