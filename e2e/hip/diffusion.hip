// A host function in HIP, whose kernels are right for wavefronts of any size.
#include <hip/hip_runtime.h>
#include <utility>

template <typename T, int Reach>
__global__ void diffuse(int n, T rate, const T* u, T* next) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) next[i] = u[i] + rate * sin(u[(i + Reach) % n] - u[i]);
}

__global__ void add_squares(int n, const double* u, double* sum) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, u[i] * u[i]);
}

double energy(int n, double rate, const double* start) {
  double *u, *next, *sum, result;
  const size_t bytes = n * sizeof(double);
  hipError_t status = hipMalloc(&u, bytes);
  if (status == hipSuccess) status = hipMalloc(&next, bytes);
  if (status == hipSuccess) status = hipMalloc(&sum, sizeof result);
  if (status != hipSuccess) return 0;
  (void)hipMemcpy(u, start, bytes, hipMemcpyDeviceToDevice);
  (void)hipMemset(sum, 0, sizeof result);
  for (int step = 0; step < 5; step++) {
    hipLaunchKernelGGL((diffuse<double, 1>), dim3(1), dim3(128), 0, 0, n, rate, u, next);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(diffuse<double, 2>), 1, 128, 0, 0, n, rate, next, u);
  }
  add_squares<<<1, 128>>>(n, u, sum);
  (void)hipMemcpy(&result, sum, sizeof result, hipMemcpyDeviceToHost);
  (void)hipFree(u), (void)hipFree(next), (void)hipFree(sum);
  return result;
}
