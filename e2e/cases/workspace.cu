// Adjoints that run through the workspace launcher: first with replicas, then with --deterministic.

#include <cuda_fp16.h>
#include "../kernels/biot_savart.cu"
#include "../kernels/layernorm.cu"
#include "../kernels/matmul.cu"
#include "../kernels/splat.cu"
#include "../kernels/stencil.cu"

// defaults { each: { with: [{ workspace: true }, { deterministic: true }] } }

// case { kernel: 'layernorm', grid: 5, block: 96, args: { width: 130, x: '[5 * width]', out: '[5 * width]', '*': '[width]' } }
// case { kernel: 'biot_savart', grid: 3, block: 33, tolerance: 1e-9, args: { n: 40, m: 'n', core2: 0.01, y: '&x', '*': '[3 * n]' } }
// case { kernel: 'splat', grid: [2, 1], block: [16, 16], tolerance: 5e-5, wrt: ['splats'], of: ['image'],
//   args: { width: 32, first: '[3] 0, 6, 12', order: '[12] i % 8', splats: '[8]', 'splats.centre': '0..32, 0..16',
//   'splats.conic': '0.05..0.5, -0.04..0.04, 0.05..0.5', 'splats.colour': '0..1', 'splats.opacity': '0.02..0.4', image: '[512]' } }

// case { args: { n: 300, bin: '[n] 0..6', weight: '[7]' }, wrt: ['k', 'x', 'weight'], of: ['y'] }
__global__ void lookup(int n, float k, const int* bin, const float* x, const float* weight, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = k * sinf(x[i]) * weight[bin[i]];
}

// case { args: { n: 300, bin: '[n] 0..6', counts: '[7]' } }
__global__ void histogram(int n, const int* bin, const double* x, double* counts) {
  __shared__ double own[7];
  if (threadIdx.x < 7) own[threadIdx.x] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&own[bin[i]], x[i] * x[i]);
  __syncthreads();
  if (threadIdx.x < 7) atomicAdd(&counts[threadIdx.x], own[threadIdx.x] * own[threadIdx.x]);
}

// case { args: { n: 70, gain: '[4]' } }
__global__ void narrow(int n, const __half* gain, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = __half2float(gain[i % 4]) * x[i];
}

// Each array has one owner for an element, until they are the same array or the stride is 0.
// case { args: { n: 100, stride: 1, a: '[2 * n]', b: '[2 * n]' } }
// case { name: 'one array', args: { n: 100, stride: 2, a: '[2 * n]', b: '&a' } }
// case { name: 'one element', args: { n: 100, stride: 0, a: '[2 * n]', b: '[2 * n]' } }
__global__ void strided(int n, int stride, const float* a, const float* b, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sinf(a[i + 1]) * b[i * stride];
}

namespace field {
struct Source { float4 place; int kind; float strength; };
struct Mixed { double scale; float shift; };
__constant__ float gains[3] = {0.5f, 1.5f, -2.0f};

__device__ __noinline__ float pull(const Source* sources, int m, float x) {
  float sum = 0;
  for (int j = 0; j < m; j++) {
    float4 p = sources[j].place;
    sum += sources[j].strength * expf(-(x - p.x) * (x - p.y)) * (p.z + p.w * sources[j].kind);
  }
  return sum;
}

// case { kernel: 'field::sample<float>', args: { n: 100, m: 5, sources: '[m]', 'sources.kind': '1..3', mixed: '[2]' },
//   wrt: ['sources', 'mixed', 'field::gains', 'x'], of: ['y'], tolerance: 5e-5 }
template <typename T>
__global__ void sample(int n, int m, const Source* sources, const Mixed* mixed, T* x, T* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = pull(sources, m, x[i]) * gains[i % 3] * mixed[i % 2].scale + mixed[i % 2].shift;
}
}  // namespace field

// case { args: { n: 96, from: '[n] 0..31' }, sharedBytes: 256 }
__global__ void permute(int n, const int* from, const double* x, const double* other, double* y) {
  extern __shared__ double tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = x[i] * x[i];
  __syncthreads();
  const double* chosen = i % 3 == 0 ? tile : i % 3 == 1 ? x : other;
  y[i] = sin(chosen[from[i]]) * tile[0];
}

// case { args: { n: 100, c: '[1]' } }
// case { name: 'with primal', args: { n: 100, c: '[1]' }, each: { with: [{ deterministic: true, withPrimal: true, tape: 'global' }] } }
__global__ void in_place(int n, const double* c, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sin(y[i]) * c[0];
}

// defaults { with: { deterministic: true } }

// case { kernel: 'stencil', grid: 3, block: 64, args: { n: 50, '*': '[3 * n]' } }
// case { kernel: 'stencil', name: 'twin threads', grid: 3, block: [64, 2], args: { n: 50, '*': '[3 * n]' },
//   fails: 'cannot serve this grid and block' }
// case { kernel: 'matmul', grid: [2, 2], block: [16, 16], args: { n: 19, '*': '[n * n]' } }

// Terms that cancel, which would swallow the rest of a sum in float. Every seed is 1.
// case { modes: ['reverse'], wrt: ['k'], of: ['y'], args: { n: 96, c: '[n] 1e30, 0.25, -1e30' }, gradient: { k: 8 },
//   tolerance: 1e-9, adjointOnly: true }
__global__ void scaled(int n, float k, const float* c, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = k * c[i];
}

// case { refused: "take one seed from 'y_b'.*threadIdx.x" }
__global__ void all_store(const double* x, double* y, double* z) {
  z[threadIdx.x] = x[0] * x[threadIdx.x];
  y[0] = x[0] * x[0];
}

// case { with: { deterministic: true, withPrimal: true }, refused: "this atomicExch on 'last'" }
__global__ void marked(int* last, const double* x, double* y) {
  y[threadIdx.x] = x[threadIdx.x] * x[0];
  atomicExch(last, threadIdx.x);
}

// case { refused: "sum into 'x_b' without its length" }
__global__ void not_const(double* x, double* y) { y[threadIdx.x] = x[0] * x[0]; }

// case { refused: "sum into 'y_b': the kernel writes 'y'" }
__global__ void red_black(double* y) {
  int i = 2 * threadIdx.x + 1;
  y[i] = y[i - 1] * y[i + 1];
}

// case { with: { deterministic: true, withPrimal: true }, refused: "sum into 'y', which is the primal's own" }
__global__ void total(const double* x, double* y) { atomicAdd(y, x[threadIdx.x] * x[threadIdx.x]); }

struct View { const double* data; };

// case { refused: 'through a pointer in memory', wrt: ['view'], of: ['y'] }
__global__ void viewed(View view, double* y) { y[threadIdx.x] = view.data[0] * view.data[1]; }
