#include "thread.cuh"

__global__ void overwritten(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  v = v * v + 1;
  v *= sin(v);
  v /= 3 + x[i];
  v -= v * x[i];
  y[i] = v++ * 2;
  y[i] += v * v;
}

__global__ void overwritten_integer(int n, const double* x, double* y) {
  THREAD(i);
  int j = i, k = 2;
  double v = k * x[j];
  j = (j + 5) % n;
  k += j % 3;
  v *= x[j] / k;
  j = (j * 7) % n;
  y[i] = v * x[j] + k++ * v;
}

__global__ void swapped(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i], b = x[n - 1 - i];
  if (a > b) {
    double t = a;
    a = b;
    b = t;
  }
  y[i] = exp(a) * b;
}

__global__ void two_sided(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  if (v > 0.3) v = v * v;
  else if (v > -0.3) v = sin(v);
  else v = 2;
  y[i] = v * x[i];
}

__global__ void condition_overwritten(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  if (v > 0) v = -exp(v);
  if (v < -0.5) v = v * v;
  y[i] = v;
}

__global__ void nested_conditional(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = a[i] > 0 ? (b[i] > 0 ? a[i] * b[i] : sin(a[i])) : b[i] < -0.5 ? 1.0 : exp(b[i]);
}

__global__ void short_circuit(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  if (i + 1 < n && x[i + 1] > 0 && (v *= x[i + 1]) > 0) v = sin(v);
  if (i == 0 || (v += x[i - 1] * v) < 0) v *= v;
  y[i] = v;
}

__global__ void early_return(int n, const double* x, double* y) {
  THREAD(i);
  if (x[i] < -0.5) return;
  double v = sin(x[i]);
  y[i] = v;
  if (v > 0.5) return;
  y[i] = v * v * x[i];
}

__global__ void bare_blocks(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  {
    double w = v * v;
    {
      double v = cos(w);
      w *= v;
    }
    v += w;
  }
  if (v > 0) {
    double w = exp(v);
    v = w * v;
  } else {
    int w = i % 3;
    v *= w;
  }
  y[i] = v;
}

__global__ void switched(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  switch (i % 4) {
    case 0:
      v = sin(v);
    case 1:
      v *= v;
      break;
    case 2:
      return;
    default:
      v = exp(v);
  }
  y[i] = v;
}

__global__ void untaken_nan(int n, const double* x, double* y) {
  THREAD(i);
  double root = sqrt(x[i]);
  y[i] = x[i] > 0.1 ? root + log(x[i]) : x[i];
}

__global__ void one_side_assigned(int n, const double* x, double* y) {
  THREAD(i);
  double v;
  bool set = x[i] > 0;
  if (set) v = x[i] * x[i];
  y[i] = set ? v * x[i] : 0;
}
