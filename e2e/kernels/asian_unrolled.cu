#include "asian.cu"

#define STEP(k) s = s * expf(drift + shock * normal_draw(seed, p, k)); sum += s;
#define STEPS_4(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3)
#define STEPS_12(k) STEPS_4(k) STEPS_4(k + 4) STEPS_4(k + 8)
#define STEPS_36(k) STEPS_12(k) STEPS_12(k + 12) STEPS_12(k + 24)

// The Asian call with its 252 steps written out, as a code generator would leave them.
__global__ void asian_unrolled(int paths, unsigned seed, float spot, float strike, float vol, float rate,
                               float maturity, float* payoff) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= paths) return;
  float dt = maturity / 252;
  float drift = (rate - 0.5f * vol * vol) * dt;
  float shock = vol * sqrtf(dt);
  float s = spot, sum = 0.0f;
  STEPS_36(0) STEPS_36(36) STEPS_36(72) STEPS_36(108) STEPS_36(144) STEPS_36(180) STEPS_36(216)
  payoff[p] = expf(-rate * maturity) * fmaxf(sum / 252 - strike, 0.0f);
}
