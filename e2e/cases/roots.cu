// The root of t^3 + a t = 5, where dt/da = -t / (3 t^2 + a).
// defaults { args: { n: 3, t: 1.3, p: '(5 - t * t * t) / t', a: '[n] p' }, gradient: { a: '-t / (3 * t * t + p)' }, tolerance: 1e-12 }
#include "thread.cuh"

// case { source: '../kernels/roots.cu', kernel: 'root_bisection' }
// case { source: '../kernels/roots.cu', kernel: 'root_secant' }
// case { source: '../kernels/roots.cu', kernel: 'root_brent' }
// case { source: '../kernels/roots.cu', kernel: 'root_newton' }
__device__ double residual(double t, double a) { return t * t * t + a * t - 5; }
__device__ double slope(double t, double a) { return 3 * t * t + a; }
__device__ int sign_of(double x) { return (x > 0) - (x < 0); }

// Bracketing loops, which need no mark.

__global__ void product_test(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5, middle = 0;
  while (high - low > 1e-8) {
    middle = low + (high - low) / 2;
    if (residual(low, a[i]) * residual(middle, a[i]) <= 0) high = middle;
    else low = middle;
  }
  root[i] = middle;
}

__global__ void two_sides(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5 + a[i], target = 5;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high);
    bool below = t * t * t < target - a[i] * t;
    low = below ? t : low;
    high = below ? high : t;
  }
  root[i] = low;
}

__global__ void sign_bits(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5, r_low = residual(low, a[i]), t;
  for (int k = 0; k < 60; k++) {
    t = (low + high) / 2;
    double r = residual(t, a[i]);
    if (fabs(r) < 1e-14) break;
    if (signbit(r) == signbit(r_low)) low = t, r_low = r;
    else high = t;
  }
  root[i] = t;
}

__global__ void sign_function(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  int at_low = sign_of(residual(low, a[i]));
  for (int k = 0; k < 60; k++) {
    double t = (low + high) / 2;
    if (sign_of(residual(t, a[i])) == at_low) low = t;
    else high = t;
  }
  root[i] = high;
}

__global__ void copied_signs(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) {
    double t = (low + high) / 2;
    if (copysign(1.0, residual(t, a[i])) == copysign(1.0, residual(low, a[i]))) low = fmax(low, t);
    else high = fmin(high, t);
  }
  root[i] = (low + high) / 2;
}

__global__ void dead_band(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5, t = 1;
  for (int k = 0; k < 60; k++) {
    double r = residual(t, a[i]);
    if (r > 1e-9) high = t;
    else if (r < -1e-9) low = t;
    else break;
    t = (low + high) / 2;
  }
  root[i] = t;
}

__global__ void extremes(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) {
    double t = (low + high) / 2, r = residual(t, a[i]);
    low = fmax(low, r < 0 ? t : -1e300);
    high = fmin(high, r < 0 ? 1e300 : t);
  }
  root[i] = low;
}

__global__ void trisection(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 40; k++) {
    double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
    if (residual(left, a[i]) > 0) high = left;
    else if (residual(right, a[i]) > 0) low = left, high = right;
    else low = right;
  }
  root[i] = low;
}

__global__ void half_width(int n, const double* a, double* root) {
  THREAD(i);
  double t = 0, width = 5;
  for (int k = 0; k < 60; k++) {
    width *= 0.5;
    if (residual(t + width, a[i]) <= 0) t += width;
  }
  root[i] = t + width / 2;
}

__global__ void signed_steps(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2.5;
  for (int k = 1; k < 60; k++) t -= copysign(ldexp(2.5, -k), residual(t, a[i]));
  root[i] = t;
}

__global__ void shrink_on_overshoot(int n, const double* a, double* root) {
  THREAD(i);
  double t = 0, step = 1;
  while (step > 1e-13) {
    if (residual(t + step, a[i]) > 0) step /= 2;
    else t += step;
  }
  root[i] = t;
}

// The first trial of the second case is the root, when the ends are still far from it.
__device__ double bisect(double a, double low, double high) {
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high), r = residual(t, a);
    if (r == 0) return t;
    if (r < 0) low = t;
    else high = t;
  }
  return 0.5 * (low + high);
}

// case { each: { t: [1.3, 1] } }
__global__ void early_return(int n, const double* a, double* root) {
  THREAD(i);
  root[i] = bisect(a[i], 0, 2);
}

__global__ void store_and_return(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high), r = residual(t, a[i]);
    if (fabs(r) < 1e-10) {
      root[i] = t;
      return;
    }
    if (r < 0) low = t;
    else high = t;
  }
  root[i] = -1;
}

__device__ void narrow(double a, double& low, double& high) {
  double t = 0.5 * (low + high);
  if (residual(t, a) + 1e-30 * sin(t) * cos(a) * exp(t) * tanh(t * a) > 0) high = t;
  else low = t;
}

__global__ void trip_in_callee(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) narrow(a[i], low, high);
  root[i] = low;
}

__global__ void regula_falsi(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 2, r_low = residual(low, a[i]), r_high = residual(high, a[i]), t, r;
  do {
    t = (low * r_high - high * r_low) / (r_high - r_low);
    r = residual(t, a[i]);
    if (r * r_low > 0) low = t, r_low = r;
    else high = t, r_high = r;
  } while (fabs(r) > 1e-10);
  root[i] = t;
}

__global__ void illinois(int n, const double* a, double* root) {
  THREAD(i);
  double t0 = 0, t1 = 5, r0 = residual(t0, a[i]), r1 = residual(t1, a[i]);
  while (fabs(r1) > 1e-12) {
    double t = t1 - r1 * (t1 - t0) / (r1 - r0), r = residual(t, a[i]);
    if (r * r1 < 0) t0 = t1, r0 = r1;
    else r0 /= 2;
    t1 = t, r1 = r;
  }
  root[i] = t1;
}

__global__ void guarded_newton(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 5, t = 0.1;
  for (int k = 0; k < 60; k++) {
    double r = residual(t, a[i]);
    if (fabs(r) < 1e-12) break;
    if (r < 0) low = t;
    else high = t;
    t -= r / slope(t, a[i]);
    if (t <= low || t >= high) t = 0.5 * (low + high);
  }
  root[i] = t;
}

// Loops that need the mark. Unmarked, Newton's method is differentiated as it ran, which converges too.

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

// Against differences.
// defaults { args: { n: 5, a: '[n] 1..3', w: '[n] 0.5..1' }, tolerance: 1e-9 }

__device__ double weighted_sum(int n, const double* w, double t) {
  double sum = 0;
  for (int j = 0; j < n; j++) sum += w[j] * exp(t * j / n);
  return sum;
}

__global__ void summed_residual(int n, const double* w, const double* a, double* root) {
  THREAD(i);
  double low = -20, high = 20;
  for (int k = 0; k < 70; k++) {
    double t = 0.5 * (low + high);
    if (weighted_sum(n, w, t) > 2 * a[i]) high = t;
    else low = t;
  }
  root[i] = sin(low) * w[i];
}

__global__ void more_results(int n, const double* a, double* root, double* heat, double* miss) {
  THREAD(i);
  double low = 0, high = 5, t = 0, cube = 0, r = 0;
  for (int k = 0; k < 60; k++) {
    t = 0.5 * (low + high);
    cube = t * t * t * a[i];
    r = cube + t - 5;
    if (r > 0) high = t;
    else low = t;
  }
  root[i] = t;
  heat[i] = cube;
  miss[i] = r + (high - low) + a[i];
}

__global__ void root_of_a_root(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, high = 20;
  for (int k = 0; k < 60; k++) {
    double s = 0.5 * (low + high);
    if (bisect(s, 0, 2) * a[i] > s) low = s;
    else high = s;
  }
  root[i] = low;
}

// case { each: { loopStrategy: ['auto', 'store', 'checkpoint'] } }
__global__ void implicit_euler(int n, const double* a, double* y) {
  THREAD(i);
  double state = y[i];
  for (int step = 0; step < 20; step++) {
    double old = state;
#pragma kerngrad root
    for (int k = 0; k < 10; k++) state -= (state - old + 0.1 * a[i] * sin(state)) / (1 + 0.1 * a[i] * cos(state));
  }
  y[i] = state;
}

// case { tolerance: 1e-5 }
__global__ void in_float(int n, const float* a, float* root) {
  THREAD(i);
  float low = 0, high = 5;
  for (int k = 0; k < 55; k++) {
    float t = 0.5 * (low + high);
    if (t * t * t + a[i] * t > 5.0) high = t;
    else low = t;
  }
  root[i] = low;
}

// A coarse search that no derivative needs is left alone.
// case { wrt: ['w'] }
__global__ void passive_search(int n, const double* a, const double* w, double* y) {
  THREAD(i);
  y[i] = w[i] * bisect(a[i], 3, 4);
}

// Loops that resemble a search, and are differentiated as they ran.

__global__ void bouncing(int n, const double* a, double* y) {
  THREAD(i);
  double x = 0, v = a[i];
  for (int k = 0; k < 20; k++) {
    double moved = x + 0.13 * v;
    if (fabs(moved) < 1) x = moved;
    else v = -0.9 * v + 0.01 * x;
  }
  y[i] = x;
}

__global__ void adaptive_steps(int n, const double* a, double* y) {
  THREAD(i);
  double time = 0, h = 0.5, x = 1, v = 0;
  while (time < 1) {
    double x1 = x + h * v, v1 = v - h * a[i] * x;
    if (fabs(v1 - v) > 0.1) h *= 0.5;
    else time += h, x = x1, v = v1;
  }
  y[i] = x;
}

// case { fails: 'roots.cu:\\d+ stopped away from a root' }
__global__ void no_sign_change(int n, const double* a, double* root) {
  THREAD(i);
  root[i] = bisect(a[i], 3, 4);
}

// case { fails: 'stopped away from a root' }
// case { name: 'with only its ends active', wrt: ['w'], fails: 'stopped away from a root' }
__global__ void too_few_trips(int n, const double* a, const double* w, double* root) {
  THREAD(i);
  double t = 5 + w[i];
#pragma kerngrad root
  for (int k = 0; k < 2; k++) t -= residual(t, a[i]) / slope(t, a[i]);
  root[i] = t;
}

// case { args: { a: '0' }, gradient: { a: 0 }, fails: 'singular root' }
__global__ void double_root(int n, const double* a, double* root) {
  THREAD(i);
  double t = 2;
#pragma kerngrad root
  for (int k = 0; k < 60; k++) {
    double r = t * t - 2 * t + 1 - a[i];
    if (r == 0) break;
    t -= r / (2 * t - 2);
  }
  root[i] = t;
}

// case { args: { a: '0' }, gradient: { a: 0 }, fails: 'singular root' }
__global__ void triple_root(int n, const double* a, double* root) {
  THREAD(i);
  double low = -1, high = 2;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high);
    if (t * t * t > a[i]) high = t;
    else low = t;
  }
  root[i] = low;
}

// defaults { refused: 'narrows a bracket' }

__global__ void ternary_search(int n, const double* a, double* y) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 90; k++) {
    double left = low + (high - low) / 3, right = high - (high - low) / 3;
    if (cosh(left - a[i]) < cosh(right - a[i])) high = right;
    else low = left;
  }
  y[i] = low;
}

__global__ void golden_section(int n, const double* a, double* y) {
  THREAD(i);
  double ratio = (sqrt(5.0) - 1) / 2, low = 0, high = 5, left = high - 5 * ratio, right = low + 5 * ratio;
  double at_left = cosh(left - a[i]), at_right = cosh(right - a[i]);
  while (high - low > 1e-8) {
    if (at_left < at_right) {
      high = right, right = left, at_right = at_left;
      left = high - ratio * (high - low), at_left = cosh(left - a[i]);
    } else {
      low = left, left = right, at_left = at_right;
      right = low + ratio * (high - low), at_right = cosh(right - a[i]);
    }
  }
  y[i] = low;
}

__global__ void counted_test(int n, const double* a, double* y) {
  double low = -1, high = 1;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high);
    int above = 0;
    for (int j = 0; j < n; j++) above += a[j] > t;
    if (above > n / 2) low = t;
    else high = t;
  }
  y[threadIdx.x] = low;
}

__global__ void ends_in_an_array(int n, const double* a, double* y) {
  THREAD(i);
  double ends[2] = {0, 5};
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (ends[0] + ends[1]);
    ends[residual(t, a[i]) > 0] = t;
  }
  y[i] = ends[0];
}

__global__ void blended_ends(int n, const double* a, double* y) {
  THREAD(i);
  double low = 0, high = 5;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high), below = residual(t, a[i]) < 0;
    low = below * t + (1 - below) * low;
    high = below * high + (1 - below) * t;
  }
  y[i] = low;
}

__global__ void digit_by_digit(int n, const double* a, double* y) {
  THREAD(i);
  double t = 0;
  for (double step = 1; step > 1e-14; step /= 10)
    while (residual(t + step, a[i]) < 0) t += step;
  y[i] = t;
}

__global__ void sum_over_trips(int n, const double* a, double* y) {
  THREAD(i);
  double low = 0, high = 5, total = 0;
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high);
    if (residual(t, a[i]) > 0) high = t;
    else low = t;
    total += t;
  }
  y[i] = total;
}

// case { refused: 'marked as a root-finder' }
__global__ void no_equation(int n, const double* a, double* y) {
  THREAD(i);
  double t = 1;
#pragma kerngrad root
  for (int k = 0; k < n; k++) t = sin(t) * a[k];
  y[i] = t;
}
