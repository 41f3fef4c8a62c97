struct Arrays { const float* left; const float* right; float scale; };

// Pointers that are chosen, stepped, tested and cast.
__global__ void pointers(Arrays in, int n, const unsigned char* is_left, const float* bias, float2* y) {
  const float* row = (is_left[threadIdx.x] ? in.left : in.right) + n * threadIdx.x;
  float sum = bias ? *bias : 0.0f;
  for (const float* p = row; p != row + n; p++) sum += *p * *p;
  y[threadIdx.x] = make_float2(in.scale * sum, sum);
}

// Every thread adds to the gradient of every weight: in rotation, in step, and once.
__global__ void contended(int m, const float* x, const float* w, const float* v, const float* u, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = u[i % 3 == 0] * x[i], decay = 0.0f;
  for (int j = 0; j < m; j++) sum += w[j] * x[i];
  for (int j = 0; j < m - i % 2; j++) decay = 0.5f * decay + v[j];
  y[i] = sum + decay;
}

// A masked softmax, through a shuffle and dynamic shared memory.
__global__ void masked(const float* x, float* y) {
  extern __shared__ float e[];
  e[threadIdx.x] = expf(threadIdx.x == 3 ? -INFINITY : x[threadIdx.x]);
  __syncthreads();
  float sum = e[threadIdx.x] + e[threadIdx.x ^ 1];
  sum += __shfl_xor_sync(0xf, sum, 2);
  y[threadIdx.x] = logf(e[threadIdx.x] / sum);
}

// Its name, and those of its arrays, are words of WGSL's.
__global__ void select(int n, const float* filter, float* loop) {
  assert(n > 0);
  if (blockIdx.x == gridDim.x - 1) *loop = *filter * blockIdx.x;
}

__global__ void product(const float* x, const float* w, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * w[threadIdx.x];
}

__global__ void shifted(const float* x, const float* w, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * w[threadIdx.x + 1];
}

// With its shadow, the tile takes all that WebGPU gives a block by default.
__global__ void tiled(const int* rounds, const float* x, float* y) {
  __shared__ float tile[2048];
  float product = 1.0f;
  for (int k = 0; k < *rounds; k++) {
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    product *= tile[1 - threadIdx.x];
    __syncthreads();
  }
  y[threadIdx.x] = product;
}

// Enough products for a test of their results, in a loop that lanes take in rotation.
__global__ void pairs(int m, const float* x, const float* w, float* y) {
  float own = x[threadIdx.x], sum = 0.0f;
  for (int j = 0; j < m; j++)
    sum += (own + w[j]) * (own + 2.0f * w[j]) * (own + 4.0f * w[j]) * (own - w[j]) * (own + 8.0f * w[j]);
  y[threadIdx.x] = sum;
}

// The lanes add five sums among themselves on each iteration.
__global__ void fives(int m, const float* x, const float* v, float* y) {
  float decay = 0.0f;
  for (int j = 0; j < m; j++) {
    const float* p = v + 5 * j;
    decay = decay * p[0] + 2 * p[1] + 3 * p[2] + 4 * p[3] + 5 * p[4];
  }
  y[threadIdx.x] = decay * x[threadIdx.x];
}
