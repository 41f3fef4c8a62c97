// Programs whose companions would be wrong, and fail instead. The comment before each is part of its message.
#include "kernels.cu"

__global__ void count_off(int n, int* count, double k, const double* x, double* u) {
  const int i = count[0]++ % n;
  u[i] = 0.2 * u[(i + 1) % n] + sin(k * x[i]);
}

// fails: the marked loop at programs.cu:\d+ stopped away from a root
PROGRAM(too_few_iterations) {
#pragma kerngrad root
  for (int step = 0; step < 8; step++) sweep<<<1, 1>>>(n, 0, 1, 0.3, k, x, state);
  return 0;
}

// fails: stopped away from a root
PROGRAM(steps_too_short_to_show) {
#pragma kerngrad root
  for (int step = 0; step < 8; step++) sweep<<<1, 1>>>(n, 0, 1, 1e-6, k, x, state);
  return 0;
}

// fails: stopped away from a root
PROGRAM(a_sum_has_no_root) {
  double sum = 0;
#pragma kerngrad root
  for (int step = 0; step < 80; step++) sum += k;
  return sum;
}

// fails: the derivative of the marked loop at programs.cu:\d+ does not converge
PROGRAM(a_root_whose_slope_overflows) {
  double root = 1;
#pragma kerngrad root
  for (int step = 0; step < 9; step++) root = 1e200 * (root - 1) + 1 + (k - floor(10 * k) / 10);
  return root;
}

// fails: the iterations of the marked loop at programs.cu:\d+ differ
PROGRAM(a_changing_relaxation_factor) {
#pragma kerngrad root
  for (int step = 0; step < 40; step++) sweep<<<1, 1>>>(n, 0, 1, 1 + 0.1 / (1 + step), k, x, state);
  return 0;
}

// fails: differ
PROGRAM(a_long_cycle_of_colours) {
#pragma kerngrad root
  for (int step = 0; step < 200; step++) sweep<<<1, 1>>>(n, step % 12 / 2, 6, 1, k, x, state);
  return 0;
}

// fails: differ
PROGRAM(a_counter_on_the_device) {
  int* count = device_array<int>(1);
  cudaMemset(count, 0, sizeof(int));
#pragma kerngrad root
  for (int step = 0; step < 6 * 20; step++) count_off<<<1, 1>>>(n, count, k, x, state);
  cudaFree(count);
  return 0;
}

// fails: differ
PROGRAM(a_coefficient_that_lags) {
  double root = 1, coefficient = 1;
#pragma kerngrad root
  for (int step = 0; step < 205; step++) {
    if (step % 10 == 0) coefficient = cos(0.1 * root);
    root = 0.1 * root + k * coefficient;
  }
  return root;
}

// fails: the loop at programs.cu:\d+ stopped at once
PROGRAM(a_solver_that_starts_at_its_root) {
  double root = floor(sqrt(k) * 1e15) / 1e15;
  while (fabs(root * root - k) > 1e-12) root -= (root * root - k) / (2 * root);
  return root;
}

// fails: exactly 0 at programs.cu:\d+
PROGRAM(a_term_below_a_threshold) {
  const double weight = k - 0.8;
  if (fabs(weight) > 1e-12) add_to<<<1, 1>>>(n, weight, x, state);
  return 0;
}

// fails: exactly 1 at programs.cu:\d+
PROGRAM(a_factor_of_one) {
  double factor = k / 0.8, result = energy(n, x);
  if (factor != 1) result *= factor;
  return result;
}

// fails: exactly 1 at programs.cu:\d+
PROGRAM(a_factor_of_one_in_a_conditional) {
  const double factor = k / 0.8, result = energy(n, x);
  return 2 * ((factor) != 1 ? (double)(result * factor) : result);
}

// fails: exactly 0 at programs.cu:\d+
PROGRAM(a_skip_that_a_flag_keeps) {
  const double weight = k - 0.8;
  const bool matters = fabs(weight) > 1e-12 && n > 0;
  if (matters) add_to<<<1, 1>>>(n, weight, x, state);
  return 0;
}

__global__ void set_far(long long offset, double* near) { near[offset] = 0; }

// fails: set_far: near points into another allocation
PROGRAM(a_pointer_into_a_neighbour) {
  double* neighbour = device_array<double>(n);
  set_far<<<1, 1>>>(state - (neighbour + 1), neighbour + 1);
  cudaFree(neighbour);
  return 0;
}
