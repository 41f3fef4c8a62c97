#include <cuda_fp16.h>
#include <mma.h>

// c = alpha a b + beta c, with a warp for each 16 x 16 tile. b lies by columns. The sizes are multiples of 16.
__global__ void wmma_product(int m, int n, int k, float alpha, const half* a, const half* b, float beta, float* c) {
  using namespace nvcuda::wmma;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
  const int column = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  if (row >= m || column >= n) return;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum, old;
  fill_fragment(sum, 0.0f);
  for (int start = 0; start < k; start += 16) {
    load_matrix_sync(left, a + row * k + start, k);
    load_matrix_sync(right, b + column * k + start, k);
    mma_sync(sum, left, right, sum);
  }
  load_matrix_sync(old, c + row * n + column, n, mem_row_major);
  for (int i = 0; i < sum.num_elements; i++) sum.x[i] = alpha * sum.x[i] + beta * old.x[i];
  store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}
