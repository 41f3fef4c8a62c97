// The warp matrix functions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

// defaults { grid: 1, block: 32 }

// c = 2 a b + c, for a of 16 x k by rows, and b of k x 16 by columns.
// case { args: { k: 32, a: '[512] i%7 - 3', b: '[512] i%5 - 2', c: '[256] i%3' }, seeds: { c: 'i == 16*11+5' },
//   gradient: { a: 'floor(i/32) == 11 ? 2*((160+i%32)%5 - 2) : 0', b: 'floor(i/32) == 5 ? 2*((352+i%32)%7 - 3) : 0', c: 'i == 181' } }
// case { name: 'at random', args: { k: 16, a: '[256]', b: '[256]', c: '[256]' } }
__global__ void product(int k, const half* a, const half* b, float* c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum, before;
  wmma::fill_fragment(sum, 0.0f);
  for (int start = 0; start < k; start += 16) {
    wmma::load_matrix_sync(left, a + start, k);
    wmma::load_matrix_sync(right, b + start, k);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::load_matrix_sync(before, c, 16, wmma::mem_row_major);
  for (int i = 0; i < sum.num_elements; i++) sum.x[i] = 2 * sum.x[i] + before.x[i];
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}

// case { args: { a: '[128] i%7 - 3', b: '[128] i%5 - 2', c: '[256]' }, seeds: { c: 'i == 16*9+12' },
//   gradient: { a: 'i%16 == 12 ? (floor(i/16)*16+9)%5 - 2 : 0', b: 'i%16 == 9 ? (floor(i/16)*16+12)%7 - 3 : 0' } }
__global__ void tensor_floats(const float* a, const float* b, float* c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 8, wmma::precision::tf32, wmma::col_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 8, wmma::precision::tf32, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 8, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  for (int i = 0; i < left.num_elements; i++) left.x[i] = wmma::__float_to_tf32(left.x[i]);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_col_major);
}

// One product feeds the next through shared memory.
// case { args: { a: '[32]', b: '[32]', c: '[64]' } }
// case { name: 'pullback', modes: ['pullback'], args: { a: '[32]', b: '[32]', c: '[64]' } }
__global__ void two_layers(const double* a, const double* b, double* c) {
  __shared__ __align__(32) double hidden[64];
  wmma::fragment<wmma::matrix_a, 8, 8, 4, double, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 8, 8, 4, double, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 8, 8, 4, double> sum;
  wmma::fill_fragment(sum, 0.5);
  wmma::load_matrix_sync(left, a, 4);
  wmma::load_matrix_sync(right, b, 8);
  wmma::mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; i++) sum.x[i] = tanh(sum.x[i]);
  wmma::store_matrix_sync(hidden, sum, 8, wmma::mem_row_major);
  __syncwarp();
  wmma::load_matrix_sync(left, hidden + 4, 8);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 8, wmma::mem_row_major);
}

template <class Fragment, class T> __device__ float weighed(const T* from) {
  Fragment fragment;
  wmma::load_matrix_sync(fragment, from, 16);
  float sum = 0;
  for (int i = 0; i < fragment.num_elements; i++) sum += (i + 1) * float(fragment.x[i]);
  return sum;
}

// Which lane has which element. Only a GPU can confirm this.
// case { wrt: ['a', 'b', 'f'], args: { a: '[256] i/4', b: '[256] i%61', f: '[256] i', y: '[256]' } }
__global__ void layouts(const half* a, const __nv_bfloat16* b, const float* f, float* y) {
  using namespace wmma;
  float* own = y + 8 * threadIdx.x;
  own[0] = weighed<fragment<matrix_a, 16, 16, 16, half, row_major>>(a);
  own[1] = weighed<fragment<matrix_b, 16, 16, 16, half, row_major>>(a);
  own[2] = weighed<fragment<matrix_a, 16, 16, 16, __nv_bfloat16, col_major>>(b);
  own[3] = weighed<fragment<matrix_b, 16, 16, 16, __nv_bfloat16, col_major>>(b);
  own[4] = weighed<fragment<matrix_a, 16, 16, 8, precision::tf32, row_major>>(f);
  own[5] = weighed<fragment<matrix_b, 16, 16, 8, precision::tf32, row_major>>(f);
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(sum, f, 16, mem_row_major);
  own[6] = own[7] = 0;
  for (int i = 0; i < sum.num_elements; i++) own[6] += (i + 1) * sum.x[i];
}
