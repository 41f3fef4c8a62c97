// The adjoint of `gain` is a sum over all threads, and that of `x` has one writer.
__global__ void activate(int n, float gain, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = gain * x[i] / (1 + expf(-x[i]));
}
