// Sums over pairs that include the pair of a body with itself. With so little softening, the adjoint of that pair's
// difference is 3e13 times the seed, and in float it must not reach the gradient at all.
// defaults { args: { n: 70 }, tolerance: 1e-4 }

__device__ float pull(float a, float b) {
  float d = a - b, inverse = rsqrtf(d * d + 1e-9f);
  return d * inverse * inverse * inverse;
}

__device__ float3 interact(float4 me, float4 other, float3 sum) {
  float3 r = make_float3(other.x - me.x, other.y - me.y, other.z - me.z);
  float squared = r.x * r.x + r.y * r.y + r.z * r.z + 1e-9f;
  float scale = other.w / (squared * sqrtf(squared));
  return make_float3(sum.x + r.x * scale, sum.y + r.y * scale, sum.z + r.z * scale);
}

// case {}
// case { name: 'shared coordinate', args: { n: 70, 'p.x': 0.5 } }
// case { name: 'pullback', modes: ['pullback'], with: { perThread: true }, path: 'per-thread' }
__global__ void direct(int n, const float4* p, float3* force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float3 sum = {0, 0, 0};
  for (int j = 0; j < n; j++) sum = interact(p[i], p[j], sum);
  force[i] = sum;
}

// case { args: { n: 20, x: '[n] 0.1 * i' } }
__global__ void in_callee(int n, const float* x, float* force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += pull(__ldg(x + j), x[i]);
  force[i] = sum;
}

// case {}
// case { name: 'shared coordinate', args: { n: 70, 'p.x': 0.5 } }
__global__ void tiled(int n, const float4* p, float3* force) {
  __shared__ float4 tile[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = i < n ? p[i] : make_float4(0, 0, 0, 0);
  float3 sum = {0, 0, 0};
  for (int k = threadIdx.x; k - threadIdx.x < n; k += blockDim.x) {
    if (k < n) tile[threadIdx.x] = p[k];
    else tile[threadIdx.x] = make_float4(9, 9, 9, 0);
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) sum = interact(me, tile[j], sum);
    __syncthreads();
  }
  if (i < n) force[i] = sum;
}

// The tile is longer than the block, holds pairs of numbers, and is filled backwards.
// case { args: { n: 96, x: '[2 * n]' } }
__global__ void filled_by_loop(int n, const float* x, float* force) {
  __shared__ float tile[2 * 48];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int base = 0; base < n; base += 48) {
    for (int k = threadIdx.x; k < 48; k += blockDim.x) {
      tile[2 * k] = x[2 * (base + 47 - k)];
      tile[2 * k + 1] = x[2 * (base + 47 - k) + 1];
    }
    __syncthreads();
    for (int j = 0; j < 48; j++) {
      float dx = tile[2 * j] - x[2 * i], dy = tile[2 * j + 1] - x[2 * i + 1];
      sum += (dx + 2 * dy) * powf(dx * dx + dy * dy + 1e-9f, -1.5f);
    }
    __syncthreads();
  }
  force[i] = sum;
}

// The difference of the velocities reaches no divisor, and that of the places is passive.
// case { wrt: ['v'], args: { n: 20, x: '[n] 0.1 * i' } }
__global__ void drag(int n, const float* x, const float* v, float* force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += (v[j] - v[i]) / ((x[j] - x[i]) * (x[j] - x[i]) + 1e-12f);
  force[i] = sum;
}

// case { args: { n: 32, x: '[n] 0.1 * i' } }
__global__ void moving(const float* x, float* y) {
  __shared__ float tile[32];
  float me = x[threadIdx.x];
  for (int step = 0; step < 9; step++) {
    tile[threadIdx.x] = me;
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < 32; j++) sum += pull(tile[j], me);
    __syncthreads();
    me += 1e-5f * sum;
  }
  y[threadIdx.x] = me;
}

// In these the subscripts agree, but the element has changed, so the difference keeps its derivative.
// case { args: { n: 32 } }
__global__ void changed_tile(const float* x, float* y) {
  __shared__ float tile[32];
  tile[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x % 2) tile[threadIdx.x] *= 3;
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 32; j++) sum += 1 / (5 + (tile[j] - x[threadIdx.x]));
  y[threadIdx.x] = sum;
}

// case { args: { n: 32 } }
__global__ void stale_tile(const float* x, float* y) {
  __shared__ float tile[32];
  tile[threadIdx.x] = 3 * x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x % 3) tile[(threadIdx.x + 1) % 32] = x[(threadIdx.x + 1) % 32];
  __syncthreads();
  if (threadIdx.x < 10) tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 32; j++) sum += 1 / (5 + (tile[j] - x[threadIdx.x]));
  y[threadIdx.x] = sum;
}
