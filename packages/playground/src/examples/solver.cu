#include <utility>

__global__ void diffuse(int n, const float* u, float* next) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) next[i] = u[i] + 0.1f * u[i] * (u[(i + 1) % n] - u[i]);
}

// The adjoint of a host function records its launches, and reverses them
// from checkpoints.
void simulate(int n, int steps, const float* start, float* end) {
  const size_t bytes = n * sizeof(float);
  float *u, *next;
  cudaMalloc(&u, bytes);
  cudaMalloc(&next, bytes);
  cudaMemcpy(u, start, bytes, cudaMemcpyDeviceToDevice);
  for (int step = 0; step < steps; step++) {
    diffuse<<<(n + 127) / 128, 128>>>(n, u, next);
    std::swap(u, next);
  }
  cudaMemcpy(end, u, bytes, cudaMemcpyDeviceToDevice);
  cudaFree(u);
  cudaFree(next);
}
