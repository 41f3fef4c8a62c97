// The root of t^3 + a t = 5, where dt/da = -t / (3 t^2 + a).
// defaults { args: { n: 3, t: 1.3, p: '(5 - t * t * t) / t', a: 'p' }, gradient: { a: '-t / (3 * t * t + p)' }, tolerance: 1e-12 }
#include "thread.cuh"

__device__ double residual(double t, double a) { return t * t * t + a * t - 5; }

__global__ void newton(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1;
  for (int k = 0; k < 12; k++) t -= residual(t, a[i]) / (3 * t * t + a[i]);
  root[i] = t;
}

// As it runs, its derivative is zero, which must never be the answer.
// case { mayBeRefused: true }
__global__ void bisection(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) {
    double middle = 0.5 * (low + high);
    if (residual(middle, a[i]) > 0) high = middle;
    else low = middle;
  }
  root[i] = 0.5 * (low + high);
}

// case { mayBeRefused: true }
__global__ void marked_secant(int n, const double* a, double* root) {
  THREAD(i);
  double before = 1, t = 2;
#pragma kerngrad root
  while (fabs(t - before) > 1e-14) {
    double r = residual(t, a[i]);
    double next = t - r * (t - before) / (r - residual(before, a[i]));
    before = t;
    t = next;
  }
  root[i] = t;
}
