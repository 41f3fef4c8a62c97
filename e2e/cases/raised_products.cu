// Products of matrices and convolutions with channels. Their pullbacks see through the tiles, and tile afresh.

// defaults { modes: ['pullback'], path: 'raised', wrt: ['a', 'b'], of: ['c'], block: [16, 16],
//   grid: ['ceil(n / 16)', 'ceil(m / 16)'], args: { m: 21, n: 37, k: 19, a: '[m * k]', b: '[k * n]', c: '[m * n]' } }

// case
// case { name: 'in large tiles, and in chunks', args: { m: 66, n: 270, k: 65 } }
__global__ void naive(int m, int n, int k, const float* a, const float* b, float* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// case
__global__ void tiled(int m, int n, int k, const double* a, const double* b, double* c) {
  __shared__ double as[16][16], bs[16][17];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
  double sum = 0;
  for (int start = 0; start < k; start += 16) {
    as[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0;
    if (column < n && start + ty < k) bs[tx][ty] = b[(start + ty) * n + column];
    else bs[tx][ty] = 0;
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += as[ty][i] * bs[tx][i];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

// case { wrt: ['a', 'b', 'c', 'alpha', 'beta'], block: 16, args: { m: 16, n: 32, k: 24, alpha: 0.7, beta: -0.4 } }
__global__ void in_registers(int m, int n, int k, float alpha, const float* a, const float* b, float beta, float* c) {
  constexpr int BM = 16, BN = 16, BK = 8, TM = 4, TN = 4;
  __shared__ float as[BK * BM], bs[BK * BN];
  const int across = threadIdx.x % (BN / TN), down = threadIdx.x / (BN / TN);
  a += blockIdx.y * BM * k, b += blockIdx.x * BN, c += blockIdx.y * BM * n + blockIdx.x * BN;
  float sums[TM * TN] = {0.0f}, left[TM], right[TN];
  for (int start = 0; start < k; start += BK) {
    for (int offset = 0; offset < BM; offset += 8) {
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

// case { wrt: ['a', 'b', 'bias'], grid: [3, 2, 2], args: { a: '[2 * m * k]', bias: '[n]', c: '[2 * m * n]' } }
__global__ void layer(int m, int n, int k, const double* a, const double* b, const double* bias, double* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  double sum = bias[column];
  for (int i = 0; i < k; i++) sum += a[(blockIdx.z * m + row) * k + i] * b[column * k + i];
  c[(blockIdx.z * m + row) * n + column] = sum / (1 + exp(-sum));
}

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x', 'w'], of: ['y'] }

// case { source: '../kernels/gathers/strided.cu', modes: ['pullback'], path: 'raised', each: { size: [7, 8] } }

// case { grid: 'ceil(6 * count * count / 32)', each: { stride: [1, 2, 3], pad: [0, 1] },
//   args: { images: 2, inputs: 2, outputs: 3, size: 9, window: 3, count: 'floor((size + 2 * pad - window) / stride) + 1',
//   x: '[4 * size * size]', w: '[54]', y: '[6 * count * count]' } }
__global__ void any_stride(int images, int inputs, int outputs, int size, int count, int window, int stride, int pad,
                           const double* x, const double* w, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= images * outputs * count * count) return;
  const int ox = i % count, oy = i / count % count, out = i / (count * count) % outputs;
  const int image = i / (count * count * outputs);
  double sum = 0;
  for (int in = 0; in < inputs; in++)
    for (int ky = 0; ky < window; ky++)
      for (int kx = 0; kx < window; kx++) {
        const int iy = oy * stride + ky - pad, ix = ox * stride + kx - pad;
        if (iy < 0 || iy >= size || ix < 0 || ix >= size) continue;
        sum += x[((image * inputs + in) * size + iy) * size + ix] * w[((out * inputs + in) * window + ky) * window + kx];
      }
  y[i] = fmax(sum, 0.1 * sum);
}
