// The kernel of the small call, and the backward and the launchers that an extension has to bring with it.
#include <cuda_runtime.h>

__global__ void gain(int n, float k, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = k * tanhf(x[i]);
}

__global__ void gain_gradient(int n, float k, const float* x, const float* seed, float* gradient) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) gradient[i] = seed[i] * k * (1 - tanhf(x[i]) * tanhf(x[i]));
}

void launch_forward(int n, float k, const float* x, float* y, cudaStream_t stream) {
  gain<<<(n + 127) / 128, 128, 0, stream>>>(n, k, x, y);
}

void launch_backward(int n, float k, const float* x, const float* seed, float* gradient, cudaStream_t stream) {
  gain_gradient<<<(n + 127) / 128, 128, 0, stream>>>(n, k, x, seed, gradient);
}
