// Loops over time that carry a state. Their pullbacks take checkpoints from the forward.
#include <cuda_bf16.h>

// defaults { modes: ['pullback'], path: 'raised', of: ['y'], grid: '(B * D + 31) / 32', block: 32,
//   args: { B: 2, T: 21, D: 5, '*': '[B * T * D] -1..1' } }

// h is 1, 2.5 and 5.25, and its adjoint is 1.75, 1.5 and 1.
// case { name: 'by hand', wrt: ['a', 'x'], args: { B: 1, T: 3, D: 1, a: '0.5, 0.5, 0.5', x: '1, 2, 4' },
//   gradient: { a: '0, 1.5, 2.5', x: '1.75, 1.5, 1' } }
// The seed of zero at the last step must end the infinite slope there.
// case { name: 'zero wins', wrt: ['a', 'x'], args: { B: 1, T: 3, D: 1, a: '0.5, 0.5, inf', x: '1, 2, 4' },
//   seeds: { y: '1, 1, 0' }, gradient: { a: '0, 1, 0', x: '1.5, 1, 0' } }
// case { wrt: ['a', 'x'], each: { T: [8, 21] } }
__global__ void linear_scan(int B, int T, int D, const double* a, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= B * D) return;
  double h = 0;
  for (int t = 0; t < T; t++) {
    int at = (i / D * T + t) * D + i % D;
    h = a[at] * h + x[at];
    y[at] = h;
  }
}

// Whole warps share the rows of b and c where D is 32, and do not where it is 5.
// case { wrt: ['x', 'dt', 'A', 'b', 'c'], each: { D: [5, 32] },
//   args: { N: 5, dt: '[B * T * D] 0.1..1', A: '[D * N] -1..-0.1', b: '[B * T * N]', c: '[B * T * N]' } }
__global__ void selective_scan(int B, int T, int D, int N, const double* x, const double* dt, const double* A,
                               const double* b, const double* c, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= B * D) return;
  int batch = i / D, d = i % D;
  double h[6] = {};
  for (int t = 0; t < T; t++) {
    int row = batch * T + t;
    double step = dt[row * D + d], out = 0;
    for (int n = 0; n < N; n++) {
      h[n] = exp(step * A[d * N + n]) * h[n] + step * b[row * N + n] * x[row * D + d];
      out += h[n] * c[row * N + n];
    }
    y[row * D + d] = out;
  }
}

// A thread has a row of the head's matrix. The block is a warp and part of another.
// case { wrt: ['q', 'k', 'v', 'decay'], grid: 'B', block: 34, args: { D: 34, T: 18, decay: 0.9 } }
__global__ void linear_attention(int T, double decay, const double* q, const double* k, const double* v, double* y) {
  __shared__ double query[34], key[34];
  double state[34] = {};
  for (int at = blockIdx.x * T * 34 + threadIdx.x, t = 0; t < T; t++, at += 34) {
    __syncthreads();
    query[threadIdx.x] = q[at];
    key[threadIdx.x] = exp(k[at]);
    __syncthreads();
    double out = 0;
    for (int j = 0; j < 34; j++) {
      state[j] = decay * state[j] + key[j] * v[at];
      out += query[j] * state[j];
    }
    y[at] = out;
  }
}

// The state is in shared memory, and only its last value is an output.
// case { wrt: ['x', 'W', 'first'], grid: 'B', block: 5, args: { W: '[2 * D * D]', first: '[B * D]', y: '[B * D]' } }
__global__ void gated_cell(int T, const double* x, const double* W, const double* first, double* y) {
  __shared__ double h[5];
  int i = threadIdx.x;
  h[i] = first[blockIdx.x * 5 + i];
  for (int t = 0; t < T; t++) {
    __syncthreads();
    double gate = 2, candidate = x[(blockIdx.x * T + t) * 5 + i];
    for (int j = 0; j < 5; j++) gate += W[i * 5 + j] * h[j], candidate += W[25 + i * 5 + j] * h[j];
    __syncthreads();
    h[i] += (tanh(candidate) - h[i]) / (1 + exp(gate));
  }
  __syncthreads();
  y[blockIdx.x * 5 + i] = h[i] * h[0];
}

// Four lanes have the state of a channel between them.
// case { wrt: ['x', 'A'], grid: 2, args: { A: '[4 * D] 0..1' } }
__global__ void state_across_lanes(int B, int T, int D, const double* x, const double* A, double* y) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) / 4, n = threadIdx.x % 4;
  double h = 0;
  for (int t = 0; t < T; t++) {
    if (i < B * D) h = A[i % D * 4 + n] * h + x[t * B * D + i];
    double out = h * h;
    out += __shfl_down_sync(0xffffffffu, out, 2, 4);
    out += __shfl_down_sync(0xffffffffu, out, 1, 4);
    if (n == 0 && i < B * D) y[t * B * D + i] = out;
  }
}

// The gradient of x has two writers, so it is summed in floats and rounded once.
// case { wrt: ['x'] }
__global__ void shifted_tokens(int B, int T, int D, const __nv_bfloat16* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= B * D) return;
  float h = 0;
  for (int t = T - 1; t >= 1; t--) {
    h = 0.5f * h + __bfloat162float(x[t * B * D + i]) * __bfloat162float(x[(t - 1) * B * D + i]);
    y[t * B * D + i] = h;
  }
}

// The threads that leave early still have their first values in the array.
// case { wrt: ['x'], grid: 1, block: 8, args: { B: 1 } }
__global__ void some_leave(int T, int D, const double* x, double* y) {
  __shared__ double h[8];
  h[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= D) return;
  for (int t = 0; t < T; t++) {
    double next = sin(h[1] * h[7] + x[t * D + threadIdx.x]);
    __syncthreads();
    h[threadIdx.x] = next;
    __syncthreads();
    y[t * D + threadIdx.x] = h[6] * h[0];
  }
}

// A later step overwrites the outputs of an earlier one where the stride is 0.
// case { wrt: ['x'], grid: 1, block: 10, args: { stride: 10 } }
// case { name: 'overwritten', wrt: ['x'], grid: 1, block: 10, args: { stride: 0 }, path: 'per-thread' }
__global__ void strided_outputs(int T, int stride, const double* x, double* y) {
  double h = 0;
  for (int t = 0; t < T; t++) y[t * stride + threadIdx.x] = h = sin(h + x[t * 10 + threadIdx.x]);
}
