// Loops that resemble a solver, and are differentiated as they ran.
// defaults { args: { n: 5, x: '[n] 0.1..0.9' }, tolerance: 1e-9 }
#include "../thread.cuh"

__global__ void out_of_trips(int n, const double* x, double* y) {
  THREAD(i);
  double t = 1;
  for (int k = 0; k < 12; k++) {
    double step = 0.4 * (t * t - x[i]) / t;
    if (fabs(step) < 1e-15) break;
    t -= 0.5 * step;
  }
  y[i] = t;
}

// case { args: { radius: 0.004 } }
__global__ void within_a_radius(int n, double radius, const double* x, double* y) {
  THREAD(i);
  double t = 2;
  while (fabs(t - x[i]) > radius) t += 0.3 * (x[i] - t);
  y[i] = t;
}

__global__ void reduced_arguments(int n, const double* x, double* y) {
  THREAD(i);
  double t = x[i], scale = 1, u = x[i];
  while (fabs(t - 1) > 1e-3) t = sqrt(t), scale *= 2;
  int halvings = 0;
  for (; fabs(u) > 1e-3; halvings++) u *= 0.5;
  double power = 1 + u;
  while (halvings--) power *= power;
  y[i] = scale * (t - 1) + power;
}

__global__ void table(int n, const double* x, double* y) {
  THREAD(i);
  double low = 0, high = 4;
  for (int k = 0; k < 3; k++) {
    double middle = 0.5 * (low + high);
    if (4 * x[i] < middle) high = middle;
    else low = middle;
  }
  double t = (4 * x[i] - low) / (high - low);
  y[i] = (1 - t) * sin(low) + t * sin(high);
}

__device__ void descend(double v, int depth, double& low, double& high) {
  for (int k = 0; k < depth; k++) {
    double middle = 0.5 * (low + high);
    if (v < middle) high = middle;
    else low = middle;
  }
}

// case { each: { depth: [2, 16, 40] }, gradient: { x: 'pow(2, depth)' } }
__global__ void tree(int n, int depth, const double* x, double* y) {
  THREAD(i);
  double low = 0, high = 1;
  descend(x[i], depth, low, high);
  y[i] = (x[i] - low) / (high - low);
}

// A coarse cell's edge does not move with the point. A search that runs to the end finds the point itself.
// case { each: { depth: [3, 16, 55] }, gradient: { x: 'depth < 50 ? 2 : 3' } }
__global__ void cell_edge(int n, int depth, const double* x, double* y) {
  THREAD(i);
  double low = 0, high = 1;
  descend(x[i], depth, low, high);
  y[i] = low + 2 * x[i];
}

// case { args: { z: '[n] 0.1..0.9' }, gradient: { x: 65536, z: 131072 } }
__global__ void quadtree(int n, const double* x, const double* z, double* y) {
  THREAD(i);
  double cx = 0.5, cz = 0.5, half = 0.5;
  for (int k = 0; k < 16; k++) {
    half *= 0.5;
    cx += x[i] < cx ? -half : half;
    cz += z[i] < cz ? -half : half;
  }
  y[i] = 65536 * (x[i] - cx) + 131072 * (z[i] - cz);
}

__global__ void inverse_by_interpolation(int n, const double* x, double* y) {
  THREAD(i);
  double low = 0, high = 1;
  for (int k = 0; k < 4; k++) {
    double middle = 0.5 * (low + high);
    if (middle * middle < x[i]) low = middle;
    else high = middle;
  }
  y[i] = low + (high - low) * (x[i] - low * low) / (high * high - low * low);
}

// case { args: { knots: '0, 0.05, 0.3, 0.55, 1' } }
__global__ void float_indices(int n, const double* knots, const double* x, double* y) {
  THREAD(i);
  double low = 0, high = 4;
  while (high - low > 1) {
    double middle = floor(0.5 * (low + high));
    if (knots[(int)middle] < x[i]) low = middle;
    else high = middle;
  }
  y[i] = low + (x[i] - knots[(int)low]) / (knots[(int)high] - knots[(int)low]);
}
