// Kernels that only HIP can build.
#include <hip/hip_runtime.h>

// defaults { args: { threads: 128, n: 256 } }

template <typename T>
__device__ T wavefront_sum(T v) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_xor(v, offset);
  return v;
}

// Each output is the sum of the squares of 64 inputs, so each input's gradient is 2 * 64 times itself.
// case { args: { n: 128, x: '[n] i' }, gradient: { x: '[n] 128 * i' } }
__global__ void squares(int n, const double* x, double* y) {
  const int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  y[i] = wavefront_sum(x[i] * x[i]);
}

// The two branches shuffle among their own lanes, where CUDA's would meet.
// case { args: { n: 64, threads: 64, x: '[n] 1' }, gradient: { x: '[n] 24 * (i == 50) + 80 * (i == 3)' } }
__global__ void apart(int n, const double* x, double* y) {
  const double v = x[threadIdx.x];
  if (__lane_id() >= 40) y[threadIdx.x] = __shfl(v, 50);
  else y[threadIdx.x] = __shfl(2 * v, 3);
}

// Lanes leave one by one, and each iteration reads the highest that is left.
// case { args: { n: 100 } }
__global__ void leaving(int n, const double* x, double* y) {
  const int i = threadIdx.x;
  if (i >= n) return;
  double v = x[i];
  for (int trip = 0;; trip++) {
    if (trip > i % 7) break;
    if (trip % 3 == i % 3) continue;
    v = sin(v + __shfl(v, 63 - __clzll(__ballot(1))));
  }
  y[i] = v * __popcll(__ballot(i % 5 == 0));
}

// case { wrt: ['x', 'w'] }
__global__ void vectors(int n, const double* x, const double* w, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double3 p = make_double3(x[i], w[0], 1) * 2.0 - make_double3(w[1], x[i], x[i]) / make_double3(2, 3, 4);
  p *= p;
  unsafeAtomicAdd(&y[i / 2], (-p).x * p.y + p.z);
}

// case { modes: ['pullback'], path: 'raised', grid: 3, args: { n: 300, x: '[3 * n]', y: '[3 * n]' } }
__global__ void normalize(int n, const float* x, const float* w, float* y) {
  __shared__ float parts[1024 / warpSize];
  const float* row = x + blockIdx.x * n;
  float sum = 0;
  for (int j = threadIdx.x; j < n; j += blockDim.x) sum += row[j] * row[j];
  sum = wavefront_sum(sum);
  if (threadIdx.x % warpSize == 0) parts[threadIdx.x / warpSize] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < blockDim.x / warpSize; k++) sum += parts[k];
  for (int j = threadIdx.x; j < n; j += blockDim.x) y[blockIdx.x * n + j] = row[j] * rsqrtf(sum / n) * w[j];
}

// HIP counts bits in an unsigned number, which wraps below zero.
// case { grid: 1, block: 4, args: { x: '[4] 1+i', y: '[4]' }, gradient: { x: '3, 1, 1, 1' } }
__global__ void unsigned_counts(const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * (__popc(threadIdx.x) - 1 > 1 ? 3 : 1);
}

// A lane that would read beyond the wavefront reads itself, where CUDA would take the distance modulo its lanes.
// case { grid: 1, block: 64, args: { n: 65, x: '[64] i', y: '[64]' }, gradient: { x: '[64] 3 * i * i' } }
__global__ void beyond(int n, const double* x, double* y) {
  const double v = x[threadIdx.x];
  y[threadIdx.x] = __shfl_down(v, n) * __shfl_up(v, 70) * __shfl_xor(v, 96);
}
