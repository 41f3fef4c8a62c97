#include "thread.cuh"

__device__ double add_by_swapping(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  unsigned long long seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(value + __longlong_as_double(expected)));
  } while (expected != seen);
  return __longlong_as_double(seen);
}

__device__ void raise_to(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  unsigned long long seen = *bits;
  while (value > __longlong_as_double(seen)) {
    unsigned long long expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(value));
    if (seen == expected) break;
  }
}

__device__ void lower_to(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  unsigned long long seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(fmin(__longlong_as_double(expected), value)));
  } while (seen != expected);
}

__device__ double add_wrapped(double* address, double value) { return atomicAdd(address, value); }

__global__ void swapping_add(int n, const double* x, double* y) {
  THREAD(i);
  add_by_swapping(&y[i % 5], sin(x[i]));
  add_wrapped(&y[i % 3], x[i] * x[i]);
}

// case { each: { threads: [1, 33, 256] } }
__global__ void swapping_extrema(int n, const double* x, double* y) {
  __shared__ double top, bottom;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) top = -2, bottom = 2;
  __syncthreads();
  if (i < n) {
    raise_to(&top, x[i]);
    raise_to(&top, sin(3 * x[i]) - 0.3);
    lower_to(&bottom, x[i] * x[i] - 0.5);
  }
  __syncthreads();
  if (i < n) y[i] = x[i] * top + sin(bottom);
}

// case { args: { x: '[n] 0.1..1' } }
__global__ void maximum_of_bits(int n, const double* x, double* y) {
  __shared__ double top;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) top = 0;
  __syncthreads();
  if (i < n) atomicMax((long long*)&top, __double_as_longlong(x[i]));
  __syncthreads();
  if (i < n) y[i] = x[i] / top;
}

// case { refused: 'which thread leaves the largest' }
__global__ void maximum_over_the_grid(int n, const double* x, double* y) {
  THREAD(i);
  raise_to(y, x[i]);
}

// One attempt is not an addition: it is lost when another thread gets in first.
// Probing a table is no wait.
// case { args: { table: '[64] 0..0' }, grid: 1, block: 1, modes: ['forward'] }
// case { name: 'in reverse', refused: "'atomicCAS' returns depends on the order" }
__global__ void probed_table(int* table, const double* x, double* y) {
  for (int slot = 0; atomicCAS(&table[slot], 0, 7) != 0;) slot++;
  y[0] = sin(x[0]);
}

// case { refused: 'atomicCAS' }
__global__ void swap_that_gives_up(int n, const double* x, double* y) {
  THREAD(i);
  unsigned long long* bits = (unsigned long long*)y;
  unsigned long long seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(x[i] + __longlong_as_double(expected)));
  } while (expected == seen);
}

// case { refused: 'order of the threads', modes: ['reverse'] }
__global__ void slot_from_a_counter(int n, int* count, const double* x, double* y) {
  THREAD(i);
  y[atomicAdd(count, 1)] = x[i] * x[i];
}
