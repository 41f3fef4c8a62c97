// A product of matrices through shared tiles, with a thread for each element.
__global__ void tiled_product(int m, int n, int k, const float* a, const float* b, float* c) {
  constexpr int TILE = 32;
  __shared__ float as[TILE][TILE], bs[TILE][TILE + 1];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    as[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
    if (column < n && start + ty < k) bs[tx][ty] = b[(start + ty) * n + column];
    else bs[tx][ty] = 0;
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += as[ty][i] * bs[tx][i];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
