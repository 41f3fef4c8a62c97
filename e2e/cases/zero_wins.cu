// In derivative arithmetic zero times anything is zero, and a result that is not finite still shows in the gradient.

// Padding lanes store log(0), which nobody reads.
// case { wrt: ['x', 'w'], grid: 1, block: 8, args: { n: 5, x: '[5] 0.5..1', y: '[1]', w: 0.7 }, each: { with: [{}, { order: 2 }] } }
__global__ void unused_padding(int n, const float* x, float w, float* y) {
  __shared__ float t[8];
  int i = threadIdx.x;
  float v = i < n ? x[i] : 0.0f;
  t[i] = logf(v * w);
  __syncthreads();
  if (i != 0) return;
  float s = 0;
  for (int j = 0; j < n; j++) s += t[j];
  *y = s;
}

// Lanes past n hold w / 0, which no shuffle reads.
// case { wrt: ['x', 'w'], grid: 1, args: { n: 20, x: '[20] 0.5..1', y: '[32]', w: 0.7 }, each: { with: [{}, { order: 2 }] } }
__global__ void unused_shuffle(int n, double w, const double* x, double* y) {
  int t = threadIdx.x;
  double v = t < n ? x[t] : 0, r = w / v;
  double o = __shfl_sync(~0u, r, 0);
  if (t < n) y[t] = r - o * v;
}

// case { grid: 1, block: 4, args: { x: '[4] 1', count: '0, 1, 2, 4', y: '[1]' }, gradient: { x: '0, 1, 0.5, 0.25' } }
__global__ void masked_sum(const double* x, const int* count, double* y) {
  __shared__ double q[4];
  q[threadIdx.x] = x[threadIdx.x] / count[threadIdx.x];
  __syncthreads();
  if (threadIdx.x) return;
  double s = 0;
  for (int j = 0; j < 4; j++)
    if (count[j]) s += q[j];
  y[0] = s;
}

// case { grid: 1, block: 1, args: { a: '[1] 1', b: '[1] 0', q: '[1]', s: '[1]' }, seeds: { q: 0, s: 1 }, gradient: { a: 1, b: 1 } }
__global__ void zero_seed(const float* a, const float* b, float* q, float* s) {
  int i = threadIdx.x;
  q[i] = a[i] / b[i];
  s[i] = a[i] + b[i];
}

// case { grid: 1, block: 1, modes: ['forward'], args: { a: '[1] 0', b: '[1] 3', y: '[1]' }, direction: { b: 1 }, tangent: { y: -6 } }
__global__ void zero_tangent(const double* a, const double* b, double* y) { y[0] = log(a[0]) - b[0] * b[0]; }

// case { grid: 2, args: { len: '0, 5', x: '[64]', y: '[64]' }, each: { with: [{}, { order: 2 }] } }
__global__ void masked_row(const int* len, const double* x, double* y) {
  int row = blockIdx.x, j = threadIdx.x;
  double s = x[row * 32 + j] + (j < len[row] ? 0.0 : -INFINITY), top = s;
  for (int o = 16; o; o >>= 1) top = fmax(top, __shfl_xor_sync(~0u, top, o));
  double p = exp(s - top), sum = p;
  for (int o = 16; o; o >>= 1) sum += __shfl_xor_sync(~0u, sum, o);
  y[row * 32 + j] = top == -INFINITY ? 0.0 : p / sum;
}

// case { wrt: ['q', 'k', 'v', 'scale'], grid: 1, block: 4, args: { n: 4, scale: 0.7 }, each: { with: [{}, { order: 2 }] } }
// case { name: 'wide', wrt: ['q', 'k', 'v', 'scale'], grid: 1, block: 4, args: { n: 4, scale: 0.7 }, with: { width: 2 } }
// case { name: 'looped', wrt: ['q', 'k', 'v', 'scale'], grid: 1, args: { n: 32, scale: 0.7 }, each: { loopStrategy: ['store', 'checkpoint'] } }
__global__ void mask_then_scale(int n, const double* q, const double* k, const double* v, double scale, double* y) {
  int i = threadIdx.x;
  double top = -INFINITY, sum = 0, mix = 0;
  for (int j = 0; j < n; j++) {
    double s = j < i ? q[i] * k[j] : -INFINITY, next = fmax(top, s);
    double a = exp2(fmax((top - next) * scale, -INFINITY)), p = exp2(fmax((s - next) * scale, -INFINITY));
    sum = sum * a + p, mix = mix * a + p * v[j], top = next;
  }
  y[i] = top != -INFINITY ? mix / sum : 0.0;
}

__device__ double log_add(double a, double b) {
  double top = fmax(a, b);
  if (top == -INFINITY) top = 0;
  return top + log(exp(a - top) + exp(b - top));
}

// case { grid: 1, block: 1, args: { emit: '[24] -2..-0.1', loss: '[1]' }, each: { with: [{}, { order: 2 }] } }
__global__ void lattice(const double* emit, double* loss) {
  double a[4] = {0, -INFINITY, -INFINITY, -INFINITY};
  for (int t = 0; t < 6; t++)
    for (int s = 3; s >= 0; s--) a[s] = log_add(a[s], s ? a[s - 1] : -INFINITY) + emit[t * 4 + s];
  loss[0] = -a[3];
}

// case { args: { n: 3, x: '1, 100, -200' }, gradient: { x: '1.0490362, 1, 0' } }
__global__ void mish(int n, const float* x, float* y) {
  if (threadIdx.x >= n) return;
  float v = x[threadIdx.x];
  y[threadIdx.x] = v * tanhf(log1pf(expf(v)));
}

// case { args: { n: 3, x: '0, 200, -200' }, gradient: { x: '0.5, 1, 0' } }
__global__ void swish(int n, const float* x, float* y) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] / (1 + expf(-x[threadIdx.x]));
}

// The fourth column is padding, and a whole loop is repeated for the row that meets it.
// case { grid: 1, block: 2, wrt: ['x'], args: { n: 4, x: '1, 2, 3, 0', w: '1, 1, 1, 1, 1, 2, 3, inf', y: '[2]' }, seeds: { y: '1, 0' }, gradient: { x: '2, 4, 6, 0' } }
__global__ void padded_product(int n, const float* x, const float* w, float* y) {
  float sum = 0;
  for (int j = 0; j < n; j++) sum += w[threadIdx.x * n + j] * x[j] * x[j];
  y[threadIdx.x] = sum;
}
