// Small kernels, each bound in its own way by bindings.ts.
#include <ATen/ATen.h>
#include <ATen/cuda/Atomic.cuh>
#include <cuda_bf16.h>

__device__ double pick(const double* from, int i) { return from[i] * sin(from[i]); }

__global__ void product(int n, unsigned long long key, const double* a, const double* b, const double* mask, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = pick(a, i) * b[i] * mask[i] * double(key >> 62) + double(key % 4);
}

__global__ void lookup(int n, const int* token, const __nv_bfloat16* table, __nv_bfloat16* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = table[token[i]];
}

template <typename T>
__global__ void scatter(int n, const T* x, const T* gain, T* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) gpuAtomicAdd(y + i / 2, x[i] * gain[0]);
}

// It overwrites what it read, leaves the odd elements of `even` unwritten, and does not need `shift` for its gradient.
__global__ void advance(int n, double rate, const double* shift, double* u, double* even) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0) even[i] = u[i] * u[i];
  u[i] = sin(rate * u[i]) + shift[i];
}
