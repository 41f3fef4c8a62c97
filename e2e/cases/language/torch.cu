#include <ATen/cuda/detail/TensorInfo.cuh>
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/NumericLimits.cuh>
#include <c10/util/complex.h>
#include <torch/extension.h>

#include "../thread.cuh"

template <class T, size_t N>
using Tensor = torch::PackedTensorAccessor32<T, N, torch::RestrictPtrTraits>;

// case { kernel: 'accessors<double>', wrt: ['x'], of: ['y'], grid: 1, block: 8, args: {
//   'x.data_': '[30] -1..1', 'x.sizes_': '5, 2, 3', 'x.strides_': '1, 15, 5',
//   'y.data_': '[5] -1..1', 'y.sizes_': '5', 'y.strides_': '1' } }
template <class T>
__global__ void accessors(const Tensor<T, 3> x, Tensor<T, 1> y) {
  if (threadIdx.x >= x.size(0)) return;
  auto rows = x[threadIdx.x];
  T sum = 0;
  for (int k = 0; k < rows.size(1); k++) sum += rows[0][k] * tanh(rows[1][k]);
  y[threadIdx.x] = sum;
}

// case { kernel: 'scatter<double>' }
template <class T>
__global__ void scatter(int n, const T* x, T* y) {
  THREAD(i);
  at::acc_type<T, true> term = x[i] * x[i];
  gpuAtomicAdd(y + i / 2, term);
  at::native::fastAtomicAdd(y, at::ceil_div(i, 3), n, sin(term), true);
}

// case { kernel: 'half_math<c10::Half>', tolerance: 0.02, dotTolerance: 0.02, args: { n: 64 } }
template <class T>
__global__ void half_math(int n, const T* x, T* y) {
  THREAD(i);
  T top = std::numeric_limits<T>::lowest();
  if (x[i] > at::numeric_limits<T>::lower_bound()) top = exp(x[i]);
  gpuAtomicAdd(y + i / 2, T(fabs(top) * WARP_SHFL_XOR(float(x[i]), 1)));
}

__global__ void complex_parts(int n, const c10::complex<double>* x, double* y) {
  THREAD(i);
  c10::complex<double> z = x[i] * x[0] + 2.0;
  z /= x[1];
  y[i] = z.real_ * z.imag();
}

// The input is read as its transpose.
// case { wrt: ['x'], of: ['y'], grid: 1, block: 6, args: { 'x.data': '[6] i', 'x.dims': 2, 'x.sizes': '2,3', 'x.strides': '1,2', y: '[6]' },
//   seeds: { y: 'i+1' }, gradient: { 'x.data': '1,4,2,5,3,6' } }
__global__ void tensor_info(const at::cuda::detail::TensorInfo<const float, int> x, float* y) {
  y[threadIdx.x] = x.data[at::cuda::detail::IndexToOffset<const float, int, -1>::get(threadIdx.x, x)];
}

// case { grid: 1, block: 2, args: { x: '1.5, -2', y: '[2]' }, gradient: { x: '-3, 4' } }
__global__ void bits_of_a_half(const at::Half* x, float* y) {
  at::Half flipped;
  flipped.x = x[threadIdx.x].x ^ 0x8000;
  y[threadIdx.x] = float(flipped) * float(x[threadIdx.x]);
}
