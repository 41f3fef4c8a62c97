// Loops that find roots. Most start at their root, so the derivative of their iterations as they ran is far from its.
#include "kernels.cu"

__global__ void relax(int n, double k, const double* x, const double* u, double* next) {
  EACH(i, n - 2) next[i + 1] = 0.45 * (u[i] + u[i + 2]) + 0.1 * sin(k * x[i] * u[i + 1]);
}

PROGRAM(a_root_between_fixed_ends) {
  double *u = device_array<double>(n), *next = device_array<double>(n);
  for (int pass = 0; pass < 2; pass++) {
    if (pass == 0) cudaMemcpy(u, state, n * sizeof(double), cudaMemcpyDeviceToDevice);
    cudaMemcpy(next, u, n * sizeof(double), cudaMemcpyDeviceToDevice);
#pragma kerngrad root
    for (int step = 0; step < (pass == 0 ? 201 : 5); step++) {
      relax<<<1, 2>>>(n, k, x, u, next);
      std::swap(u, next);
    }
    if (pass == 1) break;
    round_off<<<1, 2>>>(n, u, u);
    for (int end : {0, n - 1}) cudaMemcpy(u + end, state + end, sizeof(double), cudaMemcpyDeviceToDevice);
  }
  cudaMemcpy(state, u, n * sizeof(double), cudaMemcpyDeviceToDevice);
  cudaFree(u), cudaFree(next);
  return 0;
}

inline double couple(int n, double k, const double* x, double* u, double level, int least) {
  std::vector<double> history;
  int step = 0;
#pragma kerngrad root
  while (true) {
    double* work = device_array<double>(n);
    mix<<<1, 2>>>(n, u, x, work);
    ramp<<<1, 2>>>(n, 0.2 * level, u);
    add_to<<<1, 2>>>(n, 0.2 * k, work, u);
    cudaFree(work);
    const double next = 1 / (1 + 0.1 * energy(n, u));
    history.push_back(fabs(next - level));
    level = next;
    if (++step >= least && history.back() < 1e-15) return level;
  }
}

PROGRAM(a_root_on_both_sides) {
  const double level = couple(n, k, x, state, k, 30);
  round_off<<<1, 2>>>(n, state, state);
  return couple(n, k, x, state, floor(ldexp(1.0, 60) * level) / ldexp(1.0, 60), 5);
}

__global__ void stiffness(int n, const double* x, const double* p, double* q) {
  EACH(i, n) q[i] = (2 + 0.1 * x[i % 6]) * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
}

inline void solve(int n, const double* x, const double* b, double* u, int least) {
  double *r = device_array<double>(n), *p = device_array<double>(n), *q = device_array<double>(n), *sum = device_array<double>(1);
  stiffness<<<1, 1>>>(n, x, u, r);
  turn<<<1, 1>>>(n, -1, b, r);
  cudaMemcpy(p, r, n * sizeof(double), cudaMemcpyDeviceToDevice);
  double squared = dot(n, r, r, sum);
#pragma kerngrad root
  for (int step = 0; step < least || squared > 1e-26; step++) {
    stiffness<<<1, 1>>>(n, x, p, q);
    const double alpha = squared / dot(n, p, q, sum), old = squared;
    add_to<<<1, 1>>>(n, alpha, p, u);
    add_to<<<1, 1>>>(n, -alpha, q, r);
    squared = dot(n, r, r, sum);
    turn<<<1, 1>>>(n, squared / old, r, p);
  }
  cudaFree(r), cudaFree(p), cudaFree(q), cudaFree(sum);
}

PROGRAM(conjugate_gradients_from_their_solution) {
  const int size = 24;
  double *b = device_array<double>(size), *u = device_array<double>(size);
  ramp<<<1, 1>>>(size, 0.1 * k, b);
  add_to<<<1, 1>>>(n, 1, state, b);
  cudaMemset(u, 0, size * sizeof(double));
  solve(size, x, b, u, 5);
  round_off<<<1, 1>>>(size, u, u);
  solve(size, x, b, u, 5);
  const double result = 1e-3 * energy(size, u);
  cudaFree(b), cudaFree(u);
  return result;
}

PROGRAM(a_root_in_each_time_step) {
  std::vector<double> y(20, 0.5), next(20);
  double* old = device_array<double>(n);
  for (int time = 0; time < 3; time++) {
    cudaMemcpy(old, state, n * sizeof(double), cudaMemcpyDeviceToDevice);
    const double load = 0.1 * energy(n, old);
    int sweep = 0;
#pragma kerngrad root
    do {
      for (int i = 0; i < 20; i++) next[i] = 0.1 * cos(y[(i + 1) % 20] * k + load + i);
      y.swap(next);
      mix<<<1, 1>>>(n, old, x, state);
      add_to<<<1, 1>>>(n, y[3], old, state);
    } while (++sweep < 16);
  }
  cudaFree(old);
  return y[7];
}

// The second pass starts at the root, and looks at its progress now and then.
PROGRAM(colours_in_turn) {
  double progress = 0;
  for (const int count : {240, 25}) {
    round_off<<<1, 1>>>(n, state, state);
#pragma kerngrad root
    for (int step = 0; step < count && progress >= 0; step++) {
      sweep<<<1, 1>>>(n, step % 6, 6, fmin(1.0, 0.5 + 0.1 * step), k, x, state);
      if (step % 10 == 0) progress = energy(n, state);
    }
  }
  return 0;
}

PROGRAM(a_root_that_passes_through_the_host) {
  double u[6];
  for (const int count : {60, 6}) {
    round_off<<<1, 1>>>(n, state, state);
#pragma kerngrad root
    for (int step = 0; step < count; step++) {
      cudaMemcpy(u, state, sizeof u, cudaMemcpyDeviceToHost);
      for (double& each : u) each = 0.5 * cos(k * each);
      cudaMemcpy(state, u, sizeof u, cudaMemcpyHostToDevice);
    }
  }
  return 0;
}

PROGRAM(marks_that_allow_more) {
  double root = 2, cooled = 1e-4 * k;
#pragma kerngrad root 2
  for (int step = 0; step < 5; step++) root = 0.9 * root + 0.1 * k;
#pragma kerngrad no-root
  while (cooled > 1e-3) cooled *= 0.5;
  // The loop fell short of its root by this much.
  return root - pow(0.9, 5) * floor((2 - k) * 1e15) / 1e15 + cooled;
}

// The inner solver makes another number of iterations each time.
PROGRAM(newton_with_an_inner_solver) {
  double root = 1;
  for (const int count : {9, 8}) {
    root = floor(ldexp(1.0, 60) * root) / ldexp(1.0, 60) + 1e-9;
#pragma kerngrad root
    for (int step = 0; step < count; step++) {
      const double residual = 2 * root + sin(root) - k;
      double change = 0, error = residual;
      for (int trips = 0; trips < 2 || fabs(error) > 1e-13 + 1e-2 * fabs(residual); trips++) {
        change += 0.25 * error;
        error = residual - (2 + cos(root)) * change;
      }
      root -= change;
    }
  }
  double largest = 0;
  for (const double error : {root - root, 0.1 * root})
    if (fabs(error) > largest) largest = fabs(error);
  return root + largest;
}
