// Harder equations against differences, and the loops that are left alone, trap or are refused.
// defaults { args: { n: 5, a: '[n] 1..3', w: '[n] 0.5..1' }, tolerance: 1e-9 }
#include "cubic.cuh"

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

// case { grid: 1, block: 'n', args: { a: '[n + 2] 1..3' } }
__global__ void relaxation(int n, const double* a, double* y) {
  __shared__ double s[7];
  const int t = threadIdx.x + 1;
  for (int k = t - 1; k < n + 2; k += n) s[k] = a[k];
  __syncthreads();
  for (int k = 0; k < n; k++) {
    double mean = 0.5 * (s[t - 1] + s[t + 1]), next = mean < s[t] ? mean : s[t];
    __syncthreads();
    s[t] = next;
    __syncthreads();
  }
  y[t - 1] = s[t];
}

// case { fails: 'cubic.cuh:\\d+ stopped away from a root' }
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

// The forcing is too weak to show in the value, but not in its derivative.
// case { args: { a: '0' }, fails: 'stopped away from a root' }
__global__ void passive_state_that_never_rests(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1, sign = 1;
#pragma kerngrad root
  for (int k = 0; k < 60; k++) t = 0.3 * t + 1 + sign * a[i], sign = -sign;
  root[i] = t;
}

// case {}
__global__ void passive_state_that_comes_to_rest(int n, const double* a, double* root) {
  THREAD(i);
  double t = 1, load = 0, count = 0;
#pragma kerngrad root
  while (count < 90) t = 0.3 * t + load * a[i], load = 0.5 * load + 1, count += 1;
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

__global__ void sum_and_difference(int n, const double* a, double* root) {
  THREAD(i);
  double sum = 5, difference = 5;
  for (int k = 0; k < 60; k++) {
    double low = (sum - difference) / 2, high = (sum + difference) / 2, t = (low + high) / 2;
    if (t * t > 2 + a[i]) high = t;
    else low = t;
    sum = low + high, difference = high - low;
  }
  root[i] = sum / 2;
}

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

__global__ void bit_by_bit(int n, const double* a, double* y) {
  THREAD(i);
  long long root = 0;
  for (int bit = 51; bit >= 0; bit--) {
    double t = (root | 1ll << bit) * 0x1p-50;
    if (t * t < a[i]) root |= 1ll << bit;
  }
  y[i] = root * 0x1p-50 * a[i];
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
