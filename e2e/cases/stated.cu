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
