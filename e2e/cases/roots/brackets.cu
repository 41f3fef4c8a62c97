// Bracketing loops, which need no mark.
// The root of t^3 + a t = 5, where dt/da = -t / (3 t^2 + a).
// defaults { args: { n: 3, t: 1.3, p: '(5 - t * t * t) / t', a: '[n] p' }, gradient: { a: '-t / (3 * t * t + p)' }, tolerance: 1e-12 }
#include "cubic.cuh"

__device__ int sign_of(double x) { return (x > 0) - (x < 0); }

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

__global__ void centre_and_radius(int n, const double* a, double* root) {
  THREAD(i);
  double centre = 2.5, radius = 2.5;
  while (radius > 1e-13) {
    double low = centre - radius, high = centre + radius;
    if (residual(centre, a[i]) > 0) high = centre;
    else low = centre;
    centre = (low + high) / 2, radius = 0.5 * fabs(high - low);
  }
  root[i] = centre - radius;
}

__global__ void end_and_width(int n, const double* a, double* root) {
  THREAD(i);
  double low = 0, width = 5;
  for (int k = 0; k < 60; k++) {
    double t = low + 0.5 * width, r = residual(t, a[i]);
    double high = r > 0 ? t : low + width;
    low = r <= 0 ? t : low;
    width = high - low;
  }
  root[i] = low + 0.5 * width;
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
