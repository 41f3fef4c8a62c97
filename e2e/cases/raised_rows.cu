// Kernels that reduce along rows, in the ways that people write them. Their pullbacks are raised.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cub/block/block_reduce.cuh>
namespace cg = cooperative_groups;

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x'], of: ['y'], grid: 'rows', block: 64,
//   args: { rows: 3, width: 72, x: '[rows * width] -2..2', y: '[rows * width]' } }

__device__ double warp_sum(double v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffffu, v, offset);
  return v;
}

template <class Combine>
__device__ double tree(double v, Combine combine) {
  __shared__ double cells[128];
  __syncthreads();
  cells[threadIdx.x] = v;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) cells[threadIdx.x] = combine(cells[threadIdx.x], cells[threadIdx.x + stride]);
  }
  __syncthreads();
  return cells[0];
}
__device__ double tree_sum(double v) { return tree(v, [](double a, double b) { return a + b; }); }
__device__ double tree_max(double v) { return tree(v, [](double a, double b) { return a > b ? a : b; }); }

// case { each: { width: [5, 72, 131] } }
// case { name: 'too wide for registers', args: { rows: 1, width: 8200 } }
// case { name: 'a block that the tree does not cover', block: 48, path: 'per-thread' }
__global__ void softmax_in_place(int rows, int width, const double* x, double* y) {
  const double* in = x + blockIdx.x * width;
  double* out = y + blockIdx.x * width;
  double top = -1e30, sum = 0;
  for (int c = threadIdx.x; c < width; c += blockDim.x)
    if (in[c] > top) top = in[c];
  top = tree_max(top);
  for (int c = threadIdx.x; c < width; c += blockDim.x) sum += out[c] = exp(in[c] - top);
  sum = tree_sum(sum);
  for (int c = threadIdx.x; c < width; c += blockDim.x) out[c] /= sum;
}

// case { grid: 2, args: { rows: 3, width: 70, heat: 0.7 } }
__global__ void online_softmax(int rows, int width, double heat, const double* x, double* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  double top = -INFINITY, sum = 0;
  for (int c = lane; c < width; c += 32) {
    const double v = x[row * width + c], before = top;
    top = fmax(top, v);
    sum = sum * exp(heat * (before - top)) + exp(heat * (v - top));
  }
  for (int offset = 16; offset > 0; offset /= 2) {
    const double other_top = __shfl_xor_sync(0xffffffffu, top, offset);
    const double other_sum = __shfl_xor_sync(0xffffffffu, sum, offset);
    const double next = fmax(top, other_top);
    sum = sum * exp(heat * (top - next)) + other_sum * exp(heat * (other_top - next));
    top = next;
  }
  for (int c = lane; c < width; c += 32) y[row * width + c] = exp(heat * (x[row * width + c] - top)) / sum;
}

// case { grid: 1, block: 4 }
__global__ void row_a_thread(int rows, int width, const double* x, double* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double top = -INFINITY, sum = 0;
  for (int c = 0; c < width; c++) {
    const double v = x[row * width + c];
    if (v > top) {
      sum = sum * exp(top - v) + 1;
      top = v;
    } else {
      sum += exp(v - top);
    }
  }
  for (int c = 0; c < width; c++) y[row * width + c] = x[row * width + c] - top - log(sum);
}

// case { grid: 2, block: 32, args: { rows: 40, width: 5 } }
__global__ void along_the_slow_axis(int rows, int width, const double* x, double* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double squares = 0;
  for (int c = 0; c < width; c++) squares += x[c * rows + row] * x[c * rows + row];
  for (int c = 0; c < width; c++) y[c * rows + row] = x[c * rows + row] * rsqrt(squares);
}

// case { args: { rows: 12, width: 6 } }
__global__ void causal_softmax(int rows, int width, const double* x, double* y) {
  const int last = blockIdx.x % width;
  double sum = 0;
  for (int c = threadIdx.x; c <= last; c += blockDim.x) sum += exp(x[blockIdx.x * width + c]);
  sum = tree_sum(sum);
  for (int c = threadIdx.x; c <= last; c += blockDim.x) y[blockIdx.x * width + c] = exp(x[blockIdx.x * width + c]) / sum;
}

// case { args: { rows: 4, y: '[rows]', target: '3, -100, 71, 0' } }
__global__ void cross_entropy(int rows, int width, const double* x, const int* target, double* y) {
  const int chosen = target[blockIdx.x];
  if (chosen == -100) {
    y[blockIdx.x] = 0;
    return;
  }
  x += blockIdx.x * width;
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += blockDim.x) sum += exp(x[c]);
  sum = tree_sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = log(sum) - x[chosen];
}

// case { wrt: ['x', 'gain', 'bias'], of: ['y', 'mean'], grid: 3,
//   args: { gain: '[width]', bias: '[width]', mean: '[rows]' }, each: { rows: [2, 21], width: [8, 13, 264] } }
__global__ void rows_in_a_loop(int rows, int width, const double* x, const double* gain, const double* bias, double* y,
                               double* mean) {
  typedef cub::BlockReduce<double, 64> Reduce;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ double centre, scale;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    double sum = 0, squares = 0;
    for (int c = threadIdx.x; c < width; c += 64) sum += x[row * width + c];
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0) mean[row] = centre = sum / width;
    __syncthreads();
    for (int c = threadIdx.x; c < width; c += 64) squares += pow(x[row * width + c] - centre, 2);
    squares = Reduce(storage).Sum(squares);
    if (threadIdx.x == 0) scale = rsqrt(squares / width + 1e-5);
    __syncthreads();
    for (int c = threadIdx.x; c < width; c += 64) y[row * width + c] = (x[row * width + c] - centre) * scale * gain[c] + bias[c];
    __syncthreads();
  }
}

// case { wrt: ['x', 'gain'], grid: 2, args: { rows: 11, width: 30, gain: '[width]' } }
__global__ void cached_in_registers(int rows, int width, const double* x, const double* gain, double* y) {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int row = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  double held[4], squares = 0;
  for (int k = 0; k < 4; k++) {
    const int c = tile.thread_rank() + 8 * k;
    held[k] = row < rows && c < width ? x[row * width + c] : 0.0;
    squares += held[k] * held[k];
  }
  const double scale = rsqrt(cg::reduce(tile, squares, cg::plus<double>()) + 1e-5);
  for (int k = 0; k < 4; k++) {
    const int c = tile.thread_rank() + 8 * k;
    if (row < rows && c < width) y[row * width + c] = held[k] * scale * gain[c];
  }
}

// case { wrt: ['x', 'gain'], grid: 2, block: [32, 2], sharedBytes: '3 * 8 * width', args: { gain: '[width]' } }
__global__ void cached_in_shared(int rows, int width, const double* x, const double* gain, double* y) {
  extern __shared__ double cache[];
  double* held = cache + (1 + threadIdx.y) * width;
  for (int c = threadIdx.x + 32 * threadIdx.y; c < width; c += 32 * blockDim.y) cache[c] = gain[c];
  __syncthreads();
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  double squares = 0;
  for (int c = threadIdx.x; c < width; c += 32) {
    held[c] = x[row * width + c];
    squares += held[c] * held[c];
  }
  const double scale = rsqrt(warp_sum(squares));
  for (int c = threadIdx.x; c < width; c += 32) y[row * width + c] = held[c] * scale * cache[c];
}

// case { wrt: ['x', 'gain'], grid: [2, 3], args: { rows: 6, pixels: 24, gain: '[6]' } }
__global__ void group_norm(int rows, int width, int pixels, const double* x, const double* gain, double* y) {
  const int start = (blockIdx.y * gridDim.x + blockIdx.x) * width;
  double squares = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) squares += x[start + i] * x[start + i];
  const double scale = rsqrt(tree_sum(squares));
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    y[start + i] = x[start + i] * scale * gain[blockIdx.x * (width / pixels) + i / pixels];
}

// case { wrt: ['x', 'gain'], args: { width: 50, gain: '[rows]' } }
__global__ void element_a_thread(int rows, int width, const double* x, const double* gain, double* y) {
  const double v = threadIdx.x < width ? x[blockIdx.x * width + threadIdx.x] : 0.0;
  const double mean = tree_sum(v) / width;
  if (threadIdx.x < width) y[blockIdx.x * width + threadIdx.x] = (v - mean) * gain[blockIdx.x];
}

// case { grid: 4, args: { y: '[1]' } }
__global__ void loss(int rows, int width, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double sum = tree_sum(i < rows * width ? x[i] * x[i] : 0.0);
  if (threadIdx.x == 0) atomicAdd(y, sum);
}

// case { wrt: ['x', 'gain'], args: { rows: 40, gain: '[width]' }, each: { width: [16, 328] } }
__global__ void packed(int rows, int width, const __nv_bfloat16* x, const __nv_bfloat16* gain, __nv_bfloat16* y) {
  const __nv_bfloat162* in = reinterpret_cast<const __nv_bfloat162*>(x) + blockIdx.x * width / 2;
  float squares = 0;
  for (int p = threadIdx.x; p < width / 2; p += blockDim.x) {
    const float2 v = __bfloat1622float2(in[p]);
    squares += v.x * v.x + v.y * v.y;
  }
  const float scale = rsqrtf(tree_sum(squares) / width);
  for (int c = threadIdx.x; c < width; c += blockDim.x)
    y[blockIdx.x * width + c] = float(x[blockIdx.x * width + c]) * scale * float(gain[c]);
}

// These look like reductions of a row, and are not.

// case { block: 32, path: 'per-thread' }
__global__ void misses_a_step(int rows, int width, const double* x, double* y) {
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += 32) sum += x[blockIdx.x * width + c];
  for (int offset = 16; offset > 1; offset /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, offset);
  for (int c = threadIdx.x; c < width; c += 32) y[blockIdx.x * width + c] = x[blockIdx.x * width + c] * sum;
}

// case { block: 32, path: 'per-thread' }
__global__ void lacks_the_broadcast(int rows, int width, const double* x, double* y) {
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += 32) sum += x[blockIdx.x * width + c];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffffu, sum, offset);
  for (int c = threadIdx.x; c < width; c += 32) y[blockIdx.x * width + c] = x[blockIdx.x * width + c] * sum;
}

// case { path: 'per-thread' }
__global__ void maximum_that_stays(int rows, int width, const double* x, double* y) {
  double top = -INFINITY;
  for (int c = threadIdx.x; c < width; c += blockDim.x) top = fmax(top, x[blockIdx.x * width + c]);
  top = tree_max(top);
  for (int c = threadIdx.x; c < width; c += blockDim.x) y[blockIdx.x * width + c] = exp(x[blockIdx.x * width + c] - top);
}
