// What the order of the threads decides. A pullback saves it, and an adjoint that stands alone is refused.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>

// defaults { grid: 2, block: 8, modes: ['pullback'], with: { modes: ['forward', 'pullback'] }, args: { x: '[16]' } }

// case { args: { at: '[16] i%4', x: '[16] 1 + i*7%16', best: '0.5,0.5,0.5,99' }, seeds: { best: '1,2,3,4' },
//   gradient: { x: 'i == 4 ? 1 : i == 9 ? 2 : i == 2 ? 3 : 0', best: '0,0,0,4' } }
// case { name: 'at random', args: { at: '[16] i%4', x: '[16] 1..2', best: '[4] 0.5' } }
// case { name: 'alone', modes: ['reverse'], with: {}, refused: "which thread leaves the largest value in 'best'" }
__global__ void scatter_max(const int* at, const float* x, float* best) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMax((int*)&best[at[i]], __float_as_int(x[i]));
}

// case { args: { x: '[16] -1 - (i+3)*7%16', top: '[1] -50' }, gradient: { x: 'i == 13', top: 0 } }
// case { name: 'at random', args: { top: '[1] -5' } }
__global__ void largest(const float* x, float* top) {
  float v = x[blockIdx.x * blockDim.x + threadIdx.x];
  int old = *(int*)top, seen;
  do {
    seen = old;
    old = atomicCAS((int*)top, seen, __float_as_int(fmaxf(v, __int_as_float(seen))));
  } while (old != seen);
}

// case { args: { x: '[48]', low: '[2] 5', sum: '[1]' } }
__global__ void by_references(const double* x, double* low, double* sum) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 48; i += 16) {
    cuda::atomic_ref<double, cuda::thread_scope_device>(low[i % 2]).fetch_min(sin(x[i]), cuda::memory_order_relaxed);
    cuda::atomic_ref<double, cuda::thread_scope_device> total(*sum);
    total += x[i] * x[i];
  }
}

// The backward runs its threads in both orders, and must use the slots of the forward. A GPU has no fixed order.
// case { needsCpu: true, args: { x: '[16] i%2 ? i : -1', count: '[1] 0', source: '[16]', kept: '[16]' }, gradient: { x: 'i%2 ? 2*i : 0' } }
// case { name: 'slot by slot', needsCpu: true, args: { count: '[1] 0', source: '[16]', kept: '[16]' } }
// case { name: 'alone', modes: ['reverse'], with: {}, refused: 'depends on the order of the threads' }
__global__ void compact(const float* x, int* count, int* source, float* kept) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (x[i] <= 0) return;
  int slot = atomicAdd(count, 1);
  source[slot] = i, kept[slot] = x[i] * x[i];
}

// case { needsCpu: true, block: 40, args: { x: '[80]', count: '[1] 0', kept: '[80]' } }
__global__ void compact_by_warps(const double* x, int* count, double* kept) {
  const double v = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (v > 0) {
    cooperative_groups::coalesced_group together = cooperative_groups::coalesced_threads();
    int first;
    if (together.thread_rank() == 0) first = atomicAdd(count, together.size());
    kept[together.shfl(first, 0) + together.thread_rank()] = sin(__longlong_as_double(__double_as_longlong(v) + (1ll << 52)));
  }
}

// case { needsCpu: true, args: { y: '[16]' } }
__global__ void queue_in_a_block(const double* x, double* y) {
  __shared__ int count;
  __shared__ double queue[8];
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const double v = x[blockIdx.x * 8 + threadIdx.x];
  if (v > 0) queue[atomicAdd(&count, 1)] = v;
  __syncthreads();
  if (threadIdx.x < count) y[blockIdx.x * 8 + threadIdx.x] = queue[threadIdx.x] * queue[0];
}

// case { refused: 'depends on the order of the threads' }
__global__ void slots_in_a_loop(int n, const float* x, int* count, float* kept) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) kept[atomicAdd(count, 1)] = x[i] * x[i];
}

// case { modes: ['forward'], with: {}, args: { done: '[1] 0', parts: '[2]', y: '[1]' } }
// case { name: 'in reverse', modes: ['reverse'], with: {}, refused: "another block has written to 'parts'" }
// case { name: 'pullback', args: { done: '[1] 0', parts: '[2]', y: '[1]' } }
__global__ void last_block(const double* x, unsigned* done, volatile double* parts, double* y) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = sin(x[blockIdx.x]);
  __threadfence();
  if (atomicInc(done, gridDim.x) == gridDim.x - 1) *y = parts[0] * parts[1];
}

__device__ double sum_of_block(double own) {
  __shared__ double total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, own);
  __syncthreads();
  own = total;
  __syncthreads();
  return own;
}

// The whole of the last block adds up the sums, leaves the result in their place, and resets the counter.
// case { grid: 4, block: 8, wrt: ['x'], args: { done: '[1] 0', x: '[32] 1', sums: '[4]' },
//   seeds: { sums: '1, 0, 0, 0' }, gradient: { x: 'i < 24 ? 96 : 0' } }
__global__ void last_block_sums(const double* x, unsigned* done, volatile double* sums) {
  __shared__ bool is_last;
  if (blockIdx.x == 3) return;
  const double own = sum_of_block(x[8 * blockIdx.x + threadIdx.x] * x[8 * blockIdx.x + threadIdx.x]);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = own;
    __threadfence();
    is_last = atomicInc(done, 3) == 2;
  }
  __syncthreads();
  if (!is_last) return;
  const double total = sum_of_block(threadIdx.x < 3 ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) sums[0] = total * total, *done = 0;
}

// case { modes: ['forward', 'reverse'], with: {}, args: { y: '[1]' } }
__global__ void coalesced_sum(const double* x, double* y) {
  const double own = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (threadIdx.x % 3 == 1) return;
  const auto group = cooperative_groups::coalesced_threads();
  const double sum = cooperative_groups::reduce(group, sin(own), cooperative_groups::plus<double>());
  if (group.thread_rank() == 0) atomicAdd(y, sum);
}

// case { modes: ['forward', 'reverse'], with: {}, args: { y: '[16]' } }
__global__ void lone_fence(const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = sin(x[i]);
  __threadfence();
  __syncthreads();
}

// case { refused: "reads 'count' while other threads may update it" }
__global__ void until_full(const float* x, int* count, float* kept) {
  if (*count < 5) kept[atomicAdd(count, 1)] = x[threadIdx.x] * x[threadIdx.x];
}

// case { refused: "reads 'count' while other threads may update it" }
__global__ void until_a_block_is_full(const float* x, float* kept) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (count < 5) kept[atomicAdd(&count, 1)] = x[threadIdx.x] * x[threadIdx.x];
}

// The remedy for the cases above.
// case { needsCpu: true, args: { count: '[1] 0', kept: '[5]' } }
__global__ void while_there_is_room(const float* x, int* count, float* kept) {
  const int slot = atomicAdd(count, 1);
  if (slot < 5) kept[slot] = x[threadIdx.x] * x[threadIdx.x];
}

// case { args: { x: '[16] 1..2', out: '[1] 0.5' }, each: { keeps_largest: [0, 1] } }
__global__ void largest_or_sum(int keeps_largest, const float* x, float* out) {
  const float v = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (keeps_largest) atomicMax((int*)out, __float_as_int(v));
  else atomicAdd(out, v * v);
}

// case { refused: 'must not use it in another way' }
__global__ void largest_and_sum(const float* x, float* out) {
  if (blockIdx.x) atomicMax((int*)out, __float_as_int(*x));
  else atomicAdd(out, *x);
}

// case { modes: ['forward', 'reverse'], with: {}, args: { sums: '[2]' } }
__global__ void atomic_objects(const double* x, cuda::atomic<double, cuda::thread_scope_device>* sums) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> positive;
  if (threadIdx.x == 0) positive = 1;
  __syncthreads();
  const double v = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (threadIdx.x % 3) positive++;
  __syncthreads();
  sums[threadIdx.x % 2] += sin(v) / positive.load();
}

// case { args: { x: '[16] 1..2', top: '[1] 0.5', sum: '[1]' } }
__global__ void compared_and_exchanged(const float* x, cuda::atomic<float>* top, float* sum) {
  const float v = x[blockIdx.x * blockDim.x + threadIdx.x];
  float seen = top->load(cuda::memory_order_relaxed);
  while (!top->compare_exchange_weak(seen, fmaxf(seen, v), cuda::memory_order_relaxed)) {}
  const float square = v * v;
  cuda::atomic_ref<float> total(*sum);
  seen = total.load(cuda::memory_order_relaxed);
  while (!total.compare_exchange_weak(seen, seen + square, cuda::memory_order_relaxed)) {}
}
