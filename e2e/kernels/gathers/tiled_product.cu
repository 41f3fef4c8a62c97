// A product of matrices through shared tiles, with a thread for each element.
__global__ void tiled_product(int m, int n, int k, const float* a, const float* b, float* c) {
  constexpr int TILE = 32;
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    as[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
    bs[ty][tx] = column < n && start + ty < k ? b[(start + ty) * n + column] : 0.0f;
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
