#include <cuda_fp16.h>
#include <string.h>

#include <type_traits>

#include "../thread.cuh"

// defaults { args: { '*': '[8*n] -1..1' } }

__global__ void copied_as_integers(int n, const double* x, double* y) {
  THREAD(i);
  alignas(16) double pair[2];
  *reinterpret_cast<longlong2*>(pair) = reinterpret_cast<const longlong2*>(x)[i];
  pair[0] *= sin(pair[1]);
  ((longlong2*)y)[i] = *(longlong2*)pair;
}

__global__ void read_through_a_cast(int n, const double* x, double* y) {
  THREAD(i);
  ulonglong2 bits = *(const ulonglong2*)&x[2 * i];
  const double* pair = (const double*)&bits;
  y[i] = pair[0] * pair[1];
}

template <class T>
struct Pack {
  static constexpr int size = sizeof(int4) / sizeof(T);
  T at[size];
  __device__ explicit Pack(int4 bits) { memcpy(at, &bits, sizeof bits); }
  __device__ int4 bits() const {
    int4 all;
    memcpy(&all, at, sizeof all);
    return all;
  }
};

template <class T>
__device__ void cosine_of_eight(const T* x, T* y) {
  for (int first = 0; first < 8; first += Pack<T>::size) {
    Pack<T> pack(*reinterpret_cast<const int4*>(x + first));
    for (T& each : pack.at) each = cosf(float(each));
    *reinterpret_cast<int4*>(y + first) = pack.bits();
  }
}

__global__ void packed_floats(int n, const float* x, float* y) {
  THREAD(i);
  cosine_of_eight(x + 8 * i, y + 8 * i);
}

// case { tolerance: 0.02, dotTolerance: 0.02 }
__global__ void packed_halves(int n, const __half* x, __half* y) {
  THREAD(i);
  cosine_of_eight(x + 8 * i, y + 8 * i);
}

template <class T>
__device__ void move_four(T* to, const T* from) {
  typedef typename std::aligned_storage<4 * sizeof(T), 4 * alignof(T)>::type Four;
  *(Four*)to = *(const Four*)from;
}

__global__ void aligned_storage(int n, const float* x, float* y) {
  THREAD(i);
  alignas(16) float four[4];
  move_four(four, x + 4 * i);
  for (float& each : four) each *= sinf(each);
  move_four(y + 4 * i, four);
}

struct Buffers {
  const void *x, *index;
  void* y;
};

// case { wrt: ['p.x', 'w'], of: ['p.y'], args: { 'p.index': 'int[n] 0..n-1', w: 'double[n] 1..2' } }
__global__ void untyped_pointers(int n, Buffers p, const char* w) {
  THREAD(i);
  const double v = ((const double*)p.x)[((const int*)p.index)[i]];
  ((double*)p.y)[i] = sin(v) * *(const double*)(w + i * sizeof(double));
}

__global__ void only_moved(int n, const float* x, float* y) {
  THREAD(i);
  ((int4*)y)[i] = ((const int4*)x)[n - 1 - i];
}

struct TensorList {
  void* at[2];
};

// case { wrt: ['list.at'], of: ['y'] }
__global__ void untyped_list(int n, TensorList list, double* y) {
  THREAD(i);
  y[i] = ((double*)list.at[0])[i] * sin(((double*)list.at[i % 2])[n - 1 - i]);
}

// Counts lie beside the floats, and later take their place.
// case { grid: 1, block: 4, sharedBytes: 32, args: { x: '[4]', y: '[4]' }, gradient: { x: '1/3, 2, 3, 4/3' } }
__global__ void integers_beside_floats(const float* x, float* y) {
  extern __shared__ float values[];
  int* counts = (int*)(values + blockDim.x);
  const int t = threadIdx.x;
  values[t] = x[t];
  counts[t] = 1;
  __syncthreads();
  atomicAdd(&counts[t % 2 * 3], 1);
  __syncthreads();
  const float mean = values[3 - t] / counts[3 - t];
  __syncthreads();
  ((int*)values)[t] = t + 1;
  __syncthreads();
  y[t] = mean * ((int*)values)[t ^ 3];
}

// case { refused: 'the bits of an active value are used as a number' }
__global__ void bits_beside_an_integer(const float* x, float* y) {
  __shared__ float values[32];
  values[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x == 0) ((int*)values)[0] = 0;
  __syncthreads();
  y[threadIdx.x] = 1e-7f * ((int*)values)[threadIdx.x ^ 2];
}

// case { refused: 'only a part of an active float' }
__global__ void half_word_picked_by_data(const int* which, const float* x, float* y) {
  __shared__ float values[32];
  values[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) ((short*)values)[*which] = 0x4000;
  __syncthreads();
  y[threadIdx.x] = values[threadIdx.x];
}
