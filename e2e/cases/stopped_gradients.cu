// The differences hold the values of stop_gradient still, so a check means as much with it as without.

namespace kerngrad {
template <class T> __host__ __device__ T stop_gradient(T value) { return value; }
}

// case {}
// case { name: 'second order', with: { order: 2 } }
__global__ void straight_through(int n, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float rounded = x[i] + kerngrad::stop_gradient(rintf(4 * x[i]) / 4 - x[i]);
  y[i] = rounded * rounded * kerngrad::stop_gradient(x[i]);
}

struct Target { double value; int count; };

// case {}
// case { name: 'second order', with: { order: 2 } }
__global__ void in_a_loop(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double state = x[i];
  for (int k = 0; k <= i % 4; k++) {
    Target target = kerngrad::stop_gradient(Target{state * x[i], -k});
    state = sin(state) * (target.value + target.count);
  }
  y[i] = state;
}

// case { fails: 'at x = 0, .* is 0, but differences give' }
__device__ double wrong_beside_a_stop(double x) { return kerngrad::stop_gradient(2 + x) * (fabs(x) < 1e-9 ? 1 : expm1(x) / x); }
