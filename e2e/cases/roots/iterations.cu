// Loops that need the mark. Unmarked, Newton's method is differentiated as it ran, which converges too.
// The root of t^3 + a t = 5, where dt/da = -t / (3 t^2 + a).
// defaults { args: { n: 3, t: 1.3, p: '(5 - t * t * t) / t', a: '[n] p' }, gradient: { a: '-t / (3 * t * t + p)' }, tolerance: 1e-12 }
#include "cubic.cuh"

// case { source: '../../kernels/roots.cu', kernel: 'root_bisection' }
// case { source: '../../kernels/roots.cu', kernel: 'root_secant' }
// case { source: '../../kernels/roots.cu', kernel: 'root_brent' }
// case { source: '../../kernels/roots.cu', kernel: 'root_newton' }

__global__ void unmarked_newton(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1;
  for (int k = 0; k < 12; k++) t -= residual(t, a[i]) / slope(t, a[i]);
  root[i] = t;
}

__global__ void loose_newton(int n, const double* a, double* root) {
  THREAD(i);
  double t = a[i];
#pragma kerngrad root
  while (fabs(residual(t, a[i])) > 1e-7) t = t - fmax(-0.5, fmin(0.5, residual(t, a[i]) / slope(t, a[i])));
  root[i] = t;
}

__global__ void newton_in_place(int n, const double* a, double* root) {
  THREAD(i);
  root[i] = 1;
#pragma kerngrad root
  for (int k = 0; k < 8; k++) root[i] -= residual(root[i], a[i]) / slope(root[i], a[i]);
}

__global__ void halley(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1;
#pragma kerngrad root
  for (int k = 0; k < 6; k++) {
    double r = residual(t, a[i]), s = slope(t, a[i]);
    t -= 2 * r * s / (2 * s * s - 6 * t * r);
  }
  root[i] = t;
}

__global__ void secant(int n, const double* a, double* root) {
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

__device__ double secant_by_weights(double a, double t0, double t1) {
#pragma kerngrad root
  for (int k = 0; k < 50; k++) {
    double r0 = residual(t0, a), r1 = residual(t1, a);
    double t2 = (t0 * r1 - t1 * r0) / (r1 - r0);
    if (fabs(t2 - t1) < 1e-9) return t2;
    t0 = t1;
    t1 = t2;
  }
  return NAN;
}

__global__ void weighted_secant(int n, const double* a, double* root) {
  THREAD(i);
  root[i] = secant_by_weights(a[i], 1, 2);
}

__global__ void fixed_point(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1, old;
#pragma kerngrad root
  do {
    old = t;
    t = 5 / (t * t + a[i]);
  } while (fabs(t - old) > 1e-8);
  root[i] = t;
}

// The same root, from the system u = t^2, t u + a t = 5.
__global__ void newton_system(int n, const double* a, double* root) {
  THREAD(i);
  double x[2] = {1, 1};
#pragma kerngrad root
  for (int k = 0; k < 50; k++) {
    double r[2] = {x[1] - x[0] * x[0], x[0] * x[1] + a[i] * x[0] - 5};
    double j[2][2] = {{-2 * x[0], 1}, {x[1] + a[i], x[0]}};
    if (hypot(r[0], r[1]) < 1e-10) break;
    double determinant = j[0][0] * j[1][1] - j[0][1] * j[1][0];
    double step[2] = {(j[1][1] * r[0] - j[0][1] * r[1]) / determinant, (j[0][0] * r[1] - j[1][0] * r[0]) / determinant};
    for (int d = 0; d < 2; d++) x[d] -= step[d];
  }
  root[i] = x[1] / x[0];
}

__global__ void fixed_point_system(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1, u = 1, v = 1;
#pragma kerngrad root
  for (int k = 0; k < 400; k++) {
    u = 0.5 * (u + t * t);
    v = 0.5 * (v + u + a[i]);
    t = 0.5 * (t + 5 / v);
  }
  root[i] = sqrt(u);
}

namespace kerngrad {
template <class T> __device__ T stop_gradient(T value) { return value; }
}

// The root as a minimum, found in the way that the refusal of such a search recommends.
__global__ void minimum_by_hand(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
#pragma kerngrad no-root
  for (int k = 0; k < 90; k++) {
    double left = low + (high - low) / 3, right = high - (high - low) / 3;
    if (fabs(residual(left, a[i])) < fabs(residual(right, a[i]))) high = right;
    else low = left;
  }
  double t = kerngrad::stop_gradient(low);
  root[i] = t - residual(t, a[i]) / slope(t, a[i]);
}

// case { tolerance: 1e-4 }
__global__ void coarse_on_request(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
#pragma kerngrad root 1e-2
  for (int k = 0; k < 9; k++) {
    double t = (low + high) / 2;
    if (residual(t, a[i]) > 0) high = t;
    else low = t;
  }
  root[i] = low;
}
