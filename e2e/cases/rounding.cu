// Rounding by a magic constant has derivative 0. A number that only travels as an integer is refused.
// defaults { args: { n: 3, x: '0.3, 5.2, -10.4' }, gradient: { x: 1 } }
#include <cuda_fp16.h>
#include "thread.cuh"

// case { gradient: { x: 'cos(i == 0 ? 0.3 : i == 1 ? 5.2 : -10.4)' }, with: { order: 2 } }
__global__ void range_reduction(int n, const double* x, double* y) {
  THREAD(i);
  double turns = (x[i] / 6.283185307179586 + 6755399441055744.0) - 6755399441055744.0;
  y[i] = sin(x[i] - turns * 6.283185307179586);
}

__global__ void spellings(int n, const float* x, float* y) {
  THREAD(i);
  const float v = x[i], signed_magic = copysignf(8388608.0f, v);
  volatile float kept = v + 12582912.0f;
  y[i] = v + (fmaf(v, 1.442695f, 12582912.0f) - 12582912.0f) + ((v + signed_magic) - signed_magic) +
         (kept - 12582912.0f) + __fadd_rn(__fadd_rn(v, 12582912.0f), -12582912.0f) +
         (v < 0 ? (v - 0x1p23f) + 0x1p23f : (v + 0x1p23f) - 0x1p23f) + ((v + 0x1.8p17f) - 0x1.8p17f);
}

__device__ double plus(double a, double b) { return a + b; }
__device__ double shift(double a) { return a + 0x1.8p52; }
__device__ double unshift(double a) { return a - 0x1.8p52; }

__global__ void helpers(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] + plus(plus(x[i], 0x1.8p52), -0x1.8p52) + unshift(shift(x[i]));
}

// case { each: { magic: [6755399441055744, 100] }, gradient: { x: 'magic > 100 ? 1 : 2' } }
__global__ void given_constant(int n, double magic, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] + ((x[i] + magic) - magic);
}

// case { tolerance: 1e-3 }
__global__ void in_half(int n, const __half* x, float* y) {
  THREAD(i);
  const __half magic = __float2half(1536.0f);
  y[i] = __half2float(x[i]) + __half2float(__hsub(__hadd(x[i], magic), magic));
}

// The rounded sum also gives the exponent, by its bits.
// case { gradient: { x: 'log(2) * pow(2, i == 0 ? 0.3 : i == 1 ? 5.2 : -10.4)' } }
__global__ void power_of_two(int n, const float* x, float* y) {
  THREAD(i);
  float shifted = x[i] + 0x1.8000FEp23f;
  y[i] = __int_as_float(__float_as_uint(shifted) << 23) * exp2f(x[i] - (shifted - 0x1.8000FEp23f));
}

__global__ void ordinary_offset(int n, const float* x, float* y) {
  THREAD(i);
  y[i] = (x[i] + 273.15f) - 273.15f;
}

// Floors, quantisers and indices have derivative 0, and the remainder has the rest.
// case { gradient: { x: 1048577 } }
__global__ void plain_integers(int n, const double* x, double* y) {
  THREAD(i);
  double place = x[i] * 1048576;
  y[i] = x[i] + (int)x[i] + (int)(x[i] * 255) / 255.0 + lrint(x[i] * 32767) / 32767.0 + (place - (int)place);
}

// case { args: { h: 0.25 } }
__global__ void cells(int n, double h, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] + h * (long long)(x[i] / h) + (long)(x[i] * n);
  for (int k = 0; k < n; k++) y[i] += (int)(x[i] * h) + k;
}

// case { each: { scale: [16, 1048576] }, gradient: { x: 'scale > 16 ? 2 : 1' } }
__global__ void there_and_back(int n, double scale, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] + __double2int_rn(x[i] * scale) / scale;
}

// defaults { refused: 'comes back as a number' }

__device__ float fast_exp(float x) { return __int_as_float((int)(12102203.0f * x + 1064866805.0f)); }

__global__ void silu(int n, const float* x, float* y) {
  THREAD(i);
  y[i] = x[i] / (1 + fast_exp(-x[i]));
}

__global__ void exp_by_high_word(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] * __hiloint2double(__double2int_rn(1512775 * x[i]) + 1072632447, 0);
}

__global__ void fixed_point_sum(int n, const double* x, double* y) {
  __shared__ unsigned long long total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  double v = x[threadIdx.x % n];
  atomicAdd(&total, (unsigned long long)(long long)(v * v * 0x100000000));
  __syncthreads();
  y[threadIdx.x % n] = v * rsqrt((long long)total / (double)0x100000000);
}

// case { args: { scale: 1e9 } }
__global__ void given_scale(int n, double scale, const double* x, double* y) {
  long long total = 0;
  for (int k = 0; k < n; k++) total += llrint(x[k] * scale);
  *y = total / scale;
}

__global__ void coarse_sum(int n, const float* x, float* y) {
  int total = 0;
  for (int k = 0; k < n; k++) total += __float2int_rn(x[k] * 4096);
  *y = total / 4096.0f;
}

__global__ void through_memory(int n, const float* x, int* scratch, float* y) {
  THREAD(i);
  scratch[i] = (int)roundf(x[i] * 65536);
  __syncthreads();
  y[i] = __int2float_rn(scratch[n - 1 - i]) / 65536;
}

__device__ float scaled(float x) { return x * 65536; }

__global__ void scaled_by_a_helper(int n, const float* x, float* y) {
  THREAD(i);
  y[i] = (int)scaled(x[i]) / 65536.0f;
}

__global__ void scaled_before_memory(int n, const float* x, float* y) {
  __shared__ float tile[32];
  tile[threadIdx.x] = x[threadIdx.x % n] * 65536;
  __syncthreads();
  y[threadIdx.x % n] = (int)tile[0] / 65536.0f;
}

__global__ void scaled_before_a_sum(int n, const float* x, float* y) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += x[k] * 1048576;
  *y = (int)sum / 1048576.0f;
}
