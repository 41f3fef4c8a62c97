// One array as both an input and an output. An elementwise function is right, and any other traps with both names.

// case { grid: 1, block: 1, args: { in: '[1] 3', out: '&in' }, gradient: { in: '6' }, direction: { in: '1' }, tangent: { in: '6' } }
__global__ void square(const double* in, double* out) { out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; }

// defaults { grid: 2, block: 8 }

// case { args: { y: '&b' } }
// case { name: 'all one', args: { b: '&a', y: '&a' } }
// case { name: 'second order', args: { y: '&b' }, with: { order: 2 } }
// case { name: 'with primal', args: { y: '&b' }, with: { withPrimal: true } }
// case { name: 'wide', args: { y: '&b' }, with: { width: 2 } }
// case { name: 'kept seeds', args: { y: '&b' }, of: ['y'], with: { keepSeeds: true }, fails: 'needs b_b and y_b to be distinct' }
__global__ void grid_stride(int n, const double* __restrict__ a, const double* __restrict__ b, double* __restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = sin(a[i]) * __ldg(b + i);
}

// case { args: { y: '&x' } }
__global__ void adds(int n, const double* x, double* y) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i] * exp(x[i]);
}

// case { args: { y: '&x' } }
__global__ void vectors_and_tail(int n, const float* x, float* y) {
  int first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  for (int i = first; i < n / 4; i += threads) {
    float4 v = ((const float4*)x)[i];
    ((float4*)y)[i] = make_float4(v.x * v.y, sinf(v.y), v.z * v.z, v.w * v.x);
  }
  for (int i = n / 4 * 4 + first; i < n; i += threads) y[i] = x[i] * x[i];
}

// case { args: { n: 39, y: '&x' } }
__global__ void pairs_and_remainder(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = i; k < n / 2; k += gridDim.x * blockDim.x) {
    double2 v = ((const double2*)x)[k];
    ((double2*)y)[k] = make_double2(v.x * v.y, sin(v.x));
  }
  if (i < n % 2) y[n - 1 - i] = exp(x[n - 1 - i]);
}

// case { args: { chunk: 3, y: '&x' } }
__global__ void chunks(int n, int chunk, const double* x, double* y) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  for (int i = first; i < min(n, first + chunk); i++) y[i] = x[i] * cos(x[i]);
}

// The second statement reads what the first one wrote.
// case { name: 'first', args: { n: 16, s: '&x' } }
// case { name: 'last', args: { n: 16, c: '&x' } }
// case { name: 'apart', args: { n: 16 } }
// case { name: 'outputs', args: { n: 16, c: '&s' }, fails: 'needs c and s to be distinct' }
__global__ void two_outputs(int n, const double* x, double* s, double* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (x[i] > 0) s[i] = sin(x[i]);
  else s[i] += x[i] * x[i];
  c[i] = cos(x[i]) * x[i];
}

struct View {
  double* data;
  int stride;
};

// case { wrt: ['x'], of: ['y'], args: { n: 16, '*': '[32]', 'y.data': '&x.data', 'x.stride': 2, 'y.stride': 2 } }
// case { name: 'other strides', wrt: ['x'], of: ['y'], fails: 'needs x.data and y.data to be distinct',
//   args: { n: 1, '*': '[32]', 'y.data': '&x.data', 'x.stride': 2, 'y.stride': 1 } }
__global__ void views(int n, View x, View y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y.data[i * y.stride] = tanh(x.data[i * x.stride]);
}

// case { args: { width: 13, '*': '[2 * width]', y: '&x' } }
// case { name: 'weights', grid: 1, args: { width: 13, '*': '[2 * width]', y: '&w' }, fails: 'needs w and y to be distinct' }
__global__ void normalise_rows(int width, const double* x, const double* w, double* y) {
  __shared__ double partial[8];
  x += blockIdx.x * width;
  y += blockIdx.x * width;
  double sum = 0;
  for (int c = threadIdx.x; c < width; c += blockDim.x) sum += x[c] * x[c];
  partial[threadIdx.x] = sum;
  __syncthreads();
  double total = 1;
  for (int k = 0; k < 8; k++) total += partial[k];
  for (int c = threadIdx.x; c < width; c += blockDim.x) y[c] = x[c] * w[c] / total;
}

// case { grid: 1, block: 1, args: { y: '&x' }, fails: 'needs x and y to be distinct' }
__global__ void neighbours(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i] * x[i + 1];
}

// case { grid: 1, args: { y: '&x' }, fails: 'needs x and y to be distinct' }
__global__ void reversed(const double* x, double* y) {
  double v = x[7 - threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = v * v;
}

// case { args: { n: 3, '*': '[16]', y: '&x' }, fails: 'needs x and y to be distinct' }
__global__ void every_trip(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < n; k++) y[i] += x[i] * x[i];
}

// The passive array would see what the active one is given.
// case { wrt: ['y'], of: ['y', 'z'], args: { p: '&y' }, fails: 'needs p and y to be distinct' }
__global__ void passive_reread(const double* p, double* y, double* z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] *= p[i] * y[i];
  z[i] = p[i] * y[i];
}

// case { args: { a: '[1]', r: '&a' } }
__device__ void one_number(const double* a, double* r) {
  *r = *a * *a;
  *r *= sin(*a);
}

// case { args: { '*': '[2]', r: '&a' } }
__device__ void rotate(double angle, const double* a, double* r) {
  r[0] = cos(angle) * a[0] - sin(angle) * a[1];
  r[1] = sin(angle) * a[0] + cos(angle) * a[1];
}

// defaults { grid: 2, block: 8, args: { n: 16 } }

// An input that is first read after its element was written.
// case { name: 'stored', args: { s: '&b' } }
// case { name: 'added to', args: { t: '&b' } }
// case { name: 'apart' }
// case { name: 'second order', args: { t: '&b' }, with: { order: 2 } }
// case { name: 'with primal', args: { s: '&b' }, with: { withPrimal: true } }
// case { name: 'batch', args: { s: '&b' }, with: { batch: { b: 2 } } }
__global__ void read_late(int n, const double* a, const double* b, double* s, double* t, double* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (a[i] > 0) s[i] = sin(a[i]);
  if (a[i] < 0.5) t[i] += a[i] * a[i];
  c[i] = cos(b[i]) * a[i];
}

// case { args: { n: 37, y: '&x' } }
__global__ void default_first(int n, const double* x, double* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (i % 3 == 0) y[i] = 0.3;
    if (x[i] > 0) y[i] = x[i] * x[i];
  }
}

// case { args: { s: '&x', t: '&x' }, adjointOnly: true }
__global__ void two_sums(int n, const double* x, double* s, double* t, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&s[i], sin(x[i]));
  atomicAdd(&t[i], sin(x[i]));
  y[i] = x[i] * x[i];
}

// case { name: 'in place', args: { y: '&x' } }
// case { name: 'apart' }
__global__ void output_read_back(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (x[i] > 0) y[i] = x[i] * x[i];
  else y[i] = expm1(x[i]);
  if (i % 2) y[i] += x[i];
  y[i] *= sin(y[i]);
}

// case { args: { n: 37, y: '&x' } }
__global__ void output_sometimes_assigned(int n, const double* x, double* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (i % 3) y[i] = sin(x[i]);
    y[i] *= x[i];
  }
}

// case { args: { y: '&x' } }
__global__ void read_in_a_later_loop(int n, const double* a, const double* x, double* y, double* z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = a[i] * a[i];
  double sum = 0;
  for (int k = 0; k < n / 4; k++) sum += sin(k * x[i]);
  z[i] = sum;
}

// case { args: { pairs: 11, '*': '[4 * pairs]', y: '&x' } }
__global__ void rotary(int pairs, const double* x, const double* angle, double* y) {
  for (int c = threadIdx.x; c < pairs; c += blockDim.x) {
    int i = blockIdx.x * 2 * pairs + c;
    y[i] = x[i] * cos(angle[c]) - x[i + pairs] * sin(angle[c]);
    y[i + pairs] = x[i] * sin(angle[c]) + x[i + pairs] * cos(angle[c]);
  }
}

// An array that the launch leaves alone may have any address.
// case { name: 'switched off', args: { biased: 0, m: 2, bias: '&y' } }
// case { name: 'empty', args: { biased: 1, m: 0, w: '&y' } }
// case { name: 'null', args: { biased: 0, m: 0, bias: 'null', w: 'null' } }
// case { name: 'switched on', grid: 1, block: 1, args: { biased: 1, m: 0, bias: '&y' }, fails: 'needs bias and y to be distinct' }
__global__ void optional(int n, int m, bool biased, const double* x, const double* w, const double* bias, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double v = x[i] * x[i];
  for (int k = 0; k < m; k++) v += w[k] * x[i];
  if (biased) v *= bias[0];
  y[i] = v;
}

// The second read could be of the first one's element in place, but is not with two arrays and these strides.
// case { grid: 2, args: { n: 64, unit: 1, step: 2, x: '[2 * n]', y: '[n]', z: '[n]' } }
__global__ void other_stride(int n, int unit, int step, const double* x, double* y, double* z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i * unit] = sin(x[i * unit]);
  z[i] = cos(x[i * step]);
}

__device__ double& first_of(double* items) { return items[0]; }

// case { grid: 1, block: 16, args: { x: '[16] -1..1', y: '&x' } }
__global__ void chosen_address(const double* x, double* y) {
  double own[1] = {sin(x[threadIdx.x])};
  y[threadIdx.x] = cos(own[0] < 0 ? first_of(own) : x[threadIdx.x]);
}
