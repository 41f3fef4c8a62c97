#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "thread.cuh"

__global__ void through_float(int n, const __half* x, __half* y) {
  THREAD(i);
  float v = __half2float(x[i]);
  y[i] = __float2half(v * tanhf(v));
}

__global__ void half_arithmetic(int n, const half* a, const half* b, float* y) {
  THREAD(i);
  y[i] = __half2float(__hadd(a[i] * b[i], a[i]));
}

__global__ void brain_float(int n, const __nv_bfloat16* x, __nv_bfloat16* y) {
  THREAD(i);
  y[i] = __float2bfloat16(expf(__bfloat162float(x[i])));
}
