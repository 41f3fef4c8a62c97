// Kernels whose blocks meet at the grid's barrier.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// defaults { args: { n: 70 }, of: ['y', 'work'], probes: false }

// case { name: 'pullback', modes: ['pullback'], path: 'per-thread' }
// case { name: 'stated', args: { n: 2, x: '2, 3', threads: 1 }, seeds: { y: '1, 10', work: '0, 0' }, gradient: { x: '129, 52' } }
__global__ void mirrored(int n, const double* x, double* work, double* y) {
  cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  if (i < n) work[i] = x[i] * x[i];
  grid.sync();
  if (i < n) y[i] = work[n - 1 - i] * x[i];
}

// Each block keeps its tile in shared memory, and the last threads leave before the barrier.
// case { args: { n: 70, work: '[3]' } }
__global__ void normalized(int n, const double* x, double* work, double* y) {
  __shared__ double tile[32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  tile[threadIdx.x] = exp(x[i]);
  __syncthreads();
  const int count = min(32, n - 32 * (int)blockIdx.x);
  if (threadIdx.x == 0) {
    double sum = 0;
    for (int k = 0; k < count; k++) sum += tile[k];
    work[blockIdx.x] = sum;
  }
  cg::sync(cg::this_grid());
  double total = 0;
  for (int k = 0; k < gridDim.x; k++) total += work[k];
  y[i] = tile[count - 1 - threadIdx.x] / total;
}

// case { args: { n: 70, work: '[1]' } }
__global__ void atomic_norm(int n, const double* x, double* work, double* y) {
  cg::grid_group grid = cg::this_grid();
  if (grid.thread_rank() == 0) *work = 0;
  grid.sync();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) atomicAdd(work, x[i] * x[i]);
  grid.sync();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) y[i] = x[i] * rsqrt(*work);
}

// case { args: { n: 70, steps: 7, threads: 24 } }
__global__ void swapped(int n, int steps, const double* x, double* work, double* y) {
  cg::grid_group grid = cg::this_grid();
  double *now = y, *next = work;
  for (int step = 0; step < steps; step++) {
    for (int i = grid.thread_rank(); i < n; i += grid.size())
      next[i] = 0.5 * now[(i + 33) % n] + 0.3 * sin(now[i]) + x[i] * now[(i + n - 1) % n] / 8;
    grid.sync();
    double* const old = now;
    now = next;
    next = old;
  }
}

// Each thread overwrites one element, so any number of steps fits in checkpoints.
// case { of: ['y'], args: { n: 64, steps: 80 }, tapeBytes: 512, slow: true }
__global__ void in_place(int n, int steps, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps; step++) {
    const double next = 0.98 * y[i] + 0.03 * sin(y[(i + 37) % n] + x[i]);
    cg::this_grid().sync();
    y[i] = next;
    cg::this_grid().sync();
  }
}

// The loop ends on a value that one block has computed.
// case { args: { n: 64, x: '[n] 1.1..1.5', y: '[n] 0.5..1', work: '[1]' }, probes: false }
__global__ void until(int n, const double* x, double* work, double* y) {
  cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  do {
    grid.sync();
    y[i] *= x[i];
    if (i == n - 1) *work = y[i];
    grid.sync();
  } while (*work < 4);
  y[i] += *work;
}

// case { refused: 'some blocks may skip this barrier' }
__global__ void uneven(int n, const double* x, double* work, double* y) {
  cg::grid_group grid = cg::this_grid();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) {
    work[i] = x[i];
    grid.sync();
  }
  grid.sync();
  y[grid.thread_rank()] = work[0];
}
