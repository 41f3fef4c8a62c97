// defaults { args: { n: 128, threads: 64 } }
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <curand_kernel.h>

namespace cg = cooperative_groups;

__global__ void block_group(const double* x, double* y) {
  __shared__ double s[64];
  cg::thread_block block = cg::this_thread_block();
  int t = block.thread_rank(), i = blockIdx.x * block.size() + t;
  s[t] = sin(x[i]);
  block.sync();
  y[i] = s[63 - t] * x[i];
}

__global__ void tiles(const double* x, double* y) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = cg::reduce(tile, x[i] * x[i], cg::plus<double>());
  y[i] = tile.shfl_down(x[i], 1) / sum + tile.shfl(x[i], 2) * tile.thread_rank();
}

// case { args: { y: '[2]' } }
__global__ void cub_block_sum(const double* x, double* y) {
  using Reduce = cub::BlockReduce<double, 64>;
  __shared__ typename Reduce::TempStorage storage;
  double sum = Reduce(storage).Sum(exp(x[blockIdx.x * 64 + threadIdx.x]));
  if (threadIdx.x == 0) y[blockIdx.x] = log(sum);
}

// case { args: { y: '[4]' } }
__global__ void cub_warp_sum(const double* x, double* y) {
  __shared__ cub::WarpReduce<double>::TempStorage storage[2];
  int i = blockIdx.x * 64 + threadIdx.x;
  double sum = cub::WarpReduce<double>(storage[threadIdx.x / 32]).Sum(x[i] * x[i]);
  if (i % 32 == 0) y[i / 32] = sum * sum;
}

__global__ void random_walk(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(7, i, 0, &state);
  double v = 1;
  for (int k = 0; k < 5; k++) v += 0.1 * sin(v * x[(i + k) % 128]) * curand_normal_double(&state);
  y[i] = v;
}

// case { args: { n: 512, threads: 256 }, racecheckSkips: ['primal'] }
__global__ void wide_tiles(const double* x, double* y) {
  __shared__ cg::block_tile_memory<256> scratch;
  auto tile = cg::tiled_partition<128>(cg::this_thread_block(scratch));
  auto warp = cg::tiled_partition<32>(tile);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = cg::reduce(tile, x[i] * x[i], cg::plus<double>());
  double most = cg::reduce(tile, x[i], cg::greater<double>());
  y[i] = tile.shfl(sin(x[i]), 70) * x[i] / sum + most * warp.meta_group_rank();
  y[i] *= 1 + tile.any(i == 200) + 2 * tile.all(i != 300);
}

// The tiles of a block leave early, take other branches and make other numbers of iterations.
// case { args: { n: 512, threads: 256 }, racecheckSkips: ['primal'] }
__global__ void wide_tiles_apart(const double* x, double* y) {
  __shared__ cg::block_tile_memory<256> scratch;
  __shared__ double s[256];
  auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch));
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, which = tile.meta_group_rank();
  if (which == blockIdx.x) return;
  double v = x[i];
  for (int k = 0; k < which; k++) v = sin(v + 0.1 * cg::reduce(tile, v * x[i], cg::plus<double>()));
  if (which % 2) {
    s[t] = v;
    tile.sync();
    v *= s[t ^ 63];
  } else {
    v *= tile.shfl(v, 40);
  }
  y[i] = v;
}
