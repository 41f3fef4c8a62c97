// The derivative is that of the program that nvcc sees: with its macros, and with its layouts.
#include <cuda_fp16.h>

// The platform is little-endian, so the even elements get the gradient.
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define LOW 1
#else
#define LOW 0
#endif

// case { args: { x: '[2*n]' } }
__global__ void byte_order(int n, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[2 * i + LOW] * x[2 * i + LOW];
}

__global__ void toolkit_macros(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = x[i];
#if __SIZEOF_POINTER__ == 8 && __has_include(<cub/cub.cuh>)
  y[i] *= x[i];
#endif
#if defined(__CUDA_FP16_TYPES_EXIST__) && __CUDA_ARCH__ >= 700
  y[i] = sin(y[i]);
#endif
}

// A header takes 8 bytes, and so two floats.
#pragma pack(push, 1)
struct Header { char tag; int count; char spare[3]; };
struct Point { float x, y, z; };
#pragma pack(pop)

// case { args: { x: '[n+2]' } }
__global__ void packed_header(int n, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[sizeof(Header) / sizeof(float) + i] * x[sizeof(Header) / sizeof(float) + i];
}

// Packing moves none of these fields.
__global__ void packed_fields(int n, const Point* p, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = p[i].x * p[i].y + p[0].z;
}

struct Base { double a; float b; };
struct Padded : Base { float c; alignas(16) double d; };

__global__ void padded_fields(int n, const Padded* p, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = p[i].a * p[i].b + p[i].c * p[i].d;
}
