// Threads that rely on a warp running in step, or that wait for each other with locks and flags.
// defaults { args: { n: 128, threads: 64, y: '[2]' }, needsGpu: true, racecheckSkips: ['primal'] }
__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void volatile_reduction(const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  s[t] = exp(x[thread_index()]);
  __syncthreads();
  if (t >= 32) return;
  volatile double* v = s;
  v[t] += v[t + 32], v[t] += v[t + 16], v[t] += v[t + 8], v[t] += v[t + 4], v[t] += v[t + 2], v[t] += v[t + 1];
  if (t == 0) y[blockIdx.x] = v[0];
}

__device__ void finish_product(volatile double* s, int t) {
  for (int step = 32; step > 0; step /= 2)
    if (t < step) s[t] *= s[t + step];
}

// case { args: { n: 512, threads: 256 } }
__global__ void volatile_product(const double* x, double* y) {
  __shared__ double s[256];
  int t = threadIdx.x;
  s[t] = 1 + 0.1 * x[thread_index()];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 32; step /= 2) {
    if (t < step) s[t] *= s[t + step];
    __syncthreads();
  }
  if (t < 32) finish_product(s, t);
  if (t == 0) y[blockIdx.x] = s[0];
}

// case { args: { y: '[n]' } }
__global__ void volatile_scalar(const double* x, double* y) {
  __shared__ volatile double passed;
  int i = thread_index();
  if (threadIdx.x >= 32) return;
  double v = x[i];
  for (int turn = 0; turn < 3; turn++) {
    if (threadIdx.x == turn) passed = sin(v);
    v += v * passed;
  }
  y[i] = v;
}

// case { args: { y: '[n]' } }
__global__ void volatile_reader(const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x, i = thread_index();
  s[t] = sin(x[i]);
  y[i] = x[i] * ((volatile double*)s)[t ^ 1];
}

// case { args: { y: '[n]' }, racecheckSkips: [] }
__global__ void volatile_global(const double* x, volatile double* y) {
  int i = thread_index();
  y[i] = 1 + x[i];
  for (int step = 16; step > 0; step /= 2)
    if (i % 32 < step) y[i] *= y[i + step];
}

// case { args: { s: '[3] 1..2', t: 0 }, needsGpu: false, racecheckSkips: [] }
__device__ void volatile_steps(volatile double* s, int t) {
  s[t] *= s[t + 2];
  if (t < 1) s[t] *= s[t + 1];
}

// A barrier has settled the bound, so this is no wait.
// case { args: { y: '[n]' }, needsGpu: false, racecheckSkips: [] }
__global__ void volatile_bound(const double* x, double* y) {
  __shared__ volatile int count;
  double v = x[thread_index()];
  for (int round = 1; round < blockDim.x / 16; round++) {
    if (threadIdx.x == 0) count = round;
    __syncthreads();
    for (int k = 0; k < count; k++) v = sin(v) + x[k];
    __syncthreads();
  }
  y[thread_index()] = v;
}

// case { modes: ['forward'], racecheckSkips: ['primal', 'tangent'] }
// case { name: 'in reverse', needsGpu: false, refused: "waits for another thread through 'lock'" }
// case { name: 'twice', needsGpu: false, with: { order: 2 }, refused: 'waits for another thread' }
__global__ void shared_lock(const double* x, double* y) {
  __shared__ int lock;
  __shared__ volatile double product;
  if (threadIdx.x == 0) lock = 0, product = 1;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  product = product * (1 + 0.1 * x[thread_index()]);
  atomicExch(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = product;
}

__device__ int peek(const int* flag) { return *(const volatile int*)flag; }

// The reader comes first in the program.
// case { args: { y: '[n]' }, modes: ['forward'], racecheckSkips: ['primal', 'tangent'] }
// case { name: 'in reverse', needsGpu: false, refused: "waits for another thread through 'ready'" }
__global__ void shared_flag(const double* x, double* y) {
  __shared__ int ready;
  __shared__ volatile double made;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x >= 32) {
    while (!peek(&ready)) {}
    y[thread_index()] = made * x[thread_index()];
  } else if (threadIdx.x == 0) {
    double v = 0;
    for (int k = 0; k < 100; k++) v = sin(v + x[k]);
    made = v;
    *(volatile int*)&ready = 1;
  }
}

// Each block goes on from the one before it.
// case { args: { y: '[4]', done: '[4] 0..0', threads: 32 }, modes: ['forward'], racecheckSkips: [] }
// case { name: 'in reverse', needsGpu: false, refused: "waits for another thread through 'done'" }
__global__ void chained_blocks(const double* x, volatile int* done, volatile double* y) {
  if (threadIdx.x > 0) return;
  int b = blockIdx.x;
  for (int tries = 0; b > 0 && tries < 1 << 24; tries++)
    if (done[b - 1]) break;
  y[b] = sin(x[b] + (b > 0 ? y[b - 1] : 0));
  __threadfence();
  done[b] = 1;
}

// These loads are not volatile, so nvcc would drop the loops if they were empty.
// case { args: { y: '[4]', done: '[4] 0..0', threads: 32 }, modes: ['forward'], racecheckSkips: [], each: { cached: [0, 1] } }
// case { name: 'in reverse', args: { cached: 0 }, needsGpu: false, refused: "waits for another thread through 'done'" }
__global__ void polls_past_the_cache(int cached, const double* x, int* done, double* y) {
  if (threadIdx.x > 0) return;
  int b = blockIdx.x;
  if (b > 0 && cached) while (!__ldcg(done + b - 1)) __nanosleep(20);
  if (b > 0 && !cached) while (!__ldcv(done + b - 1)) __nanosleep(20);
  __threadfence();
  y[b] = sin(x[b] + (b > 0 ? __ldcv(y + b - 1) : 0));
  __threadfence();
  atomicExch(done + b, 1);
}
