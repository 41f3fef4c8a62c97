// One path of the benchmark's Asian call. As a __device__ function it has an adjoint that a kernel can call.
#pragma once
#include "../../kernels/asian.cu"

__device__ void asian_path(int path, int steps, unsigned seed, float spot, float strike, float vol, float rate,
                           float maturity, float& payoff) {
  float dt = maturity / steps, drift = (rate - 0.5f * vol * vol) * dt, shock = vol * sqrtf(dt);
  float s = spot, sum = 0.0f;
  for (int k = 0; k < steps; k++) {
    s *= expf(drift + shock * normal_draw(seed, path, k));
    sum += s;
  }
  payoff = expf(-rate * maturity) * fmaxf(sum / steps - strike, 0.0f);
}
