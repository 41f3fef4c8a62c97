// Under NDEBUG an assertion does not evaluate its argument.
#define NDEBUG
#include <cassert>
#include "../thread.cuh"

__global__ void disabled_assertion(int n, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  assert((v *= v) >= 0);
  y[i] = sin(v);
}
