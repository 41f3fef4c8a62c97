// A kernel that calls a generated adjoint. kerngrad then reads both, and batches them.
#pragma once
#include "path.cu"
#include "path.adjoint.cuh"

constexpr int kGreeks = 5;

// Writes a row of each path's payoff, then a row of its derivative by each of the five inputs.
__global__ void risk(int paths, int steps, unsigned seed, float spot, float strike, float vol, float rate,
                     float maturity, float* rows) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= paths) return;
  float payoff = 0, payoff_b = 1, by[kGreeks] = {};
  asian_path_b(path, steps, seed, spot, by[0], strike, by[1], vol, by[2], rate, by[3], maturity, by[4], payoff,
               payoff_b);
  rows[path] = payoff;
  for (int k = 0; k < kGreeks; k++) rows[(1 + k) * paths + path] = by[k];
}
