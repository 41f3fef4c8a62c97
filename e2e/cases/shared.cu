// defaults { args: { n: 300 } }

// case { each: { threads: [1, 33, 256, 1024] } }
__global__ void halo_1d(int n, const double* x, double* y) {
  __shared__ double tile[1024 + 2];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t + 1] = i < n ? x[i] : 0;
  if (t == 0) tile[0] = i > 0 ? x[i - 1] : 0;
  if (t == blockDim.x - 1) tile[t + 2] = i + 1 < n ? x[i + 1] : 0;
  __syncthreads();
  if (i < n) y[i] = tile[t] * tile[t + 2] - 2 * sin(tile[t + 1]);
}

// case { grid: ['ceil(w / across)', 'ceil(h / down)'], block: ['across', 'down'], args: { w: 19, h: 17, n: 'w * h' },
//   each: { across: [5, 16], down: [7] } }
__global__ void halo_2d(int w, int h, const float* x, float* y) {
  __shared__ float tile[18][18];
  int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
  for (int r = threadIdx.y; r < blockDim.y + 2; r += blockDim.y)
    for (int c = threadIdx.x; c < blockDim.x + 2; c += blockDim.x)
      tile[r][c] = x[min(max(top + r - 1, 0), h - 1) * w + min(max(left + c - 1, 0), w - 1)];
  __syncthreads();
  int c = threadIdx.x + 1, r = threadIdx.y + 1;
  if (left + c > w || top + r > h) return;
  y[(top + r - 1) * w + left + c - 1] = tile[r][c] * (tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1]);
}

// case { args: { y: '[ceil(n / threads)]' }, each: { threads: [1, 33, 256, 1024] } }
__global__ void tree_sum(int n, const double* x, double* y) {
  __shared__ double s[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? x[i] * x[i] : 0;
  __syncthreads();
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    if (t % (2 * stride) == 0 && t + stride < blockDim.x) s[t] += s[t + stride];
    __syncthreads();
  }
  if (t == 0) y[blockIdx.x] = s[0];
}

// case { args: { threads: 64, y: '[5]', x: '0.7..1.3' } }
__global__ void tree_product(int n, const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  s[t] = i < n ? x[i] : 1;
  for (int stride = 32; stride > 0; stride >>= 1) {
    __syncthreads();
    if (t < stride) s[t] *= s[t + stride];
  }
  if (t == 0) y[blockIdx.x] = s[0];
}

// case { grid: 2, args: { width: 70, n: '2 * width' }, each: { threads: [1, 32, 256] } }
__global__ void softmax(int width, const float* x, float* y) {
  __shared__ float s[256];
  int t = threadIdx.x;
  x += blockIdx.x * width, y += blockIdx.x * width;
  float top = -1e30f, sum = 0;
  for (int c = t; c < width; c += blockDim.x) top = fmaxf(top, x[c]);
  s[t] = top;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) s[t] = fmaxf(s[t], s[t + stride]);
    __syncthreads();
  }
  top = s[0];
  __syncthreads();
  for (int c = t; c < width; c += blockDim.x) sum += expf(x[c] - top);
  s[t] = sum;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) s[t] += s[t + stride];
    __syncthreads();
  }
  for (int c = t; c < width; c += blockDim.x) y[c] = expf(x[c] - top) / s[0];
}

// case { each: { threads: [1, 33, 256] } }
__global__ void scan(int n, const double* x, double* y) {
  __shared__ double s[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? exp(x[i]) : 0;
  __syncthreads();
  for (int offset = 1; offset < blockDim.x; offset *= 2) {
    double before = t >= offset ? s[t - offset] : 0;
    __syncthreads();
    s[t] += before;
    __syncthreads();
  }
  if (i < n) y[i] = log(s[t]);
}

// case { args: { threads: 33, x: '0.8..1.2' } }
__global__ void double_buffered_product_scan(int n, const double* x, double* y) {
  __shared__ double s[2][33];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, from = 0;
  s[0][t] = i < n ? x[i] : 1;
  for (int offset = 1; offset < blockDim.x; offset *= 2, from ^= 1) {
    __syncthreads();
    s[from ^ 1][t] = t >= offset ? s[from][t] * s[from][t - offset] : s[from][t];
  }
  if (i < n) y[i] = s[from][t];
}

// case { args: { x: '0..1', bins: '[8]' }, each: { threads: [1, 33, 256] } }
__global__ void histogram(int n, const double* x, const double* weight, double* bins) {
  __shared__ double local[8];
  for (int b = threadIdx.x; b < 8; b += blockDim.x) local[b] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double position = 6.5 * x[i];
    int b = (int)position;
    atomicAdd(&local[b], weight[i] * (b + 1 - position));
    atomicAdd(&local[b + 1], weight[i] * (position - b));
  }
  __syncthreads();
  for (int b = threadIdx.x; b < 8; b += blockDim.x) atomicAdd(&bins[b], local[b]);
}

struct Body {
  double x, y, mass;
};

// case { args: { n: 70 }, tolerance: 1e-10, each: { threads: [1, 33, 128] } }
__global__ void tiled_nbody(int n, const Body* bodies, double2* force) {
  __shared__ Body tile[128];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Body me = bodies[min(i, n - 1)];
  double2 sum = {0, 0};
  for (int base = 0; base < n; base += blockDim.x) {
    if (base + threadIdx.x < n) tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x && base + j < n; j++) {
      double dx = tile[j].x - me.x, dy = tile[j].y - me.y, inverse = rsqrt(dx * dx + dy * dy + 0.1);
      double pull = tile[j].mass * inverse * inverse * inverse;
      sum.x += pull * dx, sum.y += pull * dy;
    }
    __syncthreads();
  }
  if (i < n) force[i] = sum;
}

// case { wrt: ['rate', 'u'], args: { n: '2 * threads', steps: 12, rate: 0.2 }, each: { threads: [1, 33, 256] } }
__global__ void time_loop(int steps, double rate, double* u) {
  __shared__ double s[256];
  int t = threadIdx.x, size = blockDim.x;
  s[t] = u[blockIdx.x * size + t];
  __syncthreads();
  for (int k = 0; k < steps; k++) {
    double next = s[t] + rate * (s[(t + 1) % size] + s[(t + size - 1) % size] - 2 * s[t] - s[t] * s[t] * s[t]);
    __syncthreads();
    s[t] = next;
    __syncthreads();
  }
  u[blockIdx.x * size + t] = s[t];
}

// case { each: { threads: [1, 33, 1024] } }
__global__ void leapfrog(int n, const double* speed, const double* u, double* previous) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1 || i >= n - 1) return;
  previous[i] = 2 * u[i] - previous[i] * (1 - 0.1 * speed[i]) + speed[i] * speed[i] * (u[i - 1] - 2 * u[i] + u[i + 1]);
}

// case { args: { n: 21, '*': '[4 * n]' }, each: { threads: [1, 8, 33] } }
__global__ void attention(int n, const float* q, const float* k, const float* v, float* out) {
  __shared__ float keys[8][4], values[8][4];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float top = -INFINITY, total = 0, mix[4] = {};
  for (int base = 0; base < n; base += 8) {
    int count = min(8, n - base);
    for (int e = threadIdx.x; e < 4 * count; e += blockDim.x) {
      keys[e / 4][e % 4] = k[4 * base + e];
      values[e / 4][e % 4] = v[4 * base + e];
    }
    __syncthreads();
    for (int j = 0; i < n && j < count; j++) {
      float score = 0;
      for (int d = 0; d < 4; d++) score += q[4 * i + d] * keys[j][d];
      float raised = fmaxf(top, score), fade = expf(top - raised), weight = expf(score - raised);
      total = total * fade + weight;
      for (int d = 0; d < 4; d++) mix[d] = mix[d] * fade + weight * values[j][d];
      top = raised;
    }
    __syncthreads();
  }
  for (int d = 0; i < n && d < 4; d++) out[4 * i + d] = mix[d] / total;
}

// case { sharedBytes: '4 * (2 * threads + 1)', args: { n: '2 * threads' }, each: { threads: [1, 33, 1024] } }
__global__ void dynamic_shared(const float* x, float* y) {
  extern __shared__ float pool[];
  float *first = pool, *second = pool + blockDim.x;
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  first[t] = x[i];
  __syncthreads();
  second[t] = sinf(first[blockDim.x - 1 - t]);
  __syncthreads();
  y[i] = first[t] * second[(t + 1) % blockDim.x];
}

// case { args: { threads: 64 } }
__global__ void broadcast_scalar(int n, const double* x, double* y) {
  __shared__ double scale;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) scale = exp(x[i]);
  __syncthreads();
  if (i < n) y[i] = scale * x[i];
}

// case { args: { threads: 96 } }
__global__ void returns_before_barrier(int n, const double* x, double* y) {
  __shared__ double s[96];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i >= n) return;
  s[t] = x[i] * x[i];
  __syncthreads();
  y[i] = s[t / 2] * x[i];
}

// case { args: { threads: 33, n: 66 } }
__global__ void counting_barriers(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double v = x[i] * __syncthreads_count(i % 3 == 0) / 8;
  for (int k = 0; __syncthreads_or(k < i % 4); k++) v = sin(v) + x[i];
  y[i] = __syncthreads_and(i < 40) ? v : v * v;
}

// case { grid: 1, block: 33, args: { n: 33 } }
__global__ void exchange_through_global(int n, double* u) {
  int t = threadIdx.x;
  for (int k = 0; k < 3; k++) {
    double next = u[t] * cos(u[(t + 1) % n]);
    __syncthreads();
    u[t] = next;
    __syncthreads();
  }
}

// case { grid: 1, block: 32, sharedBytes: 256, args: { n: 32 } }
__global__ void dynamic_array_with_a_length(int n, const double* x, double* y) {
  extern __shared__ double grid_of_eight[4][8];
  grid_of_eight[threadIdx.x / 8][threadIdx.x % 8] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = sin(reinterpret_cast<const double*>(&grid_of_eight)[31 - threadIdx.x]);
}

__device__ double halved(double v) { return v / 2; }
__device__ double squared(double v) { return v * v; }

__device__ double* keep(double (*f)(double), double v) {
  __shared__ double kept[32];
  kept[threadIdx.x] = f(v);
  return kept;
}

// One array serves both calls, whichever function they are given.
// case { grid: 1, block: 32, args: { n: 32 } }
__global__ void one_array_for_each_argument(const double* x, double* y) {
  const double* first = keep(halved, x[threadIdx.x]);
  keep(squared, x[threadIdx.x]);
  y[threadIdx.x] = sin(first[threadIdx.x]);
}

__shared__ double filled_by_the_caller[32];

// case { refused: "shares the __shared__ variable 'filled_by_the_caller' with its caller" }
__device__ double reads_its_callers_array(double v) { return v * filled_by_the_caller[threadIdx.x]; }

// The bins and the weights share one buffer.
// case { grid: 1, block: 8, sharedBytes: 192, args: { n: 20, bins: 4, at: '[20] 0..3', x: '[20]', y: '[4]' } }
// case { name: 'reads its sums', grid: 1, block: 1, sharedBytes: 192, args: { n: 20, bins: 2, at: '[20] 3', x: '[20]', y: '[4]' },
//   fails: 'adds atomically to shared memory that it may also read' }
__global__ void carved_histogram(int n, int bins, const int* at, const double* x, double* y) {
  extern __shared__ double carved[];
  double *sums = carved, *weights = carved + bins;
  for (int i = threadIdx.x; i < bins; i += blockDim.x) sums[i] = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) weights[i] = cos(x[i]);
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    for (int k = 0; k <= i; k++) atomicAdd(&sums[at[k]], weights[k] * x[i]);
  __syncthreads();
  for (int i = threadIdx.x; i < bins; i += blockDim.x) y[i] = sin(sums[i]);
}
