// Gradients of 16-bit numbers are summed in float. A sum in half would stop at 2,048 ones, and one in bfloat16 at 256.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <string.h>
#include <torch/extension.h>

#include "thread.cuh"

typedef __nv_bfloat16 bf16;

// defaults { wrt: ['w'], of: ['y'], modes: ['reverse'], tolerance: 1e-6, args: { n: 4100, threads: 128, w: '[8] 1' },
//   gradient: { w: '4100, 0, 0, 0, 0, 0, 0, 0' } }

// case { wrt: ['w', 'y'], args: { n: 16384, token: '[n] i%4', w: '[4] 1' }, gradient: { w: 4096 } }
// case { name: 'workspace', args: { n: 16384, token: '[n] i%4', w: '[4] 1' }, gradient: { w: 4096 },
//   each: { with: [{ workspace: true }, { deterministic: true }] } }
__global__ void lookup(int n, const int* token, const __half* w, __half* y) {
  THREAD(i);
  y[i] = w[token[i]];
}

// case { args: { w: 1 }, gradient: { w: 4100 } }
__global__ void by_value(int n, bf16 w, bf16* y) {
  THREAD(i);
  y[i] = w;
}

__constant__ bf16 gains[2];

// case { wrt: ['gains'], args: { n: 4100, threads: 128, gains: 1 }, gradient: { gains: 2050 } }
__global__ void global(int n, const bf16* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(gains[i % 2]);
}

// case { args: { w: '[1] 1' }, gradient: { 'w.x': 4100, 'w.y': 8200 } }
__global__ void pairs(int n, const __nv_bfloat162* w, float* y) {
  THREAD(i);
  y[i] = __low2float(*w) + 2 * __high2float(*w);
}

// case { gradient: { w: '0, 0, 4100, 8200, 0, 0, 0, 0' } }
__global__ void cast_to_pairs(int n, const __half* w, float* y) {
  THREAD(i);
  const float2 v = __half22float2(((const __half2*)w)[n > 0]);
  y[i] = v.x + 2 * v.y;
}

template <class T>
struct alignas(16) Packed {
  T payload[sizeof(int4) / sizeof(T)];
  __device__ explicit Packed(int4 bits) { memcpy(payload, &bits, sizeof bits); }
};

// case { args: { w: '[16] 1' }, gradient: { w: '2050 * (i % 8)' } }
__global__ void packed(int n, const bf16* w, float* y) {
  THREAD(i);
  const Packed<bf16> pack(reinterpret_cast<const int4*>(w)[i % 2]);
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += k * __bfloat162float(pack.payload[k]);
  y[i] = sum;
}

// case { gradient: { w: '4100, 0, 4100, 0, 4100, 0, 4100, 0' } }
__global__ void carried_as_float4(int n, const __half* w, float* y) {
  THREAD(i);
  float4 bits = *(const float4*)w;
  const __half2* pair = (const __half2*)&bits;
  y[i] = __low2float(pair[0] * pair[1] * pair[2] * pair[3]);
}

// case { gradient: { w: '0, 0, 0, 2050, 0, 0, 0, 2050' } }
__global__ void pitched(int n, const bf16* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(((const bf16*)((const char*)w + i % 2 * 8))[3]);
}

// case { args: { w: 'bfloat16[8] 1' }, each: { with: [{}, { deterministic: true }] } }
__global__ void untyped(int n, const void* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(*(const bf16*)w);
}

struct Mixed {
  bf16 a;
  int index;
  float b;
  bf16 c[2];
};

// case { args: { w: '[1]', 'w.index': 1 }, gradient: { 'w.a': 4100, 'w.b': 8200, 'w.c': '0, 12300' } }
__global__ void mixed_struct(int n, const Mixed* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(w->a) + 2 * w->b + 3 * __bfloat162float(w->c[w->index]);
}

// case { refused: 'cannot follow this cast from Mixed' }
__global__ void mixed_struct_cast(int n, const Mixed* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(((const bf16*)w)[i % 2 * 6]);
}

struct Arrays {
  const bf16* in;
  bf16* out;
};

// case { wrt: ['p.in'], of: ['p.out'], args: { 'p.in': '[2] 1', 'p.out': '[n]' }, gradient: { 'p.in': 2050 } }
__global__ void held_pointers(int n, const bf16* w, Arrays p) {
  THREAD(i);
  p.out[i] = p.in[i % 2];
}

// case { gradient: { w: '0, 2050, 0, 0, 0, 0, 2050, 0' } }
__global__ void table_of_pointers(int n, const bf16* w, bf16* y) {
  THREAD(i);
  const bf16* rows[2] = {w, w + 5};
  y[i] = rows[i % 2][1];
}

// case { kernel: 'instances<c10::BFloat16>' }
// case { kernel: 'instances<__half>' }
// case { kernel: 'instances<float>' }
template <class T>
__global__ void instances(int n, const T* __restrict__ w, T* y) {
  THREAD(i);
  y[i] = w[0];
}

// case { kernel: 'accessor<c10::Half>', gradient: { 'w.data_': '0, 0, 4100' },
//   args: { w: 1, 'w.data_': '[3] 1', 'w.sizes_': 2, 'w.strides_': 2 } }
template <class T>
__global__ void accessor(int n, const torch::PackedTensorAccessor32<T, 1> w, float* y) {
  THREAD(i);
  y[i] = w[1];
}

// case { grid: 1, args: { y: '[threads]' }, gradient: { w: '16 * n' }, each: { with: [{}, { deterministic: true }] } }
__global__ void shared_tile(int n, const bf16* w, float* y) {
  __shared__ bf16 tile[2][4];
  if (threadIdx.x < 8) tile[threadIdx.x / 4][threadIdx.x % 4] = w[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(tile[k % 2][(threadIdx.x + k) % 4]);
  y[threadIdx.x] = sum;
}

// case { grid: 1, args: { y: '[threads]' }, gradient: { w: '16 * n' } }
__global__ void shared_bytes(int n, const bf16* w, float* y) {
  __shared__ __align__(16) char bytes[16];
  bf16* tile = (bf16*)bytes;
  if (threadIdx.x < 8) tile[threadIdx.x] = w[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(tile[(threadIdx.x + k) % 8]);
  y[threadIdx.x] = sum;
}

// case { grid: 1, sharedBytes: 48, args: { n: 400, y: '[threads]' }, gradient: { w: '3 * 16 * n' },
//   each: { with: [{}, { deterministic: true }, { width: 2 }] } }
__global__ void carved(int n, const bf16* w, float* y) {
  extern __shared__ float twice[];
  bf16* once = (bf16*)(twice + 8);
  if (threadIdx.x < 8) once[threadIdx.x] = w[threadIdx.x], twice[threadIdx.x] = 2 * __bfloat162float(w[threadIdx.x]);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(once[(threadIdx.x + k) % 8]) + twice[k % 8];
  y[threadIdx.x] = sum;
}

// case { grid: 1, block: 1, args: { n: 8200, y: '[1]' }, gradient: { w: 1025 } }
__global__ void local_array(int n, const bf16* w, float* y) {
  bf16 own[8];
  for (int k = 0; k < 8; k++) own[k] = w[k];
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(own[k % 8]);
  *y = sum;
}

// case { of: ['return'], wrt: ['w', 'v'], args: { v: 1 }, gradient: { w: '4100, 0, 0, 0, 0, 0, 0, 0', v: 4100 } }
__device__ float repeated(int n, const bf16* w, bf16 v) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(w[0] + v);
  return sum;
}

// case { gradient: { w: '0, 0, 1640, 1640, 0, 0, 0, 0' }, args: { n: 820 } }
__global__ void through_a_call(int n, const bf16* w, float* y) {
  THREAD(i);
  const bf16* second = (const bf16*)((const __nv_bfloat162*)w + 1);
  y[i] = repeated(2, second, bf16(1)) + repeated(2, w + 3, bf16(1));
}

// case { modes: ['forward', 'reverse'], with: { order: 2 }, tolerance: 0.01, gradient: { w: '8200 * (i == 0)' } }
// case { name: 'batch', modes: ['forward', 'reverse'], with: { batch: { w: 2 } }, tolerance: 0.01,
//   gradient: { w: '8200 * (i == 0)' } }
__global__ void square(int n, const bf16* w, float* y) {
  THREAD(i);
  y[i] = __bfloat162float(w[0]) * __bfloat162float(w[0]);
}

// case { of: ['y', 'staged'], refused: "'staged' may be read many times" }
// case { name: 'widened', wrt: ['w', 'staged'], of: ['y', 'staged'], grid: 1, seeds: { staged: 0 },
//   args: { y: '[threads]', staged: '[8]' }, gradient: { w: '16 * n', staged: 0 } }
__global__ void staged_in_an_output(int n, const bf16* w, bf16* staged, float* y) {
  if (threadIdx.x < 8) staged[threadIdx.x] = w[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += __bfloat162float(staged[(threadIdx.x + k) % 8]);
  y[threadIdx.x] = sum;
}

// An output that each thread reads back once gets no sum, so its seeds can stay 16-bit.
// case { grid: 1, gradient: { w: '8200 * (i == 0)' } }
__global__ void second_pass(int n, const bf16* w, bf16* y) {
  for (int c = threadIdx.x; c < n; c += blockDim.x) y[c] = w[0];
  for (int c = threadIdx.x; c < n; c += blockDim.x) y[c] = y[c] * bf16(2);
}

// case { refused: "can point at '[wy]' or '[wy]'" }
__global__ void either_array(int n, const bf16* w, bf16* y) {
  THREAD(i);
  const bf16* from = i % 2 ? w : y;
  y[i] = from[i];
}
