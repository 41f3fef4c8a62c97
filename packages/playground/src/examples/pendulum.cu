// Any number of steps is reversed in a fixed amount of memory.
// Change how loops are reversed, and see what Explain says.
__global__ void swing(int n, int steps, float dt,
                      const float* length, float* angle) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float theta = angle[i], omega = 0;
  for (int step = 0; step < steps; step++) {
    omega -= dt * 9.81f / length[i] * sinf(theta);
    theta += dt * omega;
  }
  angle[i] = theta;
}
