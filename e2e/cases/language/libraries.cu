#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda/std/functional>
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

// case { gradient: { x: 0 }, vacuous: true }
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

// case { args: { n: 128, threads: 64 } }
__global__ void warp_scans(int n, const double* x, double* y) {
  using Scan = cub::WarpScan<double, 16>;
  __shared__ Scan::TempStorage storage[4];
  Scan scan(storage[threadIdx.x / 16]);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double before, total, top;
  scan.ExclusiveSum(x[i] * x[i], before, total);
  scan.InclusiveScan(x[i], top, [](double a, double b) { return fmax(a, b); });
  y[i] = before / total * top + scan.Broadcast(x[i], 3);
}

// case { grid: 1, block: 64, args: { n: 64 } }
__global__ void cub_arg_max(int n, const double* x, double* y) {
  using Pair = cub::KeyValuePair<int, double>;
  using Reduce = cub::BlockReduce<Pair, 64>;
  __shared__ Reduce::TempStorage storage;
  Pair best = Reduce(storage).Reduce(Pair(threadIdx.x, sin(x[threadIdx.x])), cub::ArgMax());
  if (threadIdx.x == 0) y[best.key] = best.value * x[0];
}

// Steps of the form h -> a * h + b, whose composition does not commute.
struct Compose {
  __device__ double2 operator()(const double2& first, const double2& then) const {
    return {then.x * first.x, then.x * first.y + then.y};
  }
};
struct Carry {
  double2 sofar;
  __device__ double2 operator()(double2 chunk) {
    double2 before = sofar;
    sofar = Compose()(sofar, chunk);
    return before;
  }
};

// case { grid: 1, block: 64, args: { n: 300 } }
__global__ void chunked_recurrence(int n, const double* a, const double* b, double* y) {
  using Load = cub::BlockLoad<double, 64, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<double, 64, 2, cub::BLOCK_STORE_TRANSPOSE>;
  using Scan = cub::BlockScan<double2, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    Load::TempStorage load;
    Store::TempStorage store;
  } transfers;
  __shared__ Scan::TempStorage scan;
  Carry carry{{1, 0}};
  for (int start = 0; start < n; start += 128) {
    double as[2], bs[2];
    Load(transfers.load).Load(a + start, as, n - start, 1.0);
    __syncthreads();
    Load(transfers.load).Load(b + start, bs, n - start, 0.0);
    double2 steps[2] = {{as[0], bs[0]}, {as[1], bs[1]}};
    Scan(scan).InclusiveScan(steps, steps, Compose(), carry);
    double states[2] = {steps[0].y, steps[1].y};
    __syncthreads();
    Store(transfers.store).Store(y + start, states, n - start);
    __syncthreads();
  }
}

// case { grid: 1, block: 64, sharedBytes: 1024, args: { n: 128 } }
__global__ void storage_in_dynamic_memory(int n, const double* x, double* y) {
  using Scan = cub::BlockScan<double, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  extern __shared__ __align__(32) char bytes[];
  double items[2], total;
  cub::BlockLoad<double, 64, 2, cub::BLOCK_LOAD_STRIPED>().Load(x, items);
  Scan(reinterpret_cast<Scan::TempStorage&>(bytes)).ExclusiveScan(items, items, x[0], cuda::std::plus<double>(), total);
  items[1] *= total;
  cub::BlockStore<double, 64, 2>().Store(y, items);
}

// case { tolerance: 0.02, dotTolerance: 0.02 }
__global__ void pair_comparisons(int n, const __half2* x, __half2* y) {
  THREAD(i);
  const __half2 zero = __float2half2_rn(0);
  y[i] = __hbgt2(x[i], zero) ? x[i] * x[i] : __hgt2(x[i], zero) * x[i];
}

// case { tolerance: 0.02, dotTolerance: 0.02, args: { n: 64 } }
__global__ void pair_shuffles(int n, const __half2* x, __half2* y) {
  THREAD(i);
  const __half2 other = __shfl_xor_sync(0xffffffff, x[i], 1);
  y[i] = __half2(other.y, other.x) * x[i];
}
