// A series that stops early still has the derivatives of the terms that it drops.
// defaults { args: { n: 3, x: '0, 1e-20, 0.5' }, gradient: { x: 'i < 2 ? 1 : exp(0.5)' } }
#include "thread.cuh"

// case { with: { order: 2 } }
// case { name: 'stored', loopStrategy: 'store' }
__global__ void test_first(int n, const double* x, double* y) {
  THREAD(i);
  double term = 1, sum = 0;
  for (int k = 1; fabs(term) > 1e-17; k++) sum += term, term *= x[i] / k;
  y[i] = sum;
}

// case { with: { order: 2 } }
__global__ void test_last(int n, const double* x, double* y) {
  THREAD(i);
  double term = 1, sum = 1;
  int k = 0;
  do sum += term *= x[i] / ++k;
  while (fabs(term) > 1e-17 * fabs(sum));
  y[i] = sum;
}

__device__ double until_unchanged(double x) {
  double power = 1, factorial = 1, sum = 1;
  for (int k = 1; k < 100; k++) {
    power *= x, factorial *= k;
    double next = sum + power / factorial;
    if (next == sum) return sum;
    sum = next;
  }
  return sum;
}

__global__ void in_callee(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = until_unchanged(x[i]);
}

__global__ void summed_in_place(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = 0;
  double term = 1;
  for (int k = 1; term > 1e-17; k++) y[i] += term, term *= x[i] / k;
}

__global__ void by_pow(int n, const double* x, double* y) {
  THREAD(i);
  double sum = 1;
  for (int k = 1; k < 100; k++) {
    double term = pow(x[i], k) / tgamma(k + 1.0);
    if (fabs(term) < 1e-17) break;
    sum += term;
  }
  y[i] = sum;
}

// case { gradient: { x: 'i < 2 ? 1 : cos(0.5)' } }
__global__ void no_trips(int n, const float* x, float* y) {
  THREAD(i);
  float term = x[i], sum = 0;
  for (int k = 2; fabsf(term) > 1e-8f; k += 2) sum += term, term *= -x[i] * x[i] / (k * (k + 1));
  y[i] = sum;
}

// The series of (1 + x)^p ends at a whole p, but every later term moves with p.
// case { args: { n: 3, x: '[n] 0.5', p: '0, 1, 3' }, gradient: { p: 'pow(1.5, i < 2 ? i : 3) * log(1.5)' } }
__global__ void binomial(int n, const double* x, const double* p, double* y) {
  THREAD(i);
  double term = 1, sum = 1;
  for (int k = 0; k < 200; k++) {
    term *= (p[i] - k) * x[i] / (k + 1);
    sum += term;
    if (fabs(term) < 1e-17) break;
  }
  y[i] = sum;
}

// case { grid: 1, block: 1, args: { n: 5, x: '2, 3, 0, 5, 7', y: '[1]' }, gradient: { x: '0, 0, 210, 0, 0' } }
__global__ void product_until_zero(int n, const double* x, double* y) {
  double product = 1;
  for (int k = 0; k < n; k++) {
    product *= x[k];
    if (product == 0) break;
  }
  *y = product;
}

// A ray that has gone dark ends there, and what lies behind it has no say.
// case { grid: 1, block: 1, args: { n: 3, x: '1, 0.5, 0.5', y: '[1]' }, gradient: { x: '1, 0, 0' } }
__global__ void opaque(int n, const double* x, double* y) {
  double light = 1, sum = 0;
  for (int k = 0; k < n && light > 1e-4; k++) sum += light * x[k], light *= 1 - x[k];
  *y = sum;
}

// So does a path whose weight is computed.
// case { args: { x: '0, 0.0005, 0.0009' }, gradient: { x: 0 }, vacuous: true }
__global__ void faded(int n, const double* x, double* y) {
  THREAD(i);
  double weight = 1, sum = 0;
  for (int k = 0; k < 8 && weight > 1e-3; k++) sum += weight, weight *= x[i];
  y[i] = sum;
}

// The continued fraction of the incomplete gamma function ends at a whole p.
// case { args: { x: '0.3, 0.7, 1.1', p: '1, 2, 3' }, gradient: {}, tolerance: 1e-8 }
__global__ void continued_fraction(int n, const double* x, const double* p, double* y) {
  THREAD(i);
  double b = x[i] + 5 - p[i], c = 1e30, d = 1 / b, value = d;
  for (int k = 1; k < 200; k++) {
    double a = -k * (k - p[i]);
    b += 2, d = 1 / (a * d + b), c = b + a / c;
    value *= d * c;
    if (fabs(d * c - 1) < 1e-15) break;
  }
  y[i] = value;
}
