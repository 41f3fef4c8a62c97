// The kinds of fault that other differentiation tools have shipped, and those that testing found in this one.
#include "thread.cuh"

__global__ void conditional_adjoint(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = 3 * (a[i] > b[i] ? a[i] * a[i] : sin(b[i]));
}

__global__ void one_sided_if_midway(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i] * x[i] + 0.5;
  if (x[i] > 0) v = v * sin(v);
  v = exp(v) * x[i];
  y[i] = v;
}

__device__ double inner(double v) { return v * v + sin(v); }
__device__ double outer(double v) { return 2 * inner(inner(v)); }

__global__ void nested_call(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = cos(outer(inner(x[i]) / 2));
}

__global__ void copied_sign(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = copysign(a[i], b[i]) + b[i];
}

__global__ void used_after_loop(int n, const double* x, double* y) {
  THREAD(i);
  double last = 1;
  int k;
  for (k = 0; k < i % 5; k++) last = x[k] * x[i];
  y[i] = last * last * x[k];
}

__global__ void continue_around_maximum(int n, const double* x, double* y) {
  THREAD(i);
  double best = -2;
  for (int j = 0; j <= i; j++) {
    if (x[j] * x[i] <= best) continue;
    best = x[j] * x[i];
  }
  y[i] = best;
}

__global__ void field_sum_spelled_out(int n, const double* x, double2* y) {
  THREAD(i);
  double2 v = y[i];
  for (int k = 0; k < 3; k++) {
    v.x = v.x + x[k] * v.y;
    v.y += x[i] * v.x;
  }
  y[i].x = y[i].x + v.x;
  y[i].y += v.y;
}

__global__ void stored_twice(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = exp(x[i]);
  if (i % 3) y[i] = sin(x[i]);
}

// case { args: { n: 2, x: '0, 2', y: '[2 * n]' }, gradient: { x: '2, 0.25' } }
__global__ void overwritten_infinity(int n, const double* x, double* y) {
  THREAD(i);
  y[2 * i] = log(x[i]);
  if (x[i] < 1) y[2 * i + 1] = 1 / x[i] / x[i];
  y[2 * i + 1] = 1 / x[i];
  if (!isfinite(y[2 * i])) y[2 * i] = y[2 * i + 1] = x[i];
}

__global__ void divisor_of_each_trip(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i], divisor;
  for (int k = 0; k < 2 + i % 4; k++) {
    divisor = 2 + k + x[k];
    v = (v + 1) / divisor;
  }
  y[i] = v * divisor;
}

__global__ void assignment_in_condition(int n, const double* x, double* y) {
  THREAD(i);
  double v = 2 + x[i], sum = 0;
  while ((v = v * (0.6 + 0.1 * x[i])) > 0.2) sum += v * v;
  y[i] = sum * v;
}

// case
__device__ double loop_after_return(double v) {
  if (v < 0) return v * v;
  for (int k = 0; k < 3; k++) v = sin(v) * v + 0.5;
  return v;
}

__global__ void loop_skipped_by_return(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = loop_after_return(loop_after_return(x[i]) - 0.5);
}

// case { args: { steps: 9, y: '[steps * n]' } }
__global__ void recurrence_through_memory(int n, int steps, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i];
  for (int k = 1; k < steps; k++) y[k * n + i] = sin(y[(k - 1) * n + i]) + x[i] * y[(k - 1) * n + i];
}

// case { args: { b: '&a' } }
__global__ void same_array_twice(int n, const double* __restrict__ a, const double* __restrict__ b, double* y) {
  THREAD(i);
  y[i] = a[i] * sin(b[i]) + b[n - 1 - i];
}

// case { grid: [2, 2], block: [20, 3], args: { y: '[6 * n]' } }
__global__ void unique_in_one_dimension(int n, const double* x, double* y) {
  THREAD(i);
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  y[row * n + i] = (row + 1) * x[i] * x[i];
}

// case { args: { a: 0, b: 0 }, gradient: { a: 1, b: 0 } }
__global__ void squared_norm_at_zero(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  double norm = sqrt(a[i] * a[i] + b[i] * b[i]);
  y[i] = norm * norm + a[i];
}

// case { args: { n: 2, a: 3, b: '0, 2' }, gradient: { a: '1, 0.5', b: '0, -0.75' } }
__global__ void guarded_division(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = b[i] != 0 ? a[i] / b[i] : a[i];
}

// case { args: { a: 0, b: 2 }, gradient: { a: 0, b: 4 } }
__global__ void infinite_slope_beside_zero_tangent(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = sqrt(a[i]) + cbrt(a[i]) + b[i] * b[i];
}

// case { args: { x: '[n] i', target: '[n] 2 * i', loss: '[1]' }, gradient: { x: 0, target: 0 }, vacuous: true }
__global__ void least_squares_optimum(int n, const double* x, const double* target, double* loss) {
  THREAD(i);
  double miss = 2 * x[i] - target[i];
  atomicAdd(loss, miss * miss);
}

__device__ double tape(double result_d, double result_b) { return result_d * sin(result_b); }

__global__ void colliding_names(int n, const double* x, const double* x_d, const double* x_b, double* y) {
  THREAD(i);
  double y_b = x[i] * x_b[i], y_d = tape(y_b, x_d[i]), kerngrad = 1;
  for (int t0 = 0; t0 < i % 4; t0++) kerngrad = cos(kerngrad * y_d);
  y[i] = y_b * kerngrad;
}

// An empty bounding box, whose length does not fit in an int.
// case { args: { low: 2147483647, high: -2147483648 } }
__global__ void empty_range(int n, int low, int high, const double* x, double* y) {
  THREAD(i);
  double sum = x[i];
  for (int k = low; k <= high; k++) sum += x[k % n] * x[i];
  y[i] = sum;
}

// Adding -1 to an unsigned index reaches the same element as subtracting 1.
// case { args: { y: '[2 * n]' } }
__global__ void unsigned_neighbour(int n, const double* x, double* y) {
  THREAD(i);
  const unsigned right = 2 * i + 1;
  const int left = -1;
  double before = y[right + left];
  y[right - 1] = before * x[i];
  y[right] = sin(y[right + left]);
}

// Every thread of a block stores the same value, and only one of them sees what it replaced.
// case { grid: 2, args: { state: '[2]', y: '[64]' } }
__global__ void all_update_one_element(double* state, double* y) {
  double old = state[blockIdx.x];
  __syncthreads();
  state[blockIdx.x] = sin(old);
  __syncthreads();
  y[blockIdx.x * blockDim.x + threadIdx.x] = cos(state[blockIdx.x] * threadIdx.x / 32);
}

// The adjoint could not take the addition back, so it follows the sum in a variable.
__global__ void input_added_to_and_read(int n, const double* x, double* y) {
  THREAD(i);
  atomicAdd(&y[i], x[i]);
  y[i] = sin(y[i]);
}

// One element is assigned first, which does not make the others scratch.
// case { args: { rows: '[4 * n] -1..1' } }
__global__ void input_beside_an_assigned_element(int n, const double* x, double* rows, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double* row = rows + 4 * i;
  row[2] = x[i];
  for (int k = 1; k <= n % 5 + 1; k += 2) row[k % 4] -= tanh(x[i]);
  y[i] = sin(row[1]) + row[i % 4];
}

// An exponential in a divisor overflows for most of the inputs.
// case { args: { x: '[n] -3000..1000' } }
// case { name: 'second order', args: { x: '[n] -3000..1000' }, with: { order: 2 }, modes: ['reverse'] }
__global__ void overflowing_divisor(int n, const double* x, const double* w, double* y) {
  THREAD(i);
  const double e = exp(-x[i]);
  y[i] = w[i] * w[i] * (1 / (1 + e) + x[i] / (1 + 0.5 * e) / 1000 + 3 / cosh(x[i]));
  y[i] += __drcp_rn(1 + exp2(-x[i]));
}

// The quotient is 0 here, and with it the derivative in the divisor, but not the second derivative.
// case { args: { x: '[n] 0' }, with: { order: 2 }, modes: ['reverse'] }
__global__ void swish_at_zero(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] / (1 + exp(-x[i]));
}
