// A whole program, as users' files are.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

// case { wrt: ['a', 'x'], of: ['y'] }
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  std::vector<float> host(256, 1.0f);
  float* device;
  cudaMalloc(&device, 2 * host.size() * sizeof(float));
  cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  saxpy<<<2, 128>>>(256, 2.0f, device, device + 256);
  std::printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
