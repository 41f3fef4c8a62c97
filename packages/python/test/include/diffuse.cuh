#pragma once

__global__ void diffuse(int n, double rate, const double* conductivity, const double* u, double* next) {
  int i = threadIdx.x;
  next[i] = u[i] + rate * conductivity[i] * (u[(i + 1) % n] - u[i]);
}

inline void step(int n, double rate, const double* conductivity, const double* u, double* next) {
  diffuse<<<1, n>>>(n, rate, conductivity, u, next);
}
