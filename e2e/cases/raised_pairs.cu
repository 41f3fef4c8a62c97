// Sums over pairs, and attention. Their pullbacks sweep the pairs once for each side.

// defaults { modes: ['pullback'], path: 'raised' }

// case { wrt: ['bodies', 'softening'], of: ['pull'], sharedBytes: 512, each: { n: [64, 576] },
//   args: { softening: 0.3, bodies: '[n]', pull: '[n]' } }
__global__ void bodies_in_tiles(int n, float softening, const float4* bodies, float3* pull) {
  extern __shared__ float4 tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[i];
  float3 total = {0, 0, 0};
  for (int start = 0; start < n; start += blockDim.x) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      const float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      const float strength = tile[j].w * inverse * inverse * inverse;
      total.x += strength * dx, total.y += strength * dy, total.z += strength * dz;
    }
    __syncthreads();
  }
  pull[i] = total;
}

// case { wrt: ['x', 'charge'], of: ['y'] }
__global__ void all_but_itself(int n, const double* x, const double* charge, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double potential = 0;
  for (int j = 0; j < n; j++)
    if (j != i) potential += charge[j] / sqrt((x[i] - x[j]) * (x[i] - x[j]) + 0.1);
  y[i] = charge[i] * potential;
}

// case { wrt: ['x', 'charge'], of: ['y'], args: { n: 64 } }
__global__ void tiles_in_lanes(int n, const double* x, const double* charge, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double potential = 0;
  for (int start = 0; start < n; start += 32) {
    const double place = x[start + threadIdx.x % 32], weight = charge[start + threadIdx.x % 32];
    for (int j = 0; j < 32; j++) {
      const double distance = x[i] - __shfl_sync(~0u, place, j);
      potential += __shfl_sync(~0u, weight, j) / sqrt(distance * distance + 0.1);
    }
  }
  y[i] = potential;
}

constexpr int DIM = 4;

// defaults { modes: ['pullback'], path: 'raised', wrt: ['q', 'k', 'v'], of: ['y'], block: 16,
//   grid: ['ceil(length / 16)', 2], args: { q: '[8 * length]', k: '[8 * length]', v: '[8 * length]', y: '[8 * length]' } }

// case { args: { length: 21, keep: '[length] 0..3' } }
__global__ void two_passes(int length, const double* q, const double* k, const double* v, const int* keep, double* y) {
  const int head = blockIdx.y * length * DIM, row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= length) return;
  auto score = [&](int j) {
    double total = 0;
    for (int d = 0; d < DIM; d++) total += q[head + row * DIM + d] * k[head + j * DIM + d];
    return total;
  };
  double top = -INFINITY, sum = 0, mixed[DIM] = {};
  for (int j = 0; j < length; j++)
    if (keep[j]) top = fmax(top, score(j));
  for (int j = 0; j < length; j++) {
    if (!keep[j]) continue;
    const double weight = exp(score(j) - top);
    sum += weight;
    for (int d = 0; d < DIM; d++) mixed[d] += weight * v[head + j * DIM + d];
  }
  for (int d = 0; d < DIM; d++) y[head + row * DIM + d] = mixed[d] / sum;
}

// defaults { modes: ['pullback'], path: 'raised' }

// case { source: '../kernels/gathers/biased_attention.cu', wrt: ['q', 'k', 'v', 'bias'] }

// The backward takes the queries in several tiles.
// case { source: '../operators/attention.cu', kernel: 'attention', wrt: ['q', 'k', 'v'], of: ['y'], block: 64, grid: 2, probes: false,
//   args: { length: 128, '*': '[32 * length] -1..1' } }
