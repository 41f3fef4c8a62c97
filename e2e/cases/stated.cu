// Right values that a case states, and outputs that are not finite.

// case { args: { n: 2, x: '3, 4' }, seeds: { y: '6, 0' }, gradient: { x: '2, 0' }, direction: { x: '3, 0' }, tangent: { y: '1, 0' } }
// case { name: 'wrong gradient', args: { n: 2, x: '3, 4' }, seeds: { y: '6, 0' }, gradient: { x: '2, 1' }, fails: 'adjoint of x\\[1\\] is 0, not 1' }
// case { name: 'wrong tangent', args: { n: 2, x: '3, 4' }, direction: { x: '3, 0' }, tangent: { y: 1 }, fails: 'tangent of y\\[1\\] is 0, not 1' }
// case { name: 'outside the domain', args: { n: 2, x: '4, -1' }, fails: 'itself is undefined' }
// case { name: 'unseeded NaN', args: { n: 2, x: '4, -1' }, seeds: { y: '1, 0' } }
__global__ void logarithm(int n, const double* x, double* y) {
  if (threadIdx.x < n) y[threadIdx.x] = log(x[threadIdx.x]);
}

// case { args: { mask: '[n] 0, 0, -inf' } }
__global__ void masked(int n, const float* x, const float* mask, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i] + mask[i];
}

// Every digit of a 64-bit integer arrives, from a number, a formula or a name.
// case { args: { n: 3, seed: 9007199254740993, key: '[n] 0xFFFFFFFFFFFFFFFF - i', low: '[n] -seed - 2 * i' }, gradient: { x: '1 + (7 - i) + (7 - 2 * i)' } }
__global__ void wide_integers(int n, long long seed, const unsigned long long* key, const long long* low, const double* x, double* y) {
  int i = threadIdx.x;
  if (i < n) y[i] = x[i] * ((seed & 7) + (key[i] & 7) + (low[i] & 7));
}

// case { args: { n: 1, a: '[1] 0', b: '[1] 3' }, direction: { b: 1 }, tangent: { y: -6 } }
// case { name: 'seeded', args: { n: 1, a: '[1] 0', b: '[1] 3' }, gradient: { a: 'inf', b: -6 } }
__global__ void infinite_result(int n, const double* a, const double* b, double* y) {
  if (threadIdx.x == 0) y[0] = log(a[0]) - b[0] * b[0];
}
