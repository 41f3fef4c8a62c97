// Derivatives that a float can hold, though a partial derivative or an adjoint on the way to them is out of its range.

// case { grid: 1, block: 1, args: { v: '3e-15, 4e-15', u: '[2]' }, seeds: { u: '1, 0' }, gradient: { v: '1.2822978e14, -9.0515139e13' } }
// case { name: 'origin', grid: 1, block: 1, args: { v: '0, 0', u: '[2]' }, gradient: { v: '1e15, 1e15' } }
__global__ void unit(const float* v, float* u) {
  float r = rsqrtf(v[0] * v[0] + v[1] * v[1] + 1e-30f);
  u[0] = v[0] * r, u[1] = v[1] * r;
}

// A potential at 1.5e15, written in five ways.
// case { args: { n: 5, r: '[n] 1.5e15' }, gradient: { r: -4.4444444e-11 } }
__global__ void potential(int n, const float* r, float* y) {
  int i = threadIdx.x;
  if (i >= n) return;
  float r2 = r[i] * r[i];
  if (i == 0) y[i] = 1e20f * rsqrtf(r2);
  if (i == 1) y[i] = 1e20f * powf(r2, -0.5f);
  if (i == 2) y[i] = 1e20f * (1 / sqrtf(r2));
  if (i == 3) y[i] = 1e20f * r[i] * (1 / r2);
  if (i == 4) y[i] = 1e20f * r[i] * (r[i] / r[i] / r2);
}

// The exponentials are subnormal, so the adjoint of each is beyond the largest float.
// case { grid: 1, block: 2, args: { x: '-90, -91', y: '[2]' }, seeds: { y: '1, 0' }, gradient: { x: '0.19661193, -0.19661193' } }
__global__ void faint_softmax(const float* x, float* y) {
  float a = expf(x[0]), b = expf(x[1]);
  y[threadIdx.x] = (threadIdx.x ? b : a) / (a + b);
}

// case { args: { n: 1, x: '[1] -20' }, gradient: { x: 2.0611536e-9 } }
__global__ void elu_tail(int n, const float* x, float* y) {
  if (threadIdx.x < n) y[0] = x[0] > 0 ? x[0] : expm1f(x[0]);
}

// case { args: { n: 1, x: '[1] 10' }, gradient: { x: 8.2446145e-9 } }
__global__ void tanh_tail(int n, const float* x, float* y) {
  if (threadIdx.x < n) y[0] = tanhf(x[0]);
}
