// Kernels whose threads do not communicate, in the ways that people write them. Their pullbacks are raised.
#include <cuda_fp16.h>

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x'], of: ['y'] }

// case { wrt: ['x', 'slope'], args: { slope: 0.3 }, each: { n: [1, 37, 4000] } }
// case { name: 'a launch that stops short', grid: 1, args: { slope: 0.3 }, path: 'per-thread' }
__global__ void leaky(int n, double slope, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] > 0 ? x[i] : slope * x[i];
}

// case { grid: 2, block: 4, each: { n: [40, 43] } }
__global__ void packs_and_a_tail(int n, const float* x, float* y) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  for (int i = first; i < n / 4; i += stride) {
    const float4 v = reinterpret_cast<const float4*>(x)[i];
    reinterpret_cast<float4*>(y)[i] = make_float4(tanhf(v.x), tanhf(v.y), tanhf(v.z), tanhf(v.w));
  }
  for (int i = n / 4 * 4 + first; i < n; i += stride) y[i] = tanhf(x[i]);
}

// case { grid: 2, block: 8 }
__global__ void unrolled(int n, const double* x, double* y) {
#pragma unroll
  for (int k = 0; k < 4; k++) {
    const int i = blockIdx.x * 32 + k * 8 + threadIdx.x;
    if (i < n) y[i] = sin(x[i]);
  }
}

// case { grid: 3, block: 4, args: { chunk: 13 } }
__global__ void in_chunks(int n, int chunk, const double* x, double* y) {
  const int end = min(n, (int)(blockIdx.x + 1) * chunk);
  for (int i = blockIdx.x * chunk + threadIdx.x; i < end; i += blockDim.x) y[i] = x[i] * x[i];
}

// case { wrt: ['x', 'gain'], args: { n: 120, channels: 3, pixels: 20, gain: '[channels]' } }
__global__ void by_channel(int n, int channels, int pixels, const double* x, const double* gain, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * gain[i / pixels % channels];
}

// case { wrt: ['x', 'bias'], grid: [2, 10], block: [8, 4],
//   args: { rows: 37, width: 12, pitch: 14, x: '[rows * pitch]', bias: '[width]', y: '[rows * width]' } }
__global__ void pitched(int rows, int width, int pitch, const double* x, const double* bias, double* y) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && c < width) y[row * width + c] = tanh(x[row * pitch + c] + (bias ? bias[c] : 0.0));
}

// case { args: { n: 48, width: 8, x: '[2 * n]' } }
__global__ void gated(int n, int width, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double* row = x + i / width * 2 * width;
  y[i] = row[i % width] * tanh(row[width + i % width]);
}

// case { wrt: ['x', 'angle'], grid: 9, block: 4, args: { n: 72, pairs: 4, angle: '[pairs]' } }
__global__ void turned_in_pairs(int n, int pairs, const double* x, const double* angle, double* y) {
  const int i = 2 * (blockIdx.x * pairs + threadIdx.x);
  if (threadIdx.x >= pairs) return;
  const double c = cos(angle[threadIdx.x]), s = sin(angle[threadIdx.x]);
  y[i] = x[i] * c - x[i + 1] * s;
  y[i + 1] = x[i] * s + x[i + 1] * c;
}

// case { wrt: ['x', 'place'], grid: [5, 8], block: 4,
//   args: { token: '[40] 0..3', x: '[4 * width]', place: '[5 * width]', y: '[40 * width]' }, each: { width: [7, 16] } }
__global__ void embedded(int width, const int* token, const __half* x, const __half* place, __half* y) {
  const int row = blockIdx.y * gridDim.x + blockIdx.x;
  for (int c = threadIdx.x; c < width; c += blockDim.x)
    y[row * width + c] = float(x[token[row] * width + c]) + float(place[blockIdx.x * width + c]);
}

// case { wrt: ['x', 'at'], args: { at: '[n] 0.1..8.9', x: '[20]', y: '[2 * n]' } }
__global__ void interpolated(int n, const float* x, const float* at, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned cell = floorf(at[i]);
  const float along = at[i] - cell;
  for (int k = 0; k < 2; k++) y[2 * i + k] = (1 - along) * x[2 * cell + k] + along * x[2 * cell + 2 + k];
}

// A gradient is assigned only where one thread has each of its elements, and a seed is taken only where one stores.

// case { grid: 4, block: 8, args: { x: '[32]', y: '[32]' }, each: { pitch: [5] }, path: 'per-thread' }
__global__ void rows_that_overlap(int pitch, const double* x, double* y) {
  y[blockIdx.x * blockDim.x + threadIdx.x] = sin(x[blockIdx.x * pitch + threadIdx.x]);
}

// case { args: { n: 36 }, path: 'per-thread' }
__global__ void stored_twice(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i / 2] = sin(x[i / 2]);
}

// case { wrt: ['x', 'w', 'gain'], grid: 1, args: { n: 35, width: 7, gain: 0.7, w: '[width]' } }
__global__ void items_with_columns(int n, int width, double gain, const double* x, const double* w, double* y) {
  for (int k = 0; k < 2; k++) {
    const int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + k;
    if (i < n) y[i] = gain * tanh(x[i] * w[i % width]);
  }
}
