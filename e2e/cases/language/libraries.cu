#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda_fp16.h>
#include <curand_kernel.h>

#include "../thread.cuh"

// case { tolerance: 0.02, dotTolerance: 0.02 }
__global__ void half_pairs(int n, const __half2* x, __half2* y) {
  THREAD(i);
  float2 v = __half22float2(x[i]);
  y[i] = __floats2half2_rn(v.x * v.y, __low2float(x[i]) + 2 * __half2float(x[i].y));
}

// case { tolerance: 0.02, dotTolerance: 0.02, args: { x: '[n] 0.2..1' } }
__global__ void pair_functions(int n, const __half2* x, __half2* y) {
  THREAD(i);
  y[i] = __hmax2(h2sqrt(__lowhigh2highlow(x[i])), -x[i]) * __high2half2(x[i]);
}

__global__ void random_vectors(int n, const float* x, float* y) {
  THREAD(i);
  curandStatePhilox4_32_10_t state;
  curand_init(7, i, 0, &state);
  float v = x[i];
  for (int k = 0; k < 3; k++) {
    float4 draws = curand_uniform4(&state);
    v = sinf(v * draws.x) + draws.w * x[i];
  }
  y[i] = v;
}

__device__ double times(double a, double b) { return a * b; }

// case { args: { n: 64 } }
__global__ void group_reductions(int n, const double* x, double* y) {
  namespace cg = cooperative_groups;
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  int i = block.group_index().x * block.size() + tile.meta_group_rank() * tile.size() + tile.thread_rank();
  y[i] = cg::reduce(tile, x[i] + 1.5, times) + cg::reduce(tile, x[i], cg::greater<double>{});
}

namespace kerngrad {
template <class T>
__device__ T stop_gradient(T value) {
  return value;
}
}  // namespace kerngrad

// Differences see through it, and so they must disagree with the zero that was asked for.
// case { fails: 'the tangent of y.* is 0, not' }
__global__ void stopped(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = kerngrad::stop_gradient(x[i] * x[i]);
}

// case { args: { n: 128, threads: 64 } }
__global__ void block_scans(int n, const double* x, double* y) {
  using Scan = cub::BlockScan<double, 64>;
  __shared__ Scan::TempStorage storage;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double v = x[i], before, total;
  Scan(storage).ExclusiveSum(v * v, before, total);
  __syncthreads();
  Scan(storage).InclusiveSum(v, v);
  y[i] = before / total * v;
}
