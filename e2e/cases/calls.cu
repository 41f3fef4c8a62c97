#include "thread.cuh"

#define SCALE 1.5
#define SQUARE(v) ((v) * (v))
constexpr double kOffset = 0.25 * SCALE;
constexpr int kWidth = 3;

// case
__device__ double wave(double a, double b) { return a * sin(b) + b * b; }

// case { args: { power: 3 } }
__device__ double shifted(double v, double by = 0.5, int power = 2) { return pow(v + 3 + by, power); }

// case
__device__ void to_cartesian(double radius, double angle, double& x, double& y) {
  x = radius * cos(angle);
  y = radius * sin(angle);
}

// case
__device__ double update(double a, double& state) {
  state = state * a + sin(state);
  return state * a;
}

// case
__device__ void rotate(const double angle[1], double v[kWidth]) {
  double first = v[0];
  v[0] = first * cos(angle[0]) - v[1] * sin(angle[0]);
  v[1] = first * sin(angle[0]) + v[1] * cos(angle[0]);
  v[2] += v[0] * v[1];
}

// case
__device__ double three_ways(double v) {
  if (v < -0.3) return v * v;
  if (v < 0.3) return 1;
  return exp(v);
}

// case { args: { n: 6 } }
__device__ double horner(int n, const double* coefficients, double at) {
  double value = 0;
  for (int k = 0; k < n; k++) value = value * at + coefficients[k];
  return value;
}

// case
__device__ float changes_its_parameter(float v, float w) {
  v *= w;
  w = expf(v);
  return v * w;
}

// case { wrt: ['b'], of: ['return'] }
__device__ double partly_active(double a, double b, double* unused) { return exp(a * b); }

__global__ void constants(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = SCALE * SQUARE(x[i] + kOffset) / kWidth;
}

__global__ void nested_calls(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = wave(wave(x[i], 0.5), three_ways(x[i])) * wave(2.0, x[i]) + wave(1.0, 2.0);
}

__global__ void default_arguments(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = shifted(x[i]) + shifted(0.1, x[i]) + shifted(x[i], x[i], 3);
}

// case { args: { angle: '[n] -3..3' } }
__global__ void reference_outputs(int n, const double* radius, const double* angle, double* x, double* y) {
  THREAD(i);
  double local;
  to_cartesian(radius[i], angle[i], x[i], local);
  y[i] = local * radius[i];
}

__global__ void call_in_loop(int n, const double* x, double* y) {
  THREAD(i);
  double state = 0.3, sum = 0;
  for (int k = 0; k < i % 6; k++) sum += update(x[k], state);
  y[i] = sum * state;
}

__global__ void array_parameters(int n, const double* x, double* y) {
  THREAD(i);
  double v[kWidth] = {x[i], 1, 2};
  rotate(x + i, v);
  rotate(&x[0], v);
  y[i] = horner(kWidth, v, x[i]) + horner(i % 5, x, v[2]);
}

__device__ void multiply_into(double& out, const double& a, const double& b) {
  out = a * b;
  out += a;
}

__global__ void aliased_arguments(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i], w = 2;
  multiply_into(v, v, v);
  multiply_into(w, v, w);
  y[i] = v * w;
}

__global__ void call_in_condition(int n, const double* x, double* y) {
  THREAD(i);
  double state = x[i];
  if (update(0.7, state) > 0) state *= x[i];
  y[i] = state;
}

__device__ const double* larger(const double* a, const double* b) { return *a > *b ? a : b; }

__global__ void returned_pointer(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = sin(*larger(a + i, b + i));
}

__global__ void lambda(int n, const double* x, double* y) {
  THREAD(i);
  double total = 1, scale = x[0];
  auto fold = [&total, scale](double v) { total = total * v + scale; };
  fold(x[i]);
  fold(sin(x[i]));
  y[i] = total;
}
