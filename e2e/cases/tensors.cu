#include <torch/extension.h>
#include "thread.cuh"

__device__ double soften(double v) { return log1p(exp(v)); }
__device__ float soften(float v) { return log1pf(expf(v)); }

template <typename T> using Matrix = torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits>;

// case { kernel: 'accessors<float>', wrt: ['x'], of: ['y'], args: { '*': '[3 * n]',
//   'x.sizes_': 'n, 3', 'x.strides_': '3, 1', 'y.sizes_': 'n, 3', 'y.strides_': '1, n' } }
template <typename T> __global__ void accessors(int n, const Matrix<T> x, Matrix<T> y) {
  THREAD(i);
  for (int k = 0; k < x.size(1); k++) y[i][k] = soften(x[i][k]) * x[0][k];
}

__global__ void torch_floats(int n, const at::BFloat16* a, const at::Half* b, at::Half* y) {
  THREAD(i);
  y[i] = float(a[i]) * (b[i] * b[i] + 2);
}
