#include "thread.cuh"

__global__ void arithmetic(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = -a[i] * b[i] + (a[i] - 2 * b[i]) / (3 + a[i]) - 1 / (2 - b[i]);
}

__global__ void trigonometric(int n, const double* x, double* s, double* c, double* t) {
  THREAD(i);
  s[i] = sin(3 * x[i]), c[i] = cos(3 * x[i]), t[i] = tan(x[i]);
}

__global__ void inverse_trigonometric(int n, const double* x, double* s, double* c, double* t) {
  THREAD(i);
  s[i] = asin(0.9 * x[i]), c[i] = acos(0.9 * x[i]), t[i] = atan(3 * x[i]);
}

__global__ void hyperbolic(int n, const double* x, double* y, double* inverse) {
  THREAD(i);
  y[i] = sinh(x[i]) + 2 * cosh(x[i]) + 3 * tanh(x[i]);
  inverse[i] = asinh(x[i]) + 2 * acosh(3 + x[i]) + 3 * atanh(0.8 * x[i]);
}

// case { args: { x: '0.1..3' } }
__global__ void exponential(int n, const double* x, double* e, double* l) {
  THREAD(i);
  e[i] = exp(x[i]) + 2 * exp2(x[i]) + exp10(-x[i]) + 3 * expm1(x[i]);
  l[i] = log(x[i]) + 2 * log2(x[i]) + 3 * log10(x[i]) + 4 * log1p(x[i]);
}

// case { args: { a: '0.2..3' } }
__global__ void powers(int n, const double* a, const double* b, double* y, double* roots) {
  THREAD(i);
  y[i] = pow(a[i], b[i]) + pow(b[i], 3) + pow(2.5, b[i]) + pow(b[i], 2.0);
  roots[i] = sqrt(a[i]) + 2 * rsqrt(a[i]) + 3 * cbrt(-a[i]);
}

__global__ void polar(int n, const double* a, const double* b, double* angle, double* radius) {
  THREAD(i);
  angle[i] = atan2(a[i], b[i]), radius[i] = hypot(a[i], b[i]);
}

__global__ void piecewise(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = fabs(a[i]) + 2 * fmin(a[i], b[i]) + 3 * fmax(a[i] * a[i], b[i]) + min(max(b[i], -0.5), 0.5);
}

__global__ void rounding(int n, const double* x, double* y) {
  THREAD(i);
  double v = 3 * x[i];
  y[i] = v * (floor(v) + 2 * ceil(v) + 3 * trunc(v) + 4 * round(v) + 5 * rint(v) + (int)v) + fmod(v, 0.7);
}

// case { vacuous: true }
__global__ void staircase(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = floor(5 * x[i]);
}

__global__ void special(int n, const double* x, double* y, double* z) {
  THREAD(i);
  y[i] = erf(x[i]) + 2 * erfc(2 * x[i]) + normcdf(x[i]) + erfinv(0.8 * x[i]);
  z[i] = sinpi(x[i]) + cospi(x[i]) + norm3d(x[i], 1, 2 * x[i]) + fma(x[i], x[i], x[i]);
}

__global__ void sine_and_cosine(int n, const double* x, double* y) {
  THREAD(i);
  double s, c;
  sincos(2 * x[i], &s, &c);
  y[i] = s + 3 * s * c;
}

// case { args: { a: '0.2..3' } }
__global__ void single(int n, const float* a, const float* b, float* y) {
  THREAD(i);
  y[i] = sinf(a[i]) * expf(b[i]) + logf(a[i]) * tanhf(b[i]) + powf(a[i], b[i]) + rsqrtf(a[i]) + fmaxf(b[i], 0.1f);
}

// case { args: { a: '0.2..3' } }
__global__ void intrinsics(int n, const float* a, const float* b, float* y) {
  THREAD(i);
  y[i] = __expf(b[i]) + __fdividef(b[i], a[i]) + __logf(a[i]) + __fmul_rn(a[i], b[i]) + __saturatef(2 * b[i]);
}

__global__ void mixed_precision(int n, const float* a, const double* b, float* y, double* z) {
  THREAD(i);
  float product = a[i] * b[i];
  y[i] = product * 0.3;
  z[i] = sin((double)product) + a[i];
}

// At a kink the convention decides, and differences cannot.
// case { args: { n: 3, x: '0, -2, 2' }, gradient: { x: '0, -1, 1' } }
__global__ void absolute_at_zero(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = fabs(x[i]);
}

// case { args: { a: 0.5, b: 0.5 }, gradient: { a: 1.5, b: 1.5 } }
__global__ void ties(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = fmin(a[i], b[i]) + 2 * fmax(a[i], b[i]);
}

// case { args: { a: 0, b: 2 }, gradient: { a: 1, b: 0 } }
__global__ void singular_slopes(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = a[i] + sqrt(a[i]) + hypot(a[i], a[i]) + pow(a[i], b[i]) + asin(1 - a[i]);
}

// case { tolerance: 1e-5, dotTolerance: 1e-5 }
__global__ void directed_narrowing(int n, const double* x, float* y) {
  THREAD(i);
  y[i] = __double2float_rd(x[i] * x[i]) * __double2float_ru(x[0]);
}
