#include <cuda_fp16.h>
#include <mma.h>

// A product through shared tiles, with 2 x 4 fragments in each warp. The sizes are multiples of the tiles.
__global__ void wmma_tiled(int m, int n, int k, const half* a, const half* b, float* c) {
  using namespace nvcuda::wmma;
  constexpr int BM = 128, BN = 128, BK = 32;
  __shared__ __align__(32) half as[BM][BK + 8], bs[BK][BN + 8];
  const int warp = threadIdx.x / 32, down = warp / 2 * 32, across = warp % 2 * 64;
  const int row = blockIdx.y * BM, column = blockIdx.x * BN;
  fragment<accumulator, 16, 16, 16, float> sums[2][4];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) fill_fragment(sums[i][j], 0.0f);
  for (int start = 0; start < k; start += BK) {
    for (int e = threadIdx.x; e < BM * BK / 8; e += 256) {
      *(int4*)&as[e / 4][e % 4 * 8] = *(const int4*)&a[(row + e / 4) * k + start + e % 4 * 8];
      *(int4*)&bs[e / 16][e % 16 * 8] = *(const int4*)&b[(start + e / 16) * n + column + e % 16 * 8];
    }
    __syncthreads();
    for (int step = 0; step < BK; step += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
      fragment<matrix_b, 16, 16, 16, half, row_major> right[4];
      for (int i = 0; i < 2; i++) load_matrix_sync(left[i], &as[down + 16 * i][step], BK + 8);
      for (int j = 0; j < 4; j++) load_matrix_sync(right[j], &bs[step][across + 16 * j], BN + 8);
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++) mma_sync(sums[i][j], left[i], right[j], sums[i][j]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      store_matrix_sync(c + (row + down + 16 * i) * n + column + across + 16 * j, sums[i][j], n, mem_row_major);
}
