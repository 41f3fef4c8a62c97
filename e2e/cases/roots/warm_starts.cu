// A solver that stops on a small residual or step has its root's derivative with no mark, even after no iterations.
// Every first guess is 2, which is the root of t^3 + a t = 5 for the first thread. There dt/da = -t / (3 t^2 + a).
// defaults { args: { n: 2, a: '-1.5, 4' }, gradient: { a: 'i == 0 ? -2 / 10.5 : -1 / 7' }, tolerance: 1e-9 }
#include "cubic.cuh"

// case { with: { order: 2 } }
__global__ void newton(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
  while (fabs(residual(t, a[i])) > 1e-13) t -= residual(t, a[i]) / slope(t, a[i]);
  root[i] = t;
}

__global__ void small_step(int n, const double* a, double* root, int* trips) {
  THREAD(i);
  double t = 2;
  int k = 0;
  for (; k < 50; k++) {
    double step = residual(t, a[i]) / slope(t, a[i]);
    if (fabs(step) <= 1e-14 * (1 + fabs(t))) break;
    t -= step;
  }
  root[i] = t;
  trips[i] = k;
}

__device__ double halley(double a, double t, double tolerance) {
  for (int k = 0; k < 50; k++) {
    double r = residual(t, a), s = slope(t, a);
    if (r * r < tolerance * tolerance) return t;
    t -= 2 * r * s / (2 * s * s - 6 * t * r);
  }
  return NAN;
}

// case { args: { tolerance: 1e-12 } }
__global__ void in_callee(int n, double tolerance, const double* a, double* root) {
  THREAD(i);
  root[i] = halley(a[i], 2, tolerance);
}

__global__ void secant(int n, const double* a, double* root) {
  THREAD(i);
  double t0 = 3, t1 = 2, r0 = residual(t0, a[i]), r1 = residual(t1, a[i]);
  for (int k = 0; k < 100 && fabs(r1) > 1e-13; k++) {
    double t2 = t1 - r1 * (t1 - t0) / (r1 - r0);
    t0 = t1, r0 = r1;
    t1 = t2, r1 = residual(t2, a[i]);
  }
  root[i] = t1;
}

// case { with: { order: 2 } }
__global__ void fixed_point(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2, old;
  do {
    old = t;
    t = 0.7 * t + 1.5 / (t * t + a[i]);
  } while (fabs(t - old) > 1e-14);
  root[i] = t;
}

__global__ void carried_error(int n, const double* a, double* root) {
  THREAD(i);
  root[i] = 2;
  for (double error = 1; error > 1e-14;) {
    double step = 0.05 * residual(root[i], a[i]);
    root[i] -= step;
    error = fabs(step);
  }
}

__global__ void carried_flag(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
  bool done = fabs(residual(t, a[i])) < 1e-13;
  while (!done) {
    t -= residual(t, a[i]) / slope(t, a[i]);
    done = fabs(residual(t, a[i])) < 1e-13;
  }
  root[i] = t;
}

__global__ void line_search(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
  for (int k = 0; k < 50; k++) {
    double r = residual(t, a[i]), step = r / slope(t, a[i]);
    if (fabs(r) < 1e-13) break;
    for (int j = 0; j < 8 && fabs(residual(t - step, a[i])) > fabs(r); j++) step *= 0.5;
    t -= step;
  }
  root[i] = t;
}

__global__ void frozen(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
  for (int k = 0; k < 20; k++) {
    double r = residual(t, a[i]);
    if (fabs(r) > 1e-13) t -= r / slope(t, a[i]);
  }
  root[i] = t;
}

// case { grid: 'n' }
__global__ void by_vote(int n, const double* a, double* root) {
  double t = 2, p = a[blockIdx.x];
  for (int k = 0; k < 20; k++) {
    double r = residual(t, p);
    if (__all_sync(~0u, fabs(r) < 1e-13)) break;
    t -= r / slope(t, p);
  }
  if (threadIdx.x == 0) root[blockIdx.x] = t;
}

// case { with: { order: 2 } }
__global__ void tested_before(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
  if (fabs(residual(t, a[i])) > 1e-13) do
      t -= residual(t, a[i]) / slope(t, a[i]);
    while (fabs(residual(t, a[i])) > 1e-13);
  root[i] = t;
}

__global__ void end_of_a_bracket(int n, const double* a, double* root) {
  THREAD(i);
  if (residual(2, a[i]) == 0) {
    root[i] = 2;
    return;
  }
  root[i] = bisect(a[i], 0, 2);
}

// The same root, from u = t^2 and t u + a t = 5.
__global__ void two_unknowns(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2, u = 4;
  for (int k = 0; k < 50; k++) {
    double r = u - t * t, s = t * u + a[i] * t - 5, determinant = -2 * t * t - u - a[i];
    if (fabs(r) < 1e-13 && fabs(s) < 1e-13) break;
    double dt = (t * r - s) / determinant, du = (-2 * t * s - (u + a[i]) * r) / determinant;
    t -= dt, u -= du;
  }
  root[i] = u / t;
}

// The step comes from elimination with pivoting, in an array with computed indices.
// case { with: { order: 2 } }
__global__ void pivoting(int n, const double* a, double* root, int* trips) {
  THREAD(i);
  double t = 2, u = 4;
  int k = 0;
  for (; k < 50; k++) {
    double m[2][3] = {{-2 * t, 1, u - t * t}, {u + a[i], t, t * u + a[i] * t - 5}};
    if (fabs(m[0][2]) + fabs(m[1][2]) < 1e-13) break;
    int p = fabs(m[1][0]) > fabs(m[0][0]), q = 1 - p;
    for (int j = 2; j >= 0; j--) m[q][j] -= m[q][0] / m[p][0] * m[p][j];
    double du = m[q][2] / m[q][1];
    t -= (m[p][2] - m[p][1] * du) / m[p][0], u -= du;
  }
  root[i] = t, trips[i] = k;
}

// case { tolerance: 1e-5 }
__global__ void in_float(int n, const float* a, float* root) {
  THREAD(i);
  float t = 2;
  while (t * t * t + a[i] * t - 5 > 1e-5f) t -= (t * t * t + a[i] * t - 5) / (3 * t * t + a[i]);
  root[i] = t;
}

// The root does not depend on its guess.
// case { args: { guess: '2, 1' }, gradient: { a: 'i == 0 ? -2 / 10.5 : -1 / 7', guess: 0 } }
__global__ void given_guess(int n, const double* a, const double* guess, double* root) {
  THREAD(i);
  root[i] = halley(a[i], guess[i], 1e-12);
}

// Any two equal means are a fixed point, so the limit does depend on the start.
// case { args: { n: 1, a: '3', c: '3' }, gradient: { a: 0.5, c: 0.5 } }
__global__ void two_means(int n, const double* a, const double* c, double* y) {
  THREAD(i);
  double x = a[i], g = c[i];
  while (fabs(x - g) > 1e-14) {
    double mean = 0.5 * (x + g);
    g = sqrt(x * g), x = mean;
  }
  y[i] = x;
}
