// What cannot be differentiated is refused, with a place and a remedy.
#include "thread.cuh"

__device__ double elsewhere(double v);

// case { refused: 'elsewhere' }
__global__ void unknown_function(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = elsewhere(x[i]);
}

// case { refused: 'atomicAdd' }
__global__ void atomic_result(int n, const double* x, double* sum, double* y) {
  THREAD(i);
  y[i] = atomicAdd(sum, x[i]);
}
