// Warps that play different parts, and meet at the block's barrier in each branch.
// defaults { args: { n: 64, threads: 64 } }
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void consumers_come_first(const double* x, double* y) {
  __shared__ double s[32];
  int t = threadIdx.x;
  if (t < 32) {
    cg::this_thread_block().sync();
    y[t] = x[t] * s[31 - t];
  } else {
    s[t - 32] = sin(x[t]);
    cg::this_thread_block().sync();
  }
}

// case { name: 'one part', args: { consumers: 0, trips: 2 } }
// case { name: 'both parts', args: { consumers: 32, trips: 2 }, fails: 'threads on different paths meet' }
__global__ void each_part_has_its_loop(int consumers, int trips, const double* x, double* y) {
  __shared__ double s[64];
  auto block = cg::this_thread_block();
  int t = threadIdx.x;
  double v = x[t];
  if (t < consumers)
    for (int k = 0; k < trips; k++) block.sync(), v *= s[63 - t], block.sync();
  else
    for (int k = 0; k < trips; k++) s[t] = v = sin(v), block.sync(), block.sync();
  y[t] = v;
}
