// An adjoint runs the kernel again, and the threads may then take other
// slots. So it is refused, with a remedy: try it.
__global__ void compact(int n, const float* x, int* count, float* kept) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] > 0) kept[atomicAdd(count, 1)] = sqrtf(x[i]);
}
