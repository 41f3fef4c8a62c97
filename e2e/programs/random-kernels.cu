// More kernels for random programs: stencils that leave their ends alone, one with scratch, and data that is never active.
#include "kernels.cu"

__constant__ double gain;

__global__ void interior(int n, const double* in, double* out) { EACH(i, n - 2) out[i + 1] = sin(in[i] - 0.5 * in[i + 2]); }
__global__ void leap(int n, double k, const double* now, double* other) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) other[i] = 0.4 * (k * sin(now[i] * now[i - 1]) - now[i + 1] - other[i]);
}
__global__ void prefix(int n, const double* in, double* scratch, double* out) {
  for (int i = 0; i < n; i++) scratch[i] = sin(in[i] + (i > 0 ? 0.5 * scratch[i - 1] : 0));
  for (int i = 0; i < n; i++) out[i] = 0.5 * scratch[i] * scratch[n - 1 - i] + 0.3 * out[i];
}
__global__ void recur(int n, double* u) {
  for (int i = 1; i < n; i++) u[i] = 0.7 * sin(u[i] * u[i - 1] + 1);
}
__global__ void amplify(int n, double* u) { EACH(i, n) u[i] = 0.8 * sin(u[i] + gain); }
__global__ void tick(int n, double* clock) { EACH(i, n) clock[i] = cos(clock[i] + i); }
__global__ void force(int n, const double* clock, double* u) { EACH(i, n) u[i] = 0.9 * sin(u[i] * clock[i] + 0.5); }
