#include "thread.cuh"

// case { each: { threads: [1, 33, 256] } }
__global__ void sum_of_terms(int n, const double* x, double* y) {
  THREAD(i);
  double sum = 0;
  for (int j = 0; j < n; j++) sum += sin(x[i] * x[j]);
  y[i] = sum * sum;
}

__global__ void triangular(int n, const double* x, double* y) {
  THREAD(i);
  double sum = 0;
  for (int j = i; j >= 0; j -= 2) sum += x[j] * x[i - j];
  y[i] = sum;
}

// case { grid: 2, args: { n: 150 }, each: { threads: [1, 33, 1024] } }
__global__ void grid_stride(int n, const double* x, const double* w, double* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = w[0] * exp(x[i]) + w[i % 3];
}

// case { grid: 1, args: { n: 150 } }
__global__ void grid_stride_carried(int n, const double* x, double* y) {
  double state = 1;
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = state = sin(state + x[i]);
}

__global__ void unrolled(int n, const double* x, double* y) {
  THREAD(i);
  double v = 0.5;
#pragma unroll
  for (int k = 0; k < 5; k++) v = v * x[i] + k;
#pragma unroll 2
  for (int k = 0; k < i % 7; k++) v = cos(v);
  y[i] = v;
}

__global__ void do_while(int n, const double* x, double* y) {
  THREAD(i);
  double term = 1, sum = 0;
  int k = 0;
  do {
    sum += term;
    term *= x[i] / ++k;
  } while (fabs(term) > 1e-18);
  y[i] = sum;
}

__global__ void return_from_loop(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  for (int j = 0; j < 4; j++) {
    for (int k = 0; k < 3; k++) {
      v = v * 1.2 + 0.1 * x[(i + j + k) % n];
      if (v > 1.5) {
        y[i] = v * v;
        return;
      }
    }
  }
  y[i] = sin(v);
}

__global__ void endless_with_break(int n, const double* x, double* y) {
  THREAD(i);
  double v = 2 + x[i];
  for (;;) {
    v *= 1.3 + 0.1 * x[i];
    if (v > 9) break;
    v += x[i] * x[i];
  }
  y[i] = v;
}

// case { args: { first: '[n + 1] floor(i * i / 20)', column: '[n * n / 20] 0..n-1', values: '[n * n / 20]' } }
__global__ void sparse_rows(int n, const int* first, const int* column, const double* values, const double* x, double* y) {
  THREAD(i);
  double sum = 0;
  for (int k = first[i]; k < first[i + 1]; k++) sum += values[k] * x[column[k]];
  y[i] = sum;
}

__global__ void walking_pointer(int n, const double* x, double* y) {
  THREAD(i);
  double v = 1;
  for (const double* p = x; p != x + i; ++p) v = 0.5 * v + sin(v * *p);
  y[i] = v;
}

__global__ void hashed_index(int n, const double* x, double* y) {
  THREAD(i);
  unsigned state = i + 1;
  double v = 1;
  for (int k = 0; k < 9; k++) {
    state = state * 1664525u + 1013904223u;
    v *= 1 + 0.5 * x[(state >> 8) % n];
  }
  y[i] = v;
}

// case { args: { y: '[4 * n]' } }
__global__ void output_each_trip(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  for (int k = 0; k < 4; k++) y[k * n + i] = v = sin(v) + x[i] * v;
}

// case { args: { n: 1, x: '2, 0, 3, 5' }, gradient: { x: '0, 30, 0, 0' } }
__global__ void product_with_zero(int n, const double* x, double* y) {
  THREAD(i);
  double product = 1;
  for (int k = 0; k < 4 * n; k++) product *= x[k];
  y[i] = product;
}
