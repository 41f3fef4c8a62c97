// Trip counts far past what a tape could hold, with one generated kernel for all of them.
// defaults { args: { n: 3 }, tolerance: 1e-9, dotTolerance: 1e-11, each: { steps: [0, 1, 33, 1025, 20000] } }
#include "thread.cuh"

// A new input enters every trip, so the loop cannot be taken in forward mode.
// case { args: { force: '[97]' } }
__global__ void driven(int n, int steps, const double* x, const double* force, double* y) {
  THREAD(i);
  double angle = x[i], speed = 0, dt = 3.0 / (steps + 1);
  for (int k = 0; k < steps; k++) {
    speed += dt * (force[k % 97] - sin(angle));
    angle += dt * speed;
  }
  y[i] = angle * (1 + speed);
}

// case { args: { force: '[97]' } }
__global__ void driven_until(int n, int steps, const double* x, const double* force, double* y) {
  THREAD(i);
  double v = x[i];
  for (unsigned left = steps * (i + 1), k = 0;; left--, k++) {
    if (left == 0) break;
    v += sin(v + force[k % 97]) / (steps + 1);
  }
  y[i] = v * v;
}

// case { each: { steps: [5, 3000] } }
__global__ void nested_long(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double state[4] = {x[i], 0.1, 0.2, 0.3};
  for (int k = 0; k < steps; k++)
    for (int j = 0; j < n + k % 4; j++) state[j % 4] += sin(state[(j + 1) % 4] + x[j % n]) / steps;
  y[i] = state[0] * state[3];
}

// case { grid: 1, block: 33, args: { n: 33 }, each: { steps: [700] } }
__global__ void long_with_barriers(int n, int steps, const double* x, double* y) {
  __shared__ double s[33];
  int t = threadIdx.x;
  double v = x[t];
  for (int k = 0; k < steps; k++) {
    s[t] = v;
    __syncthreads();
    v += sin(s[(t + 1) % n] - v) / steps;
    __syncthreads();
  }
  y[t] = v;
}

// Nothing bounds what this overwrites, so its adjoint must trap rather than be wrong.
// case { grid: 1, block: 1, args: { n: 5000 }, each: {}, fails: 'overwrites_all_b stops[^]*tape' }
__global__ void overwrites_all(int n, double* y) {
  for (int k = 1; k < n; k++) y[k] = sin(y[k] * y[k - 1]) + 0.5;
}
