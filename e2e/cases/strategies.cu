// Loops that carry values, under each way of reversing them.
// defaults { args: { n: 5, steps: 23 }, each: { loopStrategy: ['auto', 'forward', 'store', 'checkpoint'] } }
#include "thread.cuh"

__global__ void carried_scalar(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double a = x[i], v = 0.3;
  for (int k = 0; k < steps; k++) v = 0.9 * sin(v) + a * cos(v + k) / 4;
  y[i] = v;
}

__global__ void carried_pair(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double p = x[i], q = 1;
  for (int k = 0; k < steps; k++) {
    double next = p + 0.1 * q * x[(i + k) % n];
    p = q;
    q = sin(next);
  }
  y[i] = p * q;
}

__global__ void data_dependent(int n, const double* x, double* y) {
  THREAD(i);
  double v = 1.5 + x[i];
  while (v < 20) v = v * 1.1 + 0.2 * sin(v);
  y[i] = v;
}

__global__ void break_and_continue(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i], sum = 0;
  for (int k = 0; k < steps; k++) {
    v = cos(v) + 0.2 * x[i];
    if (k % 3 == 1) continue;
    sum += v * v;
    if (sum > 3 + i) break;
    v *= 0.9;
  }
  y[i] = sum * v;
}

__global__ void nested(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  for (int j = 0; j < steps / 4; j++) {
    double w = v;
    for (int k = 0; k <= j; k++) w = sin(w) + 0.1 * v;
    v = v * 0.5 + w * x[i];
  }
  y[i] = v;
}

__global__ void carried_array(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double ring[3] = {x[i], 0.5, x[i] * x[i]};
  for (int k = 0; k < steps; k++) ring[k % 3] = sin(ring[k % 3] + ring[(k + 1) % 3]) * ring[(k + 2) % 3] + 0.3;
  y[i] = ring[0] + 2 * ring[1] + 3 * ring[2];
}
