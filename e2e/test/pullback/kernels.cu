// One kernel for each thing that a pullback's fallback has to deal with.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define EACH(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

__global__ void product(int n, double k, const double* a, const double* b, double* y) {
  EACH(i, n) y[i] = k * sin(a[i]) * b[i];
}

__global__ void smooth(int n, const double* x, double* y) {
  EACH(i, n - 1) y[i] = x[i] * x[i + 1];
}

__global__ void update(int n, const double* rate, double* state, int* steps) {
  EACH(i, n) {
    for (int step = 0; step < steps[i] % 3 + 1; step++) state[i] = sin(state[i]) * rate[i % 4];
    steps[i]++;
  }
}

__global__ void softmax(int n, const double* x, double* y) {
  x += n * threadIdx.x, y += n * threadIdx.x;
  double z = 0;
  for (int j = 0; j < n; j++) y[j] = exp(x[j]), z += y[j];
  for (int j = 0; j < n; j++) y[j] /= z;
}

__global__ void relax(int n, int steps, const double* x, double* y) {
  const int first = threadIdx.x * n;
  for (int j = first; j < first + n; j++) y[j] = x[j];
  for (int step = 0; step < steps; step++)
    for (int j = first; j < first + n - step; j++) y[j] = sin(y[j]) + 0.1 * y[first + (j + 7) % n];
}

__global__ void ragged(const int* start, const double* x, double* y) {
  double z = 0;
  for (int j = start[threadIdx.x]; j < start[threadIdx.x + 1]; j++) y[j] = exp(x[j]), z += y[j];
  for (int j = start[threadIdx.x]; j < start[threadIdx.x + 1]; j++) y[j] /= z;
}

// Two threads store one value, so its seed must count once.
__global__ void pairs(int stride, const double* x, double* y) {
  y[threadIdx.x * stride] = x[threadIdx.x * stride] * x[threadIdx.x * stride];
}

__global__ void sweep(double* begin, const double* end) {
  double last = 0;
  for (double* p = begin; p != end; p++) last = *p = sin(*p + last);
}

__global__ void square(int n, double* x, double* y) {
  EACH(i, n) y[i] = x[i] * x[i];
}

__global__ void sums(const double* x, double* y, double* z) {
  atomicAdd(&y[threadIdx.x], sin(x[threadIdx.x]));
  atomicAdd(&z[threadIdx.x], sin(x[threadIdx.x]));
}

class View {
 public:
  View(double* data, int stride) : data_(data), stride_(stride) {}
  __device__ double& operator[](int i) const { return data_[i * stride_]; }

 private:
  double* data_;
  int stride_;
};

__global__ void views(int n, View x, View y) {
  EACH(i, n) y[i] = y[i] * cos(x[i]);
}

struct Mix {
  double gain;
  const double* rows[2];
  const int* pick;
};

struct Cursor {
  const double* in;
  double* out;
};

__global__ void mix(int n, Mix m, Cursor c) {
  c.in += threadIdx.x, c.out += threadIdx.x;
  if (threadIdx.x < n) *c.out = m.gain * m.rows[m.pick[threadIdx.x] % 2][threadIdx.x] * *c.in;
}

struct Particle {
  double position, velocity;
};

__global__ void drift(int n, Particle* p) {
  EACH(i, n) p[i].position += sin(p[i].velocity) * p[i].position, p[i].velocity *= 2;
}

__constant__ double weights[2] = {0.5, -2};
__device__ double history[8];

__global__ void remember(const double* x, double* y) {
  y[threadIdx.x] = history[threadIdx.x] * x[threadIdx.x] * weights[threadIdx.x % 2];
  history[threadIdx.x] = x[threadIdx.x] + 1;
}

// With its shadow, the tile passes 48 KB.
__global__ void tiled(const double* x, double* y) {
  __shared__ double tile[4000];
  extern __shared__ double extra[];
  tile[threadIdx.x * 100] = sin(x[threadIdx.x]), extra[threadIdx.x] = cos(x[threadIdx.x]);
  __syncthreads();
  y[threadIdx.x] = tile[(threadIdx.x + 1) % blockDim.x * 100] * extra[(threadIdx.x + 2) % blockDim.x];
}

namespace ops {
template <typename T>
__global__ void scale(int n, const T* w, const T* x, T* y) {
  EACH(i, n) y[i] = T(float(w[0]) * float(x[i]));
}
}  // namespace ops

__global__ void untyped(int n, const void* x, void* y) {
  EACH(i, n) ((__half2*)y)[i] = __hmul2(((const __half2*)x)[0], ((const __half2*)x)[0]);
}
