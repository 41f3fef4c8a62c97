// Each kernel serves many tests, since building one is what takes the time.
#include <ATen/ATen.h>

// Its backward reads y, and `bias` may be null.
template <typename T>
__global__ void gate(int n, T k, const T* x, const T* bias, T* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = T(1) / (T(1) + exp(-k * x[i] - (bias ? bias[i / 2] : T(0))));
}

// It overwrites what it read, leaves the odd elements of `even` unwritten, and has an output with no derivative.
__global__ void advance(int n, int step, const float* speed, float* u, float* even, int* sign) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0) even[i] = u[i] * u[i];
  sign[i] = u[i] < 0;
  u[i] = sinf(speed[i] * u[i]) + 0.01f * step;
}

struct Spring {
  unsigned long long key;
  double rest, stiffness[2];
  const double* mass;
};
struct Units {
  int power;
  double scale;
};
__constant__ double weights[2];
__constant__ Units units;

__global__ void energy(Spring spring, at::PackedTensorAccessor32<double, 2> at, double2* y) {
  extern __shared__ double stretch[];
  int i = threadIdx.x;
  if (spring.rest < 0) __trap();
  stretch[i] = at[i][0] * weights[0] + at[i][at.size(1) - 1] * weights[1] - spring.rest;
  __syncthreads();
  double next = stretch[(i + 1) % at.size(0)];
  y[i] = make_double2(spring.stiffness[0] * stretch[i] * next * units.scale + (spring.key >> 62),
                      spring.stiffness[1] * spring.mass[i] * units.power);
}
