// --with-primal, --keep-seeds, --order 2, --width and --batch. Each list of options costs a compile, so they are paired.
#include "thread.cuh"

// defaults { args: { k: '0.5..1' },
//   each: { with: [{ order: 2 }, { width: 2, withPrimal: true }, { batch: { k: 2 }, withPrimal: true }] } }

__device__ double bump(double k, const double* x, int i) {
  double sum = 0;
  for (int j = 0; j <= i % 3; j++) sum += exp(-k * x[i - j] * x[i - j]) + lgamma(x[i - j] + 3);
  return sum;
}

// case { wrt: ['k', 'x'], of: ['y', 'total'], args: { total: '[1]' },
//   each: { with: [{ order: 2, withPrimal: true }, { batch: { k: 3 }, width: 2, withPrimal: true }] } }
__global__ void callee_and_sum(int n, double k, const double* x, double* y, double* total, int* visits) {
  THREAD(i);
  y[i] = bump(k, x, i) * sin(x[i]);
  atomicAdd(total, y[i] > 0 ? k * x[i] * x[i] : 0.0);
  visits[i] += 1;
}

// case { wrt: ['k', 'u'], of: ['u', 'scratch'], args: { scratch: '[3 * n]', steps: 3 } }
__global__ void in_place(int n, int steps, double k, double* u, double* scratch) {
  THREAD(i);
  for (int s = 0; s < steps; s++) scratch[3 * i + s] = sin(k * u[i] + s);
  for (int s = 0; s < steps; s++) u[i] = 0.5 * u[i] + scratch[3 * i + s] * cos(u[i]);
}

// The batch decides how many iterations there are.
// case { wrt: ['k', 'x'], of: ['y'], loopStrategy: 'checkpoint', tapeBytes: 256 }
__global__ void long_loop(int n, double k, const double* x, double* y) {
  THREAD(i);
  double position = x[i], speed = 0;
  for (int step = 0; step < int(40 * k); step++) {
    speed -= 0.05 * k * sin(position);
    position += 0.05 * speed;
  }
  y[i] = position * speed;
}

// case { wrt: ['k', 'x'], of: ['y'], sharedBytes: '2 * 8 * threads', args: { steps: 3 } }
__global__ void swapped_tiles(int n, int steps, double k, const double* x, double* y) {
  extern __shared__ double tiles[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  double *now = tiles, *next = tiles + blockDim.x;
  now[t] = i < n ? x[i] : 0.0;
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    next[t] = sin(k * now[t]) + 0.5 * now[(t + 1) % blockDim.x];
    double* old = now;
    now = next;
    next = old;
  }
  if (i < n) y[i] = now[t];
}

// Threads overwrite what their neighbours read.
// case { wrt: ['k', 'u'], of: ['u'], args: { n: 64 } }
__global__ void normalise(double k, double* u) {
  __shared__ double squares[32];
  int t = threadIdx.x, first = blockIdx.x * 32;
  squares[t] = u[first + 31 - t] * u[first + t] + 2;
  __syncthreads();
  double sum = k * squares[(t + 5) % 32];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
  u[first + t] *= rsqrt(sum);
}

// case { wrt: ['k', 'x'], of: ['y'], tolerance: 1e-9 }
__global__ void bisection(int n, double k, const double* x, double* y) {
  THREAD(i);
  double low = -3, high = 3;
  for (int step = 0; step < 60; step++) {
    double middle = 0.5 * (low + high);
    if (middle + k * middle * middle * middle > x[i]) high = middle;
    else low = middle;
  }
  y[i] = sin(low) * k;
}

// case { wrt: ['k', 'x'], of: ['y'], loopStrategy: 'store',
//   each: { with: [{ order: 2 }, { batch: { k: 2 }, order: 2, withPrimal: true }] } }
__global__ void loop_after_return(int n, double k, const double* x, double* y) {
  THREAD(i);
  y[i] = k * x[i] * x[i];
  if (x[i] < 0) return;
  double product = 1;
  for (int j = 0; j < i % 5; j++) product *= sqrt(x[i]) + k;
  y[i] = product;
}

struct Pair {
  double first, second;
};

__constant__ double gain;

// defaults { each: { with: [{ order: 2, withPrimal: true }, { width: 3, withPrimal: true }] } }

// case { kernel: 'mix<double>', wrt: ['a', 'pair', 'state', 'gain'], of: ['state', 'return'] }
template <typename T>
__device__ T mix(T a, Pair pair, const T (&weights)[2], T& state) {
  state = state * sin(a) + weights[0] * pair.first * pair.second;
  return gain * exp(a * state) * weights[1];
}

// defaults {}

// The residual and so every adjoint is exactly 0, but the Hessian is 2 a * a.
// case { with: { order: 2 }, wrt: ['x'], of: ['loss'], args: { x: '[n] 0.5', a: '[n] 3', target: '[n] 1.5', loss: '[1]' },
//   gradient: { x: 0 }, hessian: { x: 18 } }
__global__ void least_squares(int n, const double* x, const double* a, const double* target, double* loss) {
  THREAD(i);
  double residual = a[i] * x[i] - target[i];
  atomicAdd(loss, residual * residual);
}

// defaults { with: { keepSeeds: true, order: 2 }, wrt: ['x'], of: ['y'] }

// case { args: { y: '[3 * n]' }, grid: 2, each: { threads: [5, 32] } }
__global__ void kept_planes(int n, const double* x, double* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    y[i] = 0;
    for (int j = 0; j <= i % 3; j++) y[i] += sin(x[i - j]);
    if (x[i] > 0) y[n + i] = exp(x[i]);
    else y[n + i] = x[i] * x[i];
    y[2 * n + i] = cos(x[i]);
  }
}

// case { grid: '2, 2', block: '8, 8', args: { n: 11, '*': '[n * n]' } }
// case { name: 'in three dimensions', grid: '2, 2, 2', block: '8, 8', args: { n: 11, '*': '[n * n]' }, fails: 'cannot keep its seeds' }
// case { name: 'in larger tiles', grid: '2, 2', block: '9, 8', args: { n: 11, '*': '[n * n]' }, fails: 'cannot keep its seeds' }
__global__ void kept_tiles(int n, const double* x, double* y) {
  int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 8 + threadIdx.x;
  if (row < n && column < n) y[row * n + column] = x[column * n + row] * x[row];
}

// case { args: { width: 5, pitch: 7, '*': '[n * pitch]' } }
// case { name: 'with rows that overlap', args: { width: 5, pitch: 4, '*': '[n * 5]' }, fails: 'cannot keep its seeds' }
__global__ void kept_rows(int n, int width, int pitch, const double* x, double* y) {
  THREAD(i);
  int cell = i / width * pitch + i % width;
  y[cell] = sin(x[cell]);
}

// case { args: { n: 64, y: '[2]' } }
__global__ void kept_by_one_lane(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = x[i] * x[i];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
  if (i % 32 == 0) y[i / 32] = sum;
}

// case { refused: 'several threads' }
__global__ void stored_by_every_lane(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i / 32] = x[i / 32];
}

// case { refused: 'several threads' }
__global__ void stored_by_two_neighbours(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i];
  y[i + 1] = x[i + 1];
}

// case { refused: 'several threads' }
__global__ void stored_outside_a_range(const double* x, double* y) {
  int t = threadIdx.x;
  for (int j = 0; j < 2; j++)
    if (unsigned(1 - t) >= 1u) y[2 * j + t] = x[2 * j + t];
}

// case { refused: 'several iterations' }
__global__ void stored_on_every_trip(int n, const double* x, double* y) {
  THREAD(i);
  for (int j = 0; j < n; j++) y[i] = x[j];
}

// case { refused: 'may overwrite' }
__global__ void stored_twice(int n, const double* x, double* y) {
  THREAD(i);
  atomicAdd(&y[i], x[i]);
  if (x[i] > 0) y[i] = 1;
}

// case { refused: 'it is read here' }
__global__ void scaled_in_place(int n, const double* x, double* y) {
  THREAD(i);
  y[i] *= x[i];
}

// defaults { with: { batch: { k: 2 } }, wrt: ['x'], of: ['y'] }

// case { refused: "Name 'signs' in --batch too" }
__global__ void passive_output(int n, double k, const double* x, double* y, int* signs) {
  THREAD(i);
  y[i] = k * x[i];
  signs[i] = x[i] > k;
}

// case { refused: 'which threads cooperate' }
__global__ void leaves_before_barrier(double k, const double* x, double* y) {
  if (x[threadIdx.x] > k) return;
  y[threadIdx.x] = x[threadIdx.x] * __syncthreads_count(1);
}

// case { refused: '--batch is for kernels' }
__device__ void not_a_kernel(double k, const double* x, double* y) { *y = k * *x; }

// case { with: { withPrimal: true }, refused: 'cannot be undone' }
__global__ void sum_read_back(const double* x, double* y) {
  atomicAdd(y, x[threadIdx.x]);
  __syncthreads();
  y[1 + threadIdx.x] = x[threadIdx.x] * y[0];
}

// defaults {}

// case { source: '../kernels/bessel.cu', name: 'second derivative of J2 at 1', with: { order: 2 }, args: { n: 1, z: '[1] 1' },
//   gradient: { z: 0.21024361588113 }, hessian: { z: 0.13446683891457 }, tolerance: 1e-12 }
// case { source: '../kernels/asian.cu', with: { batch: { spot: 4 } }, args: { steps: 252 }, sameBitsAs: 'launches' }
