// Loops without a mark that data ends. Each gets its root's derivative, or fails as stops.cu describes.
#include "kernels.cu"

// It leaves the two ends alone, and raises a flag where it moves by more than the tolerance.
__global__ void jacobi(int n, double k, const double* x, const double* u, double* next, double tolerance, int* moved) {
  EACH(i, n - 2) {
    next[i + 1] = 0.4 * (u[i] + u[i + 2]) + sin(k * x[i]);
    if (fabs(next[i + 1] - u[i + 1]) > tolerance) *moved = 1;
  }
}

struct Jacobi {
  int n;
  double *u, *next = device_array<double>(n);
  int* flag = device_array<int>(1);
  Jacobi(int n, double* u) : n(n), u(u) { cudaMemcpy(next, u, n * sizeof(double), cudaMemcpyDeviceToDevice); }
  ~Jacobi() { cudaFree(next), cudaFree(flag); }

  bool moves(double k, const double* x, double tolerance) {
    int moved;
    jacobi<<<1, 1>>>(n, k, x, u, next, INFINITY, flag);
    cudaMemset(flag, 0, sizeof(int));
    jacobi<<<1, 1>>>(n, k, x, next, u, tolerance, flag);
    cudaMemcpy(&moved, flag, sizeof moved, cudaMemcpyDeviceToHost);
    return moved;
  }
  void start_at_root(double k, const double* x) {
    for (int step = 0; step < 45; step++) moves(k, x, 0);
    round_off<<<1, 1>>>(n, u, u);
  }
};

PROGRAM(a_flag_ends_a_cold_start) {
  Jacobi solver(n, state);
  while (solver.moves(k, x, 1e-9)) {}
  return 0;
}

PROGRAM(a_clock_ends_a_steady_state) {
  Jacobi solver(n, state);
  for (int step = 0; step < 45; step++) solver.moves(k, x, 0);
  for (double time = 0; time < 1; time += 0.13 * k) {
    add_to<<<1, 1>>>(n - 2, k - 0.8, x, state + 1);
    if (solver.moves(k, x, 10)) break;
  }
  return 0;
}

// fails: the loop at programs.cu:\d+ stopped at once
PROGRAM(a_flag_ends_a_warm_start) {
  Jacobi solver(n, state);
  solver.start_at_root(k, x);
  while (solver.moves(k, x, 1e-9)) {}
  return 0;
}

// fails: the loop at programs.cu:\d+ has come to rest, but its derivative has not
PROGRAM(a_warm_start_with_a_least_count) {
  Jacobi solver(n, state);
  solver.start_at_root(k, x);
  for (int step = 0; step < 99; step++)
    if (!solver.moves(k, x, 1e-9) && step >= 5) break;
  return 0;
}

// fails: has come to rest
PROGRAM(a_warm_start_with_a_wide_tolerance) {
  double root = floor(2e4 * k) / 1e4 + 2e-3;
  while (1e4 * fabs(0.5 * root - k) > 5) root = 0.95 * root + 0.1 * k;
  return root;
}

// fails: the test at programs.cu:\d+ skips a solver
PROGRAM(a_shortcut_round_a_solver) {
  double root = floor(sqrt(k) * 1e15) / 1e15 + 1e-14;
  if (fabs(root * root - k) < 1e-12) return root;
#pragma kerngrad root
  for (int step = 0; step < 9; step++) root -= (root * root - k) / (2 * root);
  return root;
}

PROGRAM(newton_without_a_mark) {
  double root = 1, residual = 1 - k;
  while (!(fabs(residual) < 1e-12)) root -= residual / (2 * root), residual = root * root - k;
  return root;
}

PROGRAM(a_solver_on_the_host_that_frees_its_work) {
  std::vector<double> u(20, 0.0);
  for (double change = 1; change > 1e-10;) {
    double* next = (double*)malloc(20 * sizeof(double));
    for (int i = 0; i < 20; i++) next[i] = 0.3 * cos(k * u[(i + 1) % 20] + i);
    change = 0;
    for (int i = 0; i < 20; i++) change += fabs(next[i] - u[i]), u[i] = next[i];
    free(next);
  }
  return u[3];
}

PROGRAM(a_residual_ends_a_warm_start) {
  for (int step = 0; step < 60; step++) sweep<<<1, 1>>>(n, 0, 1, 1, k, x, state);
  round_off<<<1, 1>>>(n, state, state);
  double now = energy(n, state), old = 0;
  for (int step = 0; fabs(now - old) > 1e-12 || step < 7; step++) {
    sweep<<<1, 1>>>(n, 0, 1, 1, k, x, state);
    old = now, now = energy(n, state);
  }
  return 0;
}

__global__ void shifted_laplacian(int n, const double* p, double* q) {
  EACH(i, n) q[i] = 3.5 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
}
__global__ void even_load(int n, double k, double* b) { EACH(i, n) b[i] = 1 + (i < n / 3) * (k - 0.8); }

// The iterations never leave the even functions, and the derivative is not one of them.
PROGRAM(conjugate_gradients_with_a_symmetry) {
  const int size = 40;
  double *u = device_array<double>(size), *r = device_array<double>(size), *p = device_array<double>(size);
  double *q = device_array<double>(size), *sum = device_array<double>(1), result;
  cudaMemset(u, 0, size * sizeof(double));
  even_load<<<1, 1>>>(size, k, r), even_load<<<1, 1>>>(size, k, p);
  for (double squared = dot(size, r, r, sum); squared > 1e-26;) {
    shifted_laplacian<<<1, 1>>>(size, p, q);
    const double alpha = squared / dot(size, p, q, sum), old = squared;
    add_to<<<1, 1>>>(size, alpha, p, u), add_to<<<1, 1>>>(size, -alpha, q, r);
    squared = dot(size, r, r, sum);
    turn<<<1, 1>>>(size, squared / old, r, p);
  }
  cudaMemcpy(&result, u + 12, sizeof result, cudaMemcpyDeviceToHost);
  for (double* each : {u, r, p, q, sum}) cudaFree(each);
  return result;
}

// fails: has come to rest
PROGRAM(a_correction_that_starts_at_zero) {
  const double guess = floor(2e9 * k) / 1e9 + 1e-8;
  double correction = 0, residual;
  for (int step = 0; step < 99; step++) {
    residual = k - 0.5 * (guess + correction);
    correction += 0.2 * residual;
    if (const bool is_small = 1e9 * fabs(residual) < 2) step = 99;
  }
  return guess + correction;
}

struct Relaxation {
  double change = 1;
  void step(int n, double k, const double* x, double* u) {
    if (change < 1e-9) return;
    const double old = energy(n, u);
    sweep<<<1, 1>>>(n, 0, 1, 1, k, x, u);
    change = fabs(energy(n, u) - old);
  }
};

// fails: skips a solver
PROGRAM(a_solver_that_idles) {
  Relaxation solver;
  for (int step = 0; step < 99; step++) solver.step(n, k, x, state);
  return 0;
}

// Next to its size, the temperature is as good as at rest in these two.
PROGRAM(the_time_that_is_left) {
  double temperature = 300, time = 0;
  while (5.05e-4 - time > 1e-9) {
    const double step = fmin(5.05e-4 - time, 3e-3 / temperature);
    temperature += 1e3 * step * (300 + k - temperature), time += step;
  }
  return temperature - 300;
}

// fails: has come to rest
PROGRAM(an_event_short_of_the_limit) {
  double temperature = 300;
  while (300.4 - temperature > 1e-3) temperature = 0.998 * temperature + 0.002 * (300 + k);
  return temperature;
}

// fails: has come to rest
PROGRAM(a_list_of_open_cells) {
  double root = floor(2e9 * k) / 1e9 + 1e-8;
  for (std::vector<int> open{0}; open.size() > 0;) {
    const double residual = k - 0.5 * root;
    root += 0.2 * residual;
    if (fabs(residual) < 2e-9) open.clear();
  }
  return root;
}

PROGRAM(one_trip_to_a_bound_in_a_table) {
  const int sweeps[] = {1, 2};
  double sum = 0;
  for (int level = 0; level < 2; level++)
    for (int step = 0; step < std::min(sweeps[level], n); step++) bend<<<1, 1>>>(n, k, state), sum += energy(n, state);
  return sum;
}
