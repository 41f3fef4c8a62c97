// Kernels and wrappers that the host programs share. Each program has the parameters of PROGRAM.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

#define PROGRAM(name) double name(int n, double k, const double* x, double* state)
#define EACH(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)
#define MUST(call) \
  if (cudaError_t status = (call)) fprintf(stderr, "%s\n", cudaGetErrorString(status)), exit(1)

__global__ void blur(int n, const double* in, double* out) {
  EACH(i, n) out[i] = sin(0.5 * in[i] + 0.3 * in[(i + 1) % n] * in[(i + n - 1) % n]) + 0.2;
}
__global__ void bend(int n, double k, double* u) { EACH(i, n) u[i] = cos(k * u[i]) + 0.3 * u[i]; }
__global__ void mix(int n, const double* a, const double* b, double* out) { EACH(i, n) out[i] = tanh(a[i] * b[i]) + 0.5 * a[i]; }
__global__ void add_to(int n, double k, const double* in, double* out) { EACH(i, n) out[i] += k * in[i]; }
__global__ void ramp(int n, double k, double* out) { EACH(i, n) out[i] = k + 0.1 * i; }
__global__ void sum_squares(int n, const double* u, double* sum) { EACH(i, n) atomicAdd(sum, u[i] * u[i] * (1 + 0.1 * i)); }
// It keeps the values, and loses their derivatives.
__global__ void round_off(int n, const double* u, double* rounded) { EACH(i, n) rounded[i] = floor(ldexp(u[i], 60)) / ldexp(1.0, 60); }
// Relaxes the elements of one colour.
__global__ void sweep(int n, int colour, int colours, double omega, double k, const double* x, double* u) {
  EACH(i, n) if (i % colours == colour) u[i] += omega * (0.2 * (u[(i + 1) % n] + u[(i + n - 1) % n]) + sin(k * x[i]) - u[i]);
}

template <class T> T* device_array(int n) {
  T* array;
  MUST(cudaMalloc(&array, n * sizeof(T)));
  return array;
}

inline double energy(int n, const double* u) {
  double *sum = device_array<double>(1), result;
  cudaMemset(sum, 0, sizeof(double));
  sum_squares<<<1, 2>>>(n, u, sum);
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(sum);
  return result;
}

__global__ void multiply_out(int n, const double* a, const double* b, double* sum) { EACH(i, n) atomicAdd(sum, a[i] * b[i]); }
__global__ void turn(int n, double beta, const double* r, double* p) { EACH(i, n) p[i] = r[i] + beta * p[i]; }

inline double dot(int n, const double* a, const double* b, double* sum) {
  double result;
  cudaMemset(sum, 0, sizeof(double));
  multiply_out<<<1, 1>>>(n, a, b, sum);
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}
