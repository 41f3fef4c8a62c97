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

constexpr int DIM = 4, TILE = 16;

// defaults { modes: ['pullback'], path: 'raised', wrt: ['q', 'k', 'v'], of: ['y'], block: 16,
//   grid: ['ceil(length / 16)', 2], args: { q: '[8 * length]', k: '[8 * length]', v: '[8 * length]', y: '[8 * length]' } }

// case { args: { length: 32 } }
// case { name: 'in several tiles of the backward', args: { length: 144 } }
__global__ void __launch_bounds__(TILE) causal(int length, const double* q, const double* k, const double* v, double* y) {
  __shared__ double keys[TILE][DIM], values[TILE][DIM];
  const size_t head = (size_t)blockIdx.y * length * DIM;
  const int row = blockIdx.x * TILE + threadIdx.x;
  double query[DIM], mixed[DIM], top = -INFINITY, sum = 0;
  for (int d = 0; d < DIM; d++) query[d] = q[head + row * DIM + d] * 0.5, mixed[d] = 0;
  for (int start = 0; start <= blockIdx.x * TILE; start += TILE) {
    for (int e = threadIdx.x; e < TILE * DIM; e += TILE) {
      keys[e / DIM][e % DIM] = k[head + start * DIM + e];
      values[e / DIM][e % DIM] = v[head + start * DIM + e];
    }
    __syncthreads();
    for (int j = 0; j < TILE && start + j <= row; j++) {
      double score = 0;
      for (int d = 0; d < DIM; d++) score += query[d] * keys[j][d];
      const double next = fmax(top, score), decay = exp(top - next), weight = exp(score - next);
      sum = sum * decay + weight;
      for (int d = 0; d < DIM; d++) mixed[d] = mixed[d] * decay + weight * values[j][d];
      top = next;
    }
    __syncthreads();
  }
  for (int d = 0; d < DIM; d++) y[head + row * DIM + d] = mixed[d] / sum;
}

// A whole tile's scores come first, and rescale the sums once.
// case { wrt: ['q', 'k', 'v', 'bias'], args: { length: 21, bias: '[length * length]' } }
__global__ void biased(int length, const double* q, const double* k, const double* v, const double* bias, double* y) {
  constexpr int KEYS = 8;
  __shared__ double keys[KEYS * DIM], values[KEYS * DIM];
  const int head = blockIdx.y * length * DIM, row = blockIdx.x * blockDim.x + threadIdx.x;
  double mixed[DIM] = {}, top = -INFINITY, sum = 0;
  for (int start = 0; start < length; start += KEYS) {
    for (int e = threadIdx.x; e < KEYS * DIM; e += blockDim.x) {
      const bool exists = start + e / DIM < length;
      keys[e] = exists ? k[head + start * DIM + e] : 0.0;
      values[e] = exists ? v[head + start * DIM + e] : 0.0;
    }
    __syncthreads();
    if (row < length) {
      double scores[KEYS], next = top;
      for (int j = 0; j < KEYS; j++) {
        double score = 0;
        for (int d = 0; d < DIM; d++) score += q[head + row * DIM + d] * keys[j * DIM + d];
        scores[j] = start + j < length ? score + bias[row * length + start + j] : -INFINITY;
        next = fmax(next, scores[j]);
      }
      const double decay = exp(top - next);
      sum *= decay;
      for (int d = 0; d < DIM; d++) mixed[d] *= decay;
      for (int j = 0; j < KEYS; j++) {
        const double weight = exp(scores[j] - next);
        sum += weight;
        for (int d = 0; d < DIM; d++) mixed[d] += weight * values[j * DIM + d];
      }
      top = next;
    }
    __syncthreads();
  }
  if (row < length)
    for (int d = 0; d < DIM; d++) y[head + row * DIM + d] = mixed[d] / sum;
}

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

// With 32 components, the loops over them stay loops.
// case { source: '../kernels/gathers/biased_attention.cu' }
