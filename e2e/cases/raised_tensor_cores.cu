// Products by `wmma`, and products in 16 bits. With more than 64 along each side, those go to the tensor cores.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

// defaults { modes: ['pullback'], path: 'raised', probes: false, trials: 1 }

// case { source: '../kernels/gathers/wmma_product.cu', wrt: ['a', 'b', 'c', 'alpha', 'beta'], block: [64, 2],
//   grid: [1, 2] }

// case { wrt: ['a', 'b'], of: ['c'], block: 64, grid: 2, args: { k: 16, a: '[32 * k]', b: '[k * 16]', c: '[512]' } }
__global__ void fragments_from_tiles(int k, const double* a, const double* b, double* c) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) double as[16][12], bs[8][16];
  const int row = blockIdx.x * 16, down = threadIdx.x / 32 * 8;
  fragment<accumulator, 8, 8, 4, double> sums[2];
  for (int j = 0; j < 2; j++) fill_fragment(sums[j], 0.0);
  for (int start = 0; start < k; start += 8) {
    for (int e = threadIdx.x; e < 128; e += 64) {
      as[e / 8][e % 8] = a[(row + e / 8) * k + start + e % 8];
      bs[e / 16][e % 16] = b[(start + e / 16) * 16 + e % 16];
    }
    __syncthreads();
    for (int step = 0; step < 8; step += 4) {
      fragment<matrix_a, 8, 8, 4, double, row_major> left;
      fragment<matrix_b, 8, 8, 4, double, row_major> right;
      load_matrix_sync(left, &as[down][step], 12);
      for (int j = 0; j < 2; j++) {
        load_matrix_sync(right, &bs[step][8 * j], 16);
        mma_sync(sums[j], left, right, sums[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 2; j++) store_matrix_sync(c + 8 * j * 32 + row + down, sums[j], 32, mem_col_major);
}

// defaults { modes: ['pullback'], path: 'raised', probes: false, trials: 1, wrt: ['a', 'b'], of: ['c'], block: [8, 8],
//   grid: ['ceil(n / 8)', 'ceil(m / 8)'], args: { m: 65, n: 66, k: 67, a: '[m * k]', b: '[k * n]', c: '[m * n]' } }

// case { kernel: 'to_float<__half>', args: { m: 131 } }
// Where the seeds of a row cancel, it is but for a part in 2^18, which rounding them to 16 bits would lose.
// case { kernel: 'to_float<__half>', name: 'small seeds', args: { a: '[m * k] 0', b: '[k * n] 32768' },
//   seeds: { c: '1e-10' }, gradient: { a: '66 * 32768 * 1e-10' } }
// case { kernel: 'to_float<__half>', name: 'large seeds', args: { a: '[m * k] 0', b: '[k * n] 1 / 4096' },
//   seeds: { c: '((1 - i % 2 * 2) * 513 / 512 + (i % n == 0) / 262144) * 1073741824' }, gradient: { a: 1 } }
// case { kernel: 'to_float<__half>', name: 'seeds far apart', args: { a: '[m * k] 0', b: '[k * n] i % n > 0' },
//   seeds: { c: 'i % n == 0 ? 1e30 : 1' }, gradient: { a: 65 } }
// case { kernel: 'to_float<__nv_bfloat16>', args: { a: '[m * k] 0', b: '[k * n] 1' },
//   seeds: { c: '(1 - i % 2 * 2) * 513 / 512 + (i % n == 0) / 262144' }, gradient: { a: '1 / 262144' } }
template <class T> __global__ void to_float(int m, int n, int k, const T* a, const T* b, float* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; i++) sum += float(a[row * k + i]) * float(b[i * n + column]);
  c[row * n + column] = sum;
}

// Its seeds have 16 bits too, and its factor waits for the finished sum.
// case
__global__ void in_halves(int m, int n, int k, const half* a, const half* b, half* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  half sum = __float2half(0);
  for (int i = 0; i < k; i++) sum = __hfma(a[i * m + row], b[column * k + i], sum);
  c[row * n + column] = __float2half(0.3f * __half2float(sum));
}
