// A template with an active number, a Python keyword, dynamic shared memory and an array that is updated in place.
template <typename T>
__global__ void decay(int n, T lambda, T* __restrict__ u, int shift) {
  extern __shared__ double old[];
  old[threadIdx.x] = u[threadIdx.x];
  __syncthreads();
  u[threadIdx.x] *= exp(-lambda * old[(threadIdx.x + shift) % n]);
}
