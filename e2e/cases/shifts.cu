// A maximum that cancels out of the results gets no derivative. One that does not must keep its own.
#include <math.h>

template <class Combine>
__device__ double over_warp(double v, Combine combine) {
  for (int bit = 16; bit > 0; bit /= 2) v = combine(v, __shfl_xor_sync(0xffffffff, v, bit));
  return v;
}

template <class Combine>
__device__ double over_block(double v, double identity, Combine combine) {
  __shared__ double partial[32];
  const int rank = threadIdx.y * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  v = over_warp(v, combine);
  if (rank % 32 == 0) partial[rank / 32] = v;
  __syncthreads();
  v = over_warp(lane < blockDim.x * blockDim.y / 32 ? partial[lane] : identity, combine);
  __syncthreads();
  return v;
}

struct Max {
  __device__ double operator()(double a, double b) const { return fmax(a, b); }
};
struct Add {
  __device__ double operator()(double a, double b) const { return a + b; }
};

// defaults { grid: 1, block: 96, args: { n: 96 } }

// case { each: { with: [{}, { order: 2 }] } }
__global__ void softmax(int n, const double* x, double* y) {
  const double e = exp(x[threadIdx.x] - over_block(x[threadIdx.x], -INFINITY, Max()));
  y[threadIdx.x] = e / over_block(e, 0, Add());
}

// Not even a rounding error reaches z.
// case { wrt: ['z'], of: ['y'], modes: ['reverse'], gradient: { z: 0 }, seeds: { y: '1e20 * (i % 7 - 2.3)' }, vacuous: true }
// case { name: 'both' }
__global__ void shifted_by_others(int n, const double* x, const double* z, double* y) {
  const double top = over_block(z[threadIdx.x], -INFINITY, Max()), e = exp(x[threadIdx.x] - top);
  const double sum = over_block(e, 0, Add());
  y[threadIdx.x] = e / sum * (top + log(sum));
}

__global__ void log_sum_exp_of_warps(int n, const double* x, double* y) {
  if (threadIdx.x / 32 * 32 >= n) return;
  const double top = over_warp(x[threadIdx.x], Max());
  y[threadIdx.x] = top + log(over_warp(exp(x[threadIdx.x] - top), Add()));
}

__global__ void each_warp_its_own_maximum(int n, const double* x, double* y) {
  const double e = exp(x[threadIdx.x] - over_warp(x[threadIdx.x], Max()));
  y[threadIdx.x] = e / over_block(e, 0, Add());
}

// With rows of 48 threads, the warps read different partial maxima.
// case { block: [48, 2] }
__global__ void rows_that_split_warps(int n, const double* x, double* y) {
  __shared__ double all[96], terms[96];
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  all[rank] = x[rank];
  __syncthreads();
  terms[rank] = exp(x[rank] - over_warp(all[threadIdx.x % 32] + threadIdx.x % 32, Max()));
  __syncthreads();
  y[rank] = log(terms[rank] / terms[95 - rank]);
}

__global__ void with_an_epsilon(int n, const double* x, double* y) {
  const double e = exp(x[threadIdx.x] - over_block(x[threadIdx.x], -INFINITY, Max()));
  y[threadIdx.x] = e / (over_block(e, 0, Add()) + 0.5);
}

__global__ void maximum_is_stored(int n, const double* x, double* y, double* tops) {
  const double top = over_warp(x[threadIdx.x], Max()), e = exp(x[threadIdx.x] - top);
  y[threadIdx.x] = e / over_warp(e, Add());
  tops[threadIdx.x] = top;
}

__global__ void sum_outlives_its_maximum(int n, const double* x, double* y) {
  double earlier = 0;
#pragma unroll 1
  for (int start = 0; start < n; start += 32) {
    const double v = x[start + threadIdx.x % 32], e = exp(v - over_warp(v, Max()));
    earlier += e;
    if (threadIdx.x < 32) y[start + threadIdx.x] = e / earlier;
  }
}
