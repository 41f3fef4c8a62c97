// c = alpha a b + beta c through shared tiles, with 8 x 8 sums in each thread. The sizes are multiples of the tiles.
__global__ void register_product(int m, int n, int k, float alpha, const float* a, const float* b, float beta, float* c) {
  constexpr int BM = 128, BN = 128, BK = 8, TM = 8, TN = 8;
  __shared__ float as[BK * BM], bs[BK * BN];
  const int across = threadIdx.x % (BN / TN), down = threadIdx.x / (BN / TN);
  a += blockIdx.y * BM * k, b += blockIdx.x * BN, c += blockIdx.y * BM * n + blockIdx.x * BN;
  float sums[TM * TN] = {0.0f}, left[TM], right[TN];
  for (int start = 0; start < k; start += BK) {
    for (int offset = 0; offset < BM; offset += 128) {
      const int row = threadIdx.x / 2 + offset, column = threadIdx.x % 2 * 4;
      const float4 four = *reinterpret_cast<const float4*>(&a[row * k + column]);
      as[(column + 0) * BM + row] = four.x, as[(column + 1) * BM + row] = four.y;
      as[(column + 2) * BM + row] = four.z, as[(column + 3) * BM + row] = four.w;
    }
    for (int e = threadIdx.x; e < BK * BN; e += blockDim.x) bs[e] = b[e / BN * n + e % BN];
    __syncthreads();
    a += BK, b += BK * n;
    for (int dot = 0; dot < BK; dot++) {
      for (int i = 0; i < TM; i++) left[i] = as[dot * BM + down * TM + i];
      for (int j = 0; j < TN; j++) right[j] = bs[dot * BN + across * TN + j];
      for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++) sums[i * TN + j] += left[i] * right[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j++) {
      float* out = &c[(down * TM + i) * n + across * TN + j];
      *out = alpha * sums[i * TN + j] + beta * *out;
    }
}
