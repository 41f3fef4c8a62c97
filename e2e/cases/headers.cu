// Parts of CUDA's headers whose meaning is easily mistaken. The gradients are worked out by hand from those headers.
#include <cuda/functional>
#include <cuda/std/cmath>
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <thrust/complex.h>

// defaults { block: 2, grid: 1, args: { x: '[2] -0.5, -1.5', y: '[2]' } }

// case { gradient: { x: '1, 1' } }
__global__ void limits_of_const_float(const float* x, float* y) {
  const float v = x[threadIdx.x];
  y[threadIdx.x] = fmaxf(-std::numeric_limits<decltype(v)>::infinity(), v);
}

// case { gradient: { x: '1, 1' } }
__global__ void limits_of_half(const float* x, float* y) {
  y[threadIdx.x] = fmaxf(-__half2float(cuda::std::numeric_limits<__half>::infinity()), x[threadIdx.x]);
}

// `__hne` is false for a NaN, and `!=` true.
// case { gradient: { x: '15, 15' } }
__global__ void compared_with_nan(const float* x, float* y) {
  float v = x[threadIdx.x];
  __half h = __float2half(sqrtf(v)), zero = __float2half(0.0f);
  y[threadIdx.x] = (__hne(h, zero) ? 2 * v : 3 * v) * (h != zero && __hneu(h, zero) ? 5 : 7);
}

// The arguments are converted to int, which has no derivative.
// case { args: { x: '[2] 2.5, 4.5' }, gradient: { x: '3, 4' } }
__global__ void maximum_of_ints(const float* x, float* y) {
  float v = x[threadIdx.x];
  y[threadIdx.x] = v * cuda::maximum<int>()(v, 3.5f);
}

// case { args: { scale: '[2] 300, -300' }, wrt: ['x'], gradient: { x: '127, -128' } }
__global__ void half_saturates(const __half* scale, const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * (signed char)scale[threadIdx.x];
}

// case { gradient: { x: '2147483647, 2147483647' } }
__global__ void float_saturates(const double* x, double* y) {
  y[threadIdx.x] = x[threadIdx.x] * __float2int_rn(1e20f * (threadIdx.x + 1));
}

// case { gradient: { x: '28, 28' } }
__global__ void result_types(const float* x, float* y) {
  float v = x[threadIdx.x];
  y[threadIdx.x] = v * (sizeof(cuda::std::sqrt(__half())) + sizeof(cuda::std::fmax(__nv_bfloat16(), __nv_bfloat16())) +
                        sizeof(norm3d(v, v, v)) + sizeof(rhypot(v, v)) + sizeof(std::hypot(1, 2, 3)));
}

// 1 - z has the imaginary part -0, so its root is -i sqrt(z - 1).
// case { args: { x: '[2] 2, 5' }, gradient: { x: '-0.5, -0.25' } }
__global__ void below_the_branch_cut(const double* x, double* y) {
  y[threadIdx.x] = sqrt(1.0 - thrust::complex<double>(x[threadIdx.x])).imag();
}
