#pragma once
#include "../thread.cuh"

__device__ double residual(double t, double a) { return t * t * t + a * t - 5; }
__device__ double slope(double t, double a) { return 3 * t * t + a; }

__device__ double bisect(double a, double low, double high) {
  for (int k = 0; k < 60; k++) {
    double t = 0.5 * (low + high), r = residual(t, a);
    if (r == 0) return t;
    if (r < 0) low = t;
    else high = t;
  }
  return 0.5 * (low + high);
}
