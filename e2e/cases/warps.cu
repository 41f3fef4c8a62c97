// defaults { args: { n: 128, threads: 64 } }
#define ALL 0xffffffffu

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// case { each: { width: [32, 8] } }
__global__ void four_shuffles(int width, const double* x, double* up, double* down, double* across, double* picked) {
  int i = thread_index();
  double v = sin(x[i]);
  up[i] = v * __shfl_up_sync(ALL, v, 3, width);
  down[i] = v * __shfl_down_sync(ALL, v, 5, width);
  across[i] = v * __shfl_xor_sync(ALL, v, 9, width);
  picked[i] = v * __shfl_sync(ALL, v, i * i + 3, width);
}

__global__ void broadcast(const float* x, float* y) {
  int i = thread_index();
  y[i] = x[i] * __shfl_sync(ALL, expf(x[i]), 7);
}

// case { args: { n: 100, y: '[1]' }, each: { threads: [32, 1024] } }
__global__ void warp_sum_to_atomic(int n, const double* x, double* y) {
  int i = thread_index();
  double v = i < n ? x[i] * x[i] : 0;
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_down_sync(ALL, v, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(y, v);
}

__global__ void warp_maximum(const double* x, double* y) {
  int i = thread_index();
  double top = x[i];
  for (int offset = 16; offset > 0; offset /= 2) top = fmax(top, __shfl_xor_sync(ALL, top, offset));
  y[i] = exp(x[i] - top);
}

// case { args: { x: '0.7..1.3' } }
__global__ void warp_product_scan(const double* x, double* y) {
  int i = thread_index();
  double v = x[i];
  for (int offset = 1; offset < 32; offset *= 2) {
    double before = __shfl_up_sync(ALL, v, offset);
    if (threadIdx.x % 32 >= offset) v *= before;
  }
  y[i] = v;
}

__global__ void shuffles_in_branches(const double* x, double* y) {
  int i = thread_index();
  double v = x[i];
  if (threadIdx.x % 32 < 16) v *= __shfl_xor_sync(0x0000ffffu, v, 3);
  else v += sin(__shfl_sync(0xffff0000u, v, 20));
  y[i] = v;
}

// case { args: { n: 77 }, each: { threads: [1, 33, 64] } }
__global__ void mask_from_ballot(int n, const double* x, double* y) {
  int i = thread_index(), lanes = min(32, blockDim.x - threadIdx.x / 32 * 32);
  unsigned mask = __ballot_sync(ALL >> (32 - lanes), i < n);
  if (i >= n) return;
  y[i] = x[i] * __shfl_sync(mask, sin(x[i]), 31 - __clz(mask));
}

__global__ void votes(const double* x, double* y) {
  int i = thread_index();
  double v = x[i];
  for (int k = 0; __any_sync(ALL, k < i % 5); k++) v = cos(v) * x[i];
  y[i] = __all_sync(ALL, i < 70) ? v : v * __popc(__ballot_sync(ALL, i % 3));
}

// case { args: { y: '[n / 32]' } }
__global__ void syncwarp_reduction(const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  s[t] = exp(x[thread_index()]);
  for (int offset = 16; offset > 0; offset /= 2) {
    __syncwarp();
    if (t % 32 < offset) s[t] += s[t + offset];
  }
  if (t % 32 == 0) y[thread_index() / 32] = log(s[t]);
}

// case { grid: 1, block: [8, 8], args: { n: 64 } }
__global__ void rows_of_a_warp(const double* x, double* y) {
  int i = threadIdx.y * 8 + threadIdx.x;
  double sum = x[i] * x[threadIdx.y];
  for (int offset = 4; offset > 0; offset /= 2) sum += __shfl_xor_sync(ALL, sum, offset, 8);
  y[i] = sum * x[i];
}

// Of 32 lanes, 10 leave 2 when divided by 3 and 11 leave each of the others. The ranks add up to 496.
// case { grid: 1, block: 64, args: { x: '[64]', y: '[64]' }, gradient: { x: '[64] 496 + 11 - (i % 32 % 3 == 2)' } }
__global__ void matches(const double* x, double* y) {
  const int lane = threadIdx.x % 32;
  y[threadIdx.x] = x[threadIdx.x] * (__popc(__match_any_sync(ALL, lane % 3)) + __reduce_add_sync(ALL, lane));
}
