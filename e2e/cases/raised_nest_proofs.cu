// Kernels that come close to what the gathers prove. Each must fall back, or be raised as a recurrence.

// defaults { modes: ['pullback'], path: 'per-thread', wrt: ['x'], of: ['y'], grid: 1, block: 8,
//   args: { n: 20, x: '[64]', y: '[64]' } }

// The last tile keeps cells of the one before.
// case { path: 'raised' }
__global__ void stale_cells(int n, const double* x, double* y) {
  __shared__ double tile[8];
  double sum = 0;
  for (int start = 0; start < n; start += 8) {
    if (start + threadIdx.x < n) tile[threadIdx.x] = x[start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += tile[k] * (threadIdx.x + k);
    __syncthreads();
  }
  y[threadIdx.x] = sum;
}

// What looks like a thread's running sum is its neighbour's.
__global__ void passes_its_sum_on(int n, const double* x, double* y) {
  __shared__ double tile[8];
  double sum = 0;
  for (int step = 0; step < n; step++) {
    tile[threadIdx.x] = sum;
    __syncthreads();
    sum = tile[7 - threadIdx.x] + x[step + threadIdx.x];
    __syncthreads();
  }
  y[threadIdx.x] = sum;
}

// The two stores follow one another in the array only in blocks of 4, and overlap in these.
// case { block: 6 }
__global__ void in_another_block(int n, const double* x, double* y) {
  __shared__ double tile[10];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  tile[threadIdx.x + 4] = x[threadIdx.x + blockDim.x];
  __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x + 3] * tile[threadIdx.x];
}

// Both stores reach every element, and which comes last depends on the element.
__global__ void stores_that_cross(int n, const double* x, double* y) {
  double own[20];
  for (int k = 0; k < 20; k++) own[k] = x[k + threadIdx.x], own[19 - k] = 2 * x[k + threadIdx.x];
  double sum = 0;
  for (int k = 0; k < 20; k++) sum += own[k] * k;
  y[threadIdx.x] = sum;
}

// case { path: 'raised' }
__global__ void sums_that_mix(int n, const double* x, double* y) {
  double own[20];
  for (int k = 0; k < 20; k++) own[k] = 0;
  for (int step = 0; step < n; step++)
    for (int k = 0; k < 20; k++) own[k] = own[19 - k] + x[step + threadIdx.x];
  y[threadIdx.x] = own[3];
}

// Each step reads what the one before stored.
// case { wrt: ['x', 'y'], block: 1 }
__global__ void running_in_place(int n, const double* x, double* y) {
  for (int i = 1; i < n; i++) y[i] = x[i] * y[i - 1] + x[i + 1];
}

// case { args: { n: 8 } }
__global__ void wrapped_diagonal(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sin(x[(i + 1) % n * n + i]);
}

// case { args: { n: 2 } }
__global__ void round_twice(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[(i + 5) % n];
}

// The two reads are apart only in a longer array.
// case { args: { n: 8, gap: 3 } }
__global__ void halves_that_overlap(int n, int gap, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i + 1] * x[i + gap];
}

// Two threads store one value to the last element, which counts once.
// case { args: { n: 8 } }
__global__ void stores_stop_at_the_edge(int n, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[min(i + 1, n - 1)] = sin(x[min(i + 1, n - 1)]);
}
