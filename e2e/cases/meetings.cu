// Threads that meet at different calls of a barrier or a shuffle, where the calls cannot be paired. Companions trap
// when that happens, and are right when the same branches leave the threads together.
#include <cooperative_groups.h>

#define ALL 0xffffffffu

namespace cg = cooperative_groups;

// defaults { grid: 1, block: 64, args: { n: 2, '*': '[64]' } }

// case { fails: 'threads on different paths meet at meetings.cu:\\d+' }
// case { name: 'tangent', modes: ['forward'], fails: 'threads on different paths meet' }
// case { name: 'pullback', modes: ['pullback'], fails: 'threads on different paths meet' }
__global__ void consumer_first(const double* x, double* y) {
  __shared__ double s[32];
  int t = threadIdx.x, warp = t / 32;
  double v = x[t];
  if (warp == 0) {
    __syncthreads();
    y[t] = s[t] * v;
  }
  if (warp == 1) {
    s[t - 32] = v * v;
    __syncthreads();
  }
}

// case { name: 'split', args: { first: 32 }, modes: ['reverse'], fails: 'threads on different paths meet' }
// case { name: 'together', args: { first: 64 } }
__global__ void two_branches(int n, int first, const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  double v = x[t];
  if (t < first)
    for (int k = 0; k < n; k++) {
      s[t] = v = sin(v);
      __syncthreads();
      __syncthreads();
    }
  if (t >= first)
    for (int k = 0; k < n; k++) {
      __syncthreads();
      v *= s[t - first];
      __syncthreads();
    }
  y[t] = v;
}

// case { name: 'split', args: { group: 32 }, fails: 'threads on different paths meet' }
// case { name: 'together', args: { n: 4, group: 64 } }
__global__ void barrier_on_different_trips(int n, int group, const double* x, double* y) {
  __shared__ double s[4][64];
  int t = threadIdx.x;
  double v = x[t];
  for (int k = 0; k < n; k++)
    if ((k + t / group) % 2) {
      s[k / 2][t] = sin(v);
      __syncthreads();
      v *= s[k / 2][63 - t];
    }
  y[t] = v;
}

// case { name: 'split', args: { first: 16 }, fails: 'threads on different paths meet' }
// case { name: 'together', args: { first: 0 }, racecheckSkips: ['primal'] }
__global__ void volatile_halves(int n, int first, const double* x, double* y) {
  __shared__ volatile double s[64];
  int t = threadIdx.x;
  double v = x[t];
  if (t % 32 < first) {
    for (int k = 0; k < n; k++) {
      s[t] = v;
      __syncwarp();
      v *= sin(s[t ^ 16]);
      __syncwarp();
    }
  } else {
    for (int k = 0; k < n; k++) {
      s[t] = v * v;
      __syncwarp();
      v += s[t ^ 16];
      __syncwarp();
    }
  }
  y[t] = v;
}

// The shuffle that ends one iteration meets the one that starts the next.
// case { name: 'split', args: { group: 1 }, fails: 'threads on different paths meet' }
// case { name: 'together', args: { group: 32 } }
__global__ void across_a_trip_with_a_barrier(int n, int group, const double* x, double* y) {
  int t = threadIdx.x, part = t / group % 2;
  double v = x[t];
  for (int k = 0; k < n; k++) {
    if (part == 0 && k > 0) v *= cos(__shfl_xor_sync(ALL, v, 1));
    __syncthreads();
    if (part == 1 && k < n - 1) v += sin(__shfl_xor_sync(ALL, v, 1));
  }
  y[t] = v;
}

// case { name: 'split', modes: ['forward'], args: { group: 1, lock: '[1] 0' }, fails: 'threads on different paths meet' }
// case { name: 'together', modes: ['forward'], args: { group: 32, lock: '[1] 0' } }
__global__ void with_a_lock(int group, int* lock, const double* x, double* y) {
  int t = threadIdx.x, part = t / group % 2;
  double v = x[t];
  if (part == 0) v *= __shfl_xor_sync(ALL, 2.0 + t, 1);
  if (part == 1) v += __shfl_xor_sync(ALL, sin(v), 1);
  y[t] = v;
  if (t == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    atomicExch(lock, 0);
  }
}

// case { name: 'split', block: 128, args: { group: 32, '*': '[128]' }, fails: 'threads on different paths meet' }
// case { name: 'together', block: 128, args: { group: 64, '*': '[128]' }, racecheckSkips: ['primal'] }
__global__ void wide_tiles(int group, const double* x, double* y) {
  __shared__ cg::block_tile_memory<128> memory;
  __shared__ double s[128];
  auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  int t = threadIdx.x, part = t / group % 2;
  if (part == 0) {
    s[t] = sin(x[t]);
    tile.sync();
    y[t] = s[t ^ 32] * x[t];
  }
  if (part == 1) {
    s[t] = exp(x[t]);
    tile.sync();
    y[t] = s[t ^ 32] * x[t];
  }
}

// A barrier waits for the threads that skip it to return.
// case { args: { first: 32 } }
// case { name: 'pullback', args: { first: 32 }, modes: ['pullback'] }
__global__ void skippers_write(int first, const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  if (t < first) {
    s[t] = x[t];
    __syncthreads();
    y[t] = s[0] * s[63 - t];
  } else {
    s[t] = x[t] * x[t];
  }
}

// case { name: 'split', args: { first: 32 }, fails: 'threads on different paths meet' }
// case { name: 'tangent', args: { first: 32 }, modes: ['forward'], fails: 'threads on different paths meet' }
// case { name: 'together', args: { first: 64 } }
__global__ void skippers_write_later(int first, const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  if (t < first) {
    s[t] = x[t];
    __syncthreads();
    y[t] = s[0] * s[63 - t];
  }
  if (t >= first) s[t] = x[t] * x[t];
}
