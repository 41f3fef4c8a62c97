// Smooth functions that are written with fmin, fmax and fabs, at the points where those tie.

// case { wrt: ['x'], args: { n: 4, x: '[n] 0', target: '[n] 0, 1' }, gradient: { x: '0.5, -0.5, 0.5, -0.5' } }
__global__ void logit_loss(int n, const double* x, const double* target, double* loss) {
  int i = threadIdx.x;
  if (i < n) loss[i] = fmax(x[i], 0.0) - x[i] * target[i] + log1p(exp(-fabs(x[i])));
}

// case { args: { n: 2, x: '0, 0.3' }, gradient: { x: '1, 1' } }
__global__ void elu(int n, const double* x, double* y) {
  if (threadIdx.x < n) y[threadIdx.x] = fmax(x[threadIdx.x], 0.0) + fmin(expm1(x[threadIdx.x]), 0.0);
}

__device__ void order(double& a, double& b) {
  double lo = fmin(a, b);
  b = fmax(a, b);
  a = lo;
}

// case { grid: 1, block: 1, args: { x: '[4] 0.5', y: '[1]' }, gradient: { x: '1, 1, 1, 1' } }
__global__ void sorted_sum(const double* x, double* y) {
  double a = x[0], b = x[1], c = x[2], d = x[3];
  order(a, b), order(c, d), order(a, c), order(b, d), order(b, c);
  *y = a + b + c + d;
}

// case { args: { n: 1, a: '[1] 0.25', b: '[1] 0.25' }, gradient: { a: 0.5, b: 0.5 } }
__global__ void log_add_exp(int n, const float* a, const float* b, float* y) {
  if (threadIdx.x < n) y[0] = max(a[0], b[0]) + log1pf(expf(-fabsf(a[0] - b[0])));
}

// case { args: { n: 2, x: '0, 1' }, gradient: { x: '1, 1' } }
__global__ void in_three_parts(int n, const float* x, float* y) {
  if (threadIdx.x >= n) return;
  float v = x[threadIdx.x];
  y[threadIdx.x] = __saturatef(v) + fminf(v, 0.0f) + fdimf(v, 1.0f);
}

// At a tie each lane keeps its own value as the maximum.
// case { grid: 1, block: 4, args: { x: '[4] 2', y: '[4]' }, seeds: { y: '16, 0, 0, 0' }, gradient: { x: '3, -1, -1, -1' },
//   each: { form: [0, 1, 2] } }
// case { name: 'pullback', modes: ['pullback'], grid: 1, block: 4, args: { form: 0, x: '[4] 2', y: '[4]' }, seeds: { y: '16, 0, 0, 0' },
//   gradient: { x: '3, -1, -1, -1' } }
__global__ void softmax_by_choices(int form, const double* x, double* y) {
  double top = x[threadIdx.x];
  for (int step = 1; step < blockDim.x; step *= 2) {
    const double other = __shfl_xor_sync(15, top, step);
    if (form == 0) top = top < other ? other : top;
    else if (form == 1) top = other <= top ? top : other;
    else if (other >= top) top = other;
  }
  const double own = exp(x[threadIdx.x] - top);
  double sum = own;
  for (int step = 1; step < blockDim.x; step *= 2) sum += __shfl_xor_sync(15, sum, step);
  y[threadIdx.x] = own / sum;
}
