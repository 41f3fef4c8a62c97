#include <cuda_fp16.h>
#include <string.h>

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
