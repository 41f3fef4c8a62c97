// The libraries' maxima and minima split a tie as fmax and fmin do, and keep their own values.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <thrust/extrema.h>
#include <thrust/functional.h>

#include <cub/cub.cuh>
#include <cuda/functional>

namespace cg = cooperative_groups;

// Softplus, written in seven ways.
// case { grid: 1, block: 1, args: { x: '[7] 0', y: '[7]' }, gradient: { x: 0.5 } }
__global__ void softplus(const double* x, double* y) {
  y[0] = cuda::std::max(x[0], 0.0);
  y[1] = x[1] - cuda::std::min(0.0, x[1]);
  y[2] = cuda::std::clamp(x[2], 0.0, 1e9);
  y[3] = thrust::max(0.0, x[3]);
  y[4] = thrust::maximum<double>()(x[4], 0.0);
  y[5] = x[5] - cuda::minimum<>()(x[5], 0.0);
  y[6] = cg::greater<double>()(x[6], 0.0);
  for (int j = 0; j < 7; j++) y[j] += log1p(exp(-fabs(x[j])));
}

// case { grid: 1, block: 1, args: { x: '[2] 0', y: '[2]' }, gradient: { x: 0.5 } }
__global__ void softplus_of_halves(const __half* x, float* y) {
  y[0] = cuda::std::max(x[0], __half(0.0f));
  y[1] = __hfma_relu(x[1], __half(1.0f), __half(0.0f));
  for (int j = 0; j < 2; j++) y[j] += log1pf(expf(-fabsf(x[j])));
}

// The larger and the smaller of two numbers add up to their sum.
// case { grid: 1, block: 2, args: { x: '[2] 0.5', y: '[1]' }, gradient: { x: 1 } }
__global__ void ends_of_a_block(const float* x, float* y) {
  typedef cub::BlockReduce<float, 2> Reduce;
  __shared__ Reduce::TempStorage first, second;
  const float top = Reduce(first).Reduce(x[threadIdx.x], cuda::maximum<>());
  const float bottom = -Reduce(second).Reduce(-x[threadIdx.x], cuda::maximum<>());
  if (threadIdx.x == 0) *y = top + bottom;
}

// Unlike fmax, these keep a first argument that is NaN or -0.
// case { grid: 1, block: 1, args: { x: '-1, 0.5', y: '[2]' }, gradient: { x: '2, -1' } }
__global__ void first_argument(const double* x, double* y) {
  y[0] = isnan(cuda::std::max(sqrt(x[0]), 1.0)) ? 2 * x[0] : 3 * x[0];
  y[1] = copysign(x[1], cuda::std::max(0 * x[0], 0.0));
}

// case { grid: 1, block: 1, args: { x: '[1]', y: '[1]' }, gradient: { x: 3 } }
__global__ void as_a_constant(const double* x, double* y) {
  constexpr double factor = cuda::std::clamp(7.0, 2.0, 3.0);
  static_assert(factor == 3, "");
  *y = factor * *x;
}
