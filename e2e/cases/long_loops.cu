// Iteration counts far past what a tape could hold, with one generated kernel for all of them.
// defaults { args: { n: 3 }, tolerance: 1e-9, dotTolerance: 1e-11, each: { steps: [0, 1, 33, 1025, 20000] } }
#include "thread.cuh"

// A new input enters every iteration, so the loop cannot be taken in forward mode.
// case { args: { force: '[97]' } }
__global__ void driven(int n, int steps, const double* x, const double* force, double* y) {
  THREAD(i);
  double angle = x[i], speed = 0, dt = 3.0 / (steps + 1);
  for (int k = 0; k < steps; k++) {
    speed += dt * (force[k % 97] - sin(angle));
    angle += dt * speed;
  }
  y[i] = angle * (1 + speed);
}

// case { args: { force: '[97]' } }
__global__ void driven_until(int n, int steps, const double* x, const double* force, double* y) {
  THREAD(i);
  double v = x[i];
  for (unsigned left = steps * (i + 1), k = 0;; left--, k++) {
    if (left == 0) break;
    v += sin(v + force[k % 97]) / (steps + 1);
  }
  y[i] = v * v;
}

// case { each: { steps: [5, 3000] } }
__global__ void nested_long(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double state[4] = {x[i], 0.1, 0.2, 0.3};
  for (int k = 0; k < steps; k++)
    for (int j = 0; j < n + k % 4; j++) state[j % 4] += sin(state[(j + 1) % 4] + x[j % n]) / steps;
  y[i] = state[0] * state[3];
}

// case { grid: 1, block: 33, args: { n: 33 }, each: { steps: [700] } }
__global__ void long_with_barriers(int n, int steps, const double* x, double* y) {
  __shared__ double s[33];
  int t = threadIdx.x;
  double v = x[t];
  for (int k = 0; k < steps; k++) {
    s[t] = v;
    __syncthreads();
    v += sin(s[(t + 1) % n] - v) / steps;
    __syncthreads();
  }
  y[t] = v;
}

// Room for a few iterations only, so that runs are replayed many times over. The forward loop leaves the first checkpoints.
// case { tapeBytes: 160, args: { force: '[97]' }, each: { steps: [5, 6, 11, 400] } }
// case { name: 'least room', tapeBytes: 36, args: { force: '[97]' }, each: { steps: [1, 2, 30] } }
__global__ void cramped(int n, int steps, const double* x, const double* force, double* y) {
  THREAD(i);
  double angle = x[i], speed = 0;
  for (int k = 0; k < steps + i; k++) {
    speed += (force[k % 97] - sin(angle)) / steps;
    angle += speed / steps;
  }
  y[i] = sin(angle) * speed;
}

// The tile is filled in strides, so a small block must keep most of it in each thread.
// case { grid: 1, block: 'threads', args: { n: 700, y: '[64]' }, each: { threads: [1, 7, 64] } }
// case { name: 'no room', grid: 1, block: 1, tapeBytes: 400, args: { n: 70 }, each: {}, fails: 'overflowed its tape' }
// case { name: 'global', grid: 1, block: 7, tape: 'global', args: { n: 700 }, each: {} }
__global__ void strided_tile(int n, const double* x, double* y) {
  __shared__ double tile[32];
  double v = 1 + threadIdx.x / 64.0;
  for (int base = 0; base < n; base += 32) {
    int count = min(32, n - base);
    for (int e = threadIdx.x; e < count; e += blockDim.x) tile[e] = x[base + e];
    __syncthreads();
    for (int j = 0; j < count; j++) v += sin(v + tile[j]) / n;
    __syncthreads();
  }
  y[threadIdx.x] = v * v;
}

// case { grid: 2, block: 'threads', sharedBytes: '16 * n', args: { n: 21, steps: 600, x: '[2 * n]', y: '[2 * n]' },
//   each: { threads: [1, 5, 32] } }
__global__ void double_buffer(int n, int steps, const double* x, double* y) {
  extern __shared__ double both[];
  for (int j = threadIdx.x; j < n; j += blockDim.x) both[j] = x[blockIdx.x * n + j];
  __syncthreads();
  for (int k = 0; k < steps; k++) {
    double *from = both + k % 2 * n, *to = both + (k + 1) % 2 * n;
    for (int j = threadIdx.x; j < n; j += blockDim.x) to[j] = from[j] + sin(from[(j + 1) % n] - from[j]) / steps;
    __syncthreads();
  }
  for (int j = threadIdx.x; j < n; j += blockDim.x) y[blockIdx.x * n + j] = sin(both[steps % 2 * n + j]);
}

// Each cell has several threads that might write it: a row of the block is longer than one of the tile, and lanes take turns.
// case { grid: 1, args: { steps: 300, x: '[12]', y: '[12]' }, each: { block: [[4, 3], [9, 3, 2]], tape: ['local', 'global'] } }
__global__ void cells_in_turns(int steps, const double* x, double* y) {
  __shared__ double tile[3][4], pairs[2];
  int row = threadIdx.y, column = threadIdx.x;
  bool owns = column < 4 && threadIdx.z == 0;
  if (owns) tile[row][column] = x[4 * row + column];
  if (owns && row == 0 && column < 2) pairs[column] = x[column];
  __syncthreads();
  for (int k = 0; k < steps; k++) {
    double next = owns ? tile[row][column] + sin(tile[(row + 1) % 3][3 - column] * pairs[k % 2]) / steps : 0.0;
    __syncthreads();
    if (owns) tile[row][column] = next;
    if (owns && row == k % 3 && column % 2 == k % 2) pairs[column / 2] += next / steps;
    __syncthreads();
  }
  if (owns) y[4 * row + column] = tile[row][column] * pairs[1];
}

// case { grid: 1, block: 32, args: { steps: 600, x: '[32]', y: '[32]' } }
__global__ void mirrored_in_a_warp(int steps, const double* x, double* y) {
  __shared__ double cells[32];
  int lane = threadIdx.x;
  cells[lane] = x[lane];
  __syncwarp();
  for (int k = 0; k < steps; k++) {
    double next = cells[lane] + sin(cells[(lane + 1) % 32]) / steps;
    __syncwarp();
    cells[31 - lane] = next;
    __syncwarp();
    cells[lane] += sin(cells[lane]) / steps;
    __syncwarp();
  }
  y[lane] = cells[lane];
}

__device__ __noinline__ double relax(double v, double a, double b, double c, double d, int steps) {
  for (int k = 0; k < steps; k++) v += sin(v * a + b) * cos(c + d * v) / steps;
  return v;
}

// The kernel and the function that it calls each take columns of the caller's buffer, which has a user's name too.
// case { loopStrategy: 'store', tape: 'global', args: { n: 37 }, each: { steps: [0, 300] } }
// case { name: 'too small', loopStrategy: 'store', tape: 'global', tapeEntries: 299, each: { steps: [300] },
//   fails: 'long_loops.cu:\\d+ overflowed its tape.*--tape global' }
__global__ void stored_globally(int n, int steps, const double* tape, double* y) {
  THREAD(i);
  double v = tape[i];
  for (int j = 0; j < steps / 50 + i % 3 + 1; j++) v = relax(v, tape[j % n], tape[i], 0.5 * v, tape[0], steps);
  y[i] = v * v;
}

// Nothing bounds what this overwrites, so its adjoint must trap rather than be wrong, or take a global tape.
// case { name: 'global', grid: 1, block: 1, tape: 'global', args: { n: 1500 }, each: {} }
// case { grid: 1, block: 1, args: { n: 5000 }, each: {}, fails: 'overwrites_all_b stops[^]*tape' }
__global__ void overwrites_all(int n, double* y) {
  for (int k = 1; k < n; k++) y[k] = sin(y[k] * y[k - 1]) + 0.5;
}
