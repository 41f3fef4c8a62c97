// Kernels that come close to what the raised path proves. Each must fall back, or be right.
#include <cuda_fp16.h>

// defaults { modes: ['pullback'], wrt: ['x'], of: ['y'], grid: 'rows', block: 32,
//   args: { rows: 3, width: 40, x: '[rows * width] -2..2', y: '[rows * width]' } }

__device__ double warp_sum(double v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffffu, v, offset);
  return v;
}

// A warp beyond the rows of one batch also has a sum, which is not that of the next batch's first row.
// case { path: 'raised', grid: [2, 2], block: 64, args: { x: '[2 * rows * width]', y: '[2 * rows * width]' } }
__global__ void idle_warps(int rows, int width, const double* x, double* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const int start = (blockIdx.y * rows + row) * width;
  double squares = 0;
  if (row < rows)
    for (int c = lane; c < width; c += 32) squares += x[start + c] * x[start + c];
  const double scale = rsqrt(warp_sum(squares) + 0.1);
  if (row < rows)
    for (int c = lane; c < width; c += 32) y[start + c] = x[start + c] * scale;
}

// case { sharedBytes: '16 * width', args: { x: '[width]', y: '[rows * 2 * width]' } }
__global__ void staged_in_halves(int width, const double* x, double* y) {
  extern __shared__ double s[];
  for (int c = threadIdx.x; c < width; c += blockDim.x) s[width + c] = blockIdx.x + 1.0;
  for (int c = threadIdx.x; c < width; c += blockDim.x) s[c] = x[c];
  __syncthreads();
  for (int c = threadIdx.x; c < 2 * width; c += blockDim.x) y[blockIdx.x * 2 * width + c] = sin(s[c]);
}

// case { grid: 1, sharedBytes: '8 * width', args: { width: 5, x: '[width * width]', w: '[width * width]', y: '[width]' } }
__global__ void staged_sums(int width, const double* x, const double* w, double* y) {
  extern __shared__ double s[];
  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    double sum = 0;
    for (int k = 0; k < width; k++) sum += x[c * width + k];
    s[c] = sum;
  }
  __syncthreads();
  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    double sum = 0;
    for (int k = 0; k < width; k++) sum += w[c * width + k] * s[k];
    y[c] = sum;
  }
}

// case { sharedBytes: '8 * (width + 1)', args: { width: 32, w: '[rows]' } }
__global__ void replaced_by_one_thread(int width, const double* x, const double* w, double* y) {
  extern __shared__ double s[];
  s[width] = 1;
  __syncthreads();
  if (threadIdx.x == 0) s[width] = w[blockIdx.x];
  __syncthreads();
  y[blockIdx.x * width + threadIdx.x] = x[blockIdx.x * width + threadIdx.x] * s[width];
}

// case { grid: 1, block: 3, args: { heat: '[width] 0.5..2', w: '[rows * width]', y: '[rows]' } }
__global__ void rescaled_unevenly(int width, const double* heat, const double* w, const double* x, double* y) {
  double top = -3, sum = 0;
  for (int c = 0; c < width; c++) {
    const double v = w[threadIdx.x * width + c], next = fmax(top, v);
    sum = sum * exp(heat[c] * (top - next)) + x[threadIdx.x * width + c] * exp(heat[c] * (v - next));
    top = next;
  }
  y[threadIdx.x] = sum;
}

// case { grid: 1, block: 3 }
__global__ void moves_its_end(int width, const double* x, double* y) {
  __shared__ int end[3];
  end[threadIdx.x] = width;
  for (int c = 0; c < end[threadIdx.x]; c++) {
    y[threadIdx.x * width + c] = sin(x[threadIdx.x * width + c]);
    if (c == 4) end[threadIdx.x] = 7;
  }
}

// case { path: 'raised' }
__global__ void hashed_in_64_bits(const double* x, double* y) {
  const unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long long hash = i * 6364136223846793005ull + 1442695040888963407ull, odd = i * 0x9e3779b97f4a7c16ull + 1;
  y[i] = x[i] * (hash % 10 + (hash & 3) + ((long long)hash < 0) + (odd < 1ull << 62));
}

// case { args: { seed: 2.5e17 } }
// case { name: 'small', args: { seed: 12345 }, path: 'raised' }
__global__ void hashed_by_a_seed(unsigned long long seed, const double* x, double* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i] * (i * seed % 7);
}

// case { path: 'raised', wrt: ['x', 'w'], args: { y: '[rows]', w: '[rows]', target: '3, 9, 0' } }
__global__ void weighted_cross_entropy(int width, const double* x, const double* w, const int* target, double* y) {
  x += blockIdx.x * width;
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += 32) sum += exp(x[c]);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = w[blockIdx.x] * (log(sum) - x[target[blockIdx.x]]);
}

// One label is in the padding, and three pick the same element of the third row.
// case { path: 'raised', args: { rows: 4, y: '[rows]', x: '[rows * 50]', target: '103, 45, 3, -47' } }
__global__ void target_beyond_the_sum(int width, const double* x, const int* target, double* y) {
  x += blockIdx.x * 50;
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += 32) sum += exp(x[c]);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = log(sum) - x[target[blockIdx.x]];
}

// What the label gets is a sum along the row, so the gradient is scattered.
// case { path: 'raised', args: { n: 8, x: '[3 * n]', y: '[3 * n]', t: '1, 9, -3' } }
__global__ void label_in_sum(int n, const double* x, const int* t, double* y) {
  x += blockIdx.x * n;
  double s = 0;
  for (int c = threadIdx.x; c < n; c += 32) s += x[c] * x[c];
  s = warp_sum(s) + x[t[blockIdx.x]];
  for (int c = threadIdx.x; c < n; c += 32) y[blockIdx.x * n + c] = x[c] * s;
}

// case { path: 'raised' }
__global__ void gives_negative_zeros(const __half* x, __half* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = __half2float(x[i]) * (i % 2);
}

#pragma pack(push, 1)
struct Packed { float a, b; };
#pragma pack(pop)

// The check moves this array by one byte.
// case { args: { x: '[2]' } }
__global__ void packed(const Packed* x, float* y) { y[blockIdx.x * blockDim.x + threadIdx.x] = x[0].a * x[blockIdx.x % 2].b; }

// These sums might round, so their slope is chosen at run time.
// case { path: 'raised', args: { shift: 100, scale: 1048576, width: 32 }, gradient: { x: 2 } }
__global__ void slopes_chosen_at_run_time(double shift, double scale, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = ((x[i] + shift) - shift) + __double2int_rn(x[i] * scale) / scale;
}

// The fallback has one shadow for both. When that is in the workspace, the query must still see that the two are one.
// case { wrt: ['x', 'w'], with: { deterministic: true }, args: { w: '&x' } }
__global__ void one_array_twice(const float* x, const float* w, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i + 1] * w[i];
}

// An input that is never read may be the output too, and share its gradient.
// case { wrt: ['x', 'w', 'y'], args: { w: '&y' } }
__global__ void unread_and_in_place(const double* x, const double* w, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = sin(x[i]);
}

// case { grid: 1, block: 1, sharedBytes: '8 * n', args: { n: 5 } }
__global__ void reversed_in_place(int n, const double* x, double* y) {
  extern __shared__ double s[];
  for (int c = 0; c < n; c++) s[c] = x[c];
  for (int c = 0; c < n; c++) s[c] = 2 * s[n - 1 - c];
  for (int c = 0; c < n; c++) y[c] = sin(s[c]);
}

// case { grid: 1, block: 1, sharedBytes: '8 * n', args: { n: 5 } }
__global__ void reads_ahead(int n, const double* x, double* y) {
  extern __shared__ double s[];
  for (int c = 0; c < n; c++) s[c] = 1;
  for (int c = 0; c < n; c++) {
    s[c] = x[c];
    y[c] = sin(s[n - 1 - c]);
  }
}

// case { args: { n: 96, seed: 1103515245 } }
// case { name: 'small', args: { n: 96, seed: 12345 }, path: 'raised' }
__global__ void signed_hash(int n, int seed, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * ((i * seed + 12345) % 7);
}
