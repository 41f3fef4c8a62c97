// Shadows are read, cleared and added to in whole vectors, and with plain stores where a thread owns its elements.
// A block of two rows has threads that share an element, and so takes the atomic path.
// defaults { each: { block: [32, [16, 2]] }, grid: 3 }
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "thread.cuh"

// case { each: { b: ['[n] -1..1', '&a'] } }
// case { name: 'in place', args: { y: '&a' }, each: { block: [32] } }
// case { name: 'in rows', each: { block: [[16, 2]] } }
__global__ void products(int n, const float4* a, const float4* b, float4* y) {
  THREAD(i);
  const float4 p = a[i], q = b[i];
  y[i] = make_float4(p.x * q.y, p.y * q.z, p.z * q.w, sinf(p.w) * q.x);
}

// case { wrt: ['x'], of: ['y'] }
// case { name: 'float seeds' }
__global__ void scaled_pairs(int n, const __half2* x, __half2* y) {
  THREAD(i);
  const float2 v = __half22float2(x[i]);
  y[i] = __floats2half2_rn(v.x * v.y, 2.0f * v.x);
}

struct alignas(16) Eight {
  __nv_bfloat16 v[8];
};

// case { wrt: ['gate', 'up'], of: ['y'], args: { '*': '[8 * n] -1..1' } }
__global__ void gated_packs(int n, const __nv_bfloat16* gate, const __nv_bfloat16* up, __nv_bfloat16* y) {
  THREAD(i);
  Eight g = reinterpret_cast<const Eight*>(gate)[i], u = reinterpret_cast<const Eight*>(up)[i], out;
  for (int k = 0; k < 8; k++) out.v[k] = __float2bfloat16(tanhf(__bfloat162float(g.v[k])) * __bfloat162float(u.v[k]));
  reinterpret_cast<Eight*>(y)[i] = out;
}

// Each block owns a row of x, and all of them share the gains. With a short pitch the rows of x overlap.
// case { args: { width: 24, '*': '[96] -1..1' }, each: { pitch: [24, 32, 8], block: [4] } }
__global__ void packed_rows(int width, int pitch, const float* x, const float* gain, float* y) {
  const float4* in = reinterpret_cast<const float4*>(x + blockIdx.x * pitch);
  float4* out = reinterpret_cast<float4*>(y + blockIdx.x * width);
  for (int p = threadIdx.x; p < width / 4; p += blockDim.x) {
    const float4 v = in[p], g = reinterpret_cast<const float4*>(gain)[p];
    out[p] = make_float4(v.x * g.x, v.y * g.y, v.z * g.z, v.w * g.w * v.x);
  }
}

// The seeds of an output that is added to are only read.
// case { args: { '*': '[4 * n] -1..1' }, each: { block: [32] } }
__global__ void added_quads(int n, const float* x, float* y) {
  THREAD(i);
  for (int k = 0; k < 4; k++) atomicAdd(&y[4 * i + k], x[4 * i + k] * x[4 * i]);
}

// The input is also the output, so its seeds are taken and then added to.
// case { each: { block: [32] } }
__global__ void rotated_in_place(int n, double2* z) {
  THREAD(i);
  const double2 v = z[i];
  z[i] = make_double2(v.x * v.y, v.x - v.y * v.y);
}

// One element is read, and one written, both alone and as part of a pair.
// case { args: { '*': '[2 * n + 2] -1..1' }, each: { shift: [0, 1], block: [32] } }
__global__ void pair_and_single(int n, int shift, const double* x, double* y) {
  THREAD(i);
  y[2 * i] = sin(x[2 * i]);
  y[2 * i + shift] = cos(x[2 * i + 1]);
  y[2 * i + 1] = x[2 * i] * x[2 * i + 1];
  if (x[2 * i] > 0) y[2 * i + 1] = exp(x[2 * i + 1]);
}

// case { each: { b: ['[n] -1..1', '&a'] }, with: { order: 2 } }
// case { name: 'wide', with: { width: 2 } }
__global__ void scalar_product(int n, const double* a, const double* b, double* y) {
  THREAD(i);
  y[i] = a[i] * sin(b[i]);
}
