// The build differentiates this once, so that the command's code cache holds the code that most runs need.
#include <cmath>
#define TILE 32

struct Point {
  float x, y;
  __device__ float length() const { return sqrtf(x * x + y * y); }
};

template <typename T>
__device__ T softened(T value, T floor) {
  return value > floor ? std::log(value) : value / floor;
}

__device__ inline void relax(float& state, float rate, int steps) {
  for (int k = 0; k < steps; k++) {
    state += rate * sinf(state);
    if (fabsf(state) > 10.0f) break;
  }
}

__global__ void pull(int n, float rate, const Point* __restrict__ points, const int* partner, float* energy) {
  __shared__ float tile[TILE];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? points[partner[i]].length() : 0.0f;
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int j = 0; j < TILE; ++j) sum += softened(tile[j], 1e-3f) * tile[threadIdx.x];
  relax(sum, rate, n);
  for (int lanes = TILE / 2; lanes > 0; lanes >>= 1) sum += __shfl_down_sync(~0u, sum, lanes);
  if (threadIdx.x == 0) atomicAdd(energy, sum);
}

__global__ void smooth(int n, const double* u, const double* weights, double* next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1 || i >= n - 1) return;
  double near[2] = {u[i - 1], u[i + 1]};
  next[(size_t)i] = fmax(u[i], 0.0) + weights[0] * exp(near[0] - near[1]);
}
