// Every second log-normal number of a cuRAND state was made by the call before, with that call's parameters.
#include <curand_kernel.h>

// defaults { wrt: ['m', 's'], of: ['y'], grid: 1, block: 4, args: { m: 0.3, s: 0.5, y: '[4]' } }

__global__ void two_calls(float m, float s, float* y) {
  curandState g;
  curand_init(1, threadIdx.x, 0, &g);
  float a = curand_log_normal(&g, m, s);
  float b = curand_log_normal(&g, 0.0f, 1.0f);
  y[threadIdx.x] = a + b;
}

__device__ double jump(curandStatePhilox4_32_10_t* g, double m, double s) { return curand_log_normal_double(g, m, s); }
__device__ __noinline__ bool heads(curandStatePhilox4_32_10_t& g) { return curand_uniform(&g) < 0.7f; }

// case { args: { n: 51 } }
__global__ void path(int n, double m, double s, double* y) {
  curandStatePhilox4_32_10_t g;
  curand_init(2, threadIdx.x, 0, &g);
  double level = 1;
  for (int step = 0; step < n; step++) {
    if (heads(g)) level = 0.5 * level + sin(jump(&g, m * level, s / (1 + step)));
    if (step % 7 == 0) level += 0.1 * curand_normal_double(&g);
  }
  y[threadIdx.x] = level;
}

// case { args: { n: 9 } }
__global__ void two_states(int n, float m, float s, float* y) {
  curandStateMRG32k3a first, second;
  curand_init(3, threadIdx.x, 0, &first);
  float sum = curand_log_normal(&first, s, m);
  second = first;
  for (int step = 0; step < n; step++)
    sum += curand_log_normal(&first, m, 0.1f * step) - curand_log_normal(&second, 0.0f, s) +
           curand_log_normal_double(&second, m, m);
  y[threadIdx.x] = sum;
}

__global__ void vectors(float m, float s, float* y) {
  curandStatePhilox4_32_10_t g;
  curand_init(4, threadIdx.x, 0, &g);
  float a = curand_log_normal(&g, s, m);
  float2 two = curand_log_normal2(&g, m, s);
  float4 four = curand_log_normal4(&g, m, s);
  y[threadIdx.x] = a + two.y * four.w + curand_log_normal2_double(&g, m, s).x + curand_log_normal(&g, 0.0f, 0.0f);
}

// case { args: { n: 5 }, refused: 'state is read back from memory' }
__global__ void state_in_memory(int n, float m, float s, curandState* states, float* y) {
  for (int step = 0; step < n; step++) y[threadIdx.x] += curand_log_normal(&states[step % 2], m, s);
}

// case { args: { n: 5 } }
__global__ void passive_state_in_memory(int n, float m, float s, float* y) {
  __shared__ curandState states[4];
  curand_init(5, threadIdx.x, 0, &states[threadIdx.x]);
  float sum = 0;
  for (int step = 0; step < n; step++) sum += m * curand_log_normal(&states[threadIdx.x], 0.0f, 0.5f) + s;
  y[threadIdx.x] = sum;
}

// The usual way: a thread takes its state from an array, and puts it back.
// case { args: { n: 5, states: '[4]' } }
__global__ void state_from_array(int n, float m, float s, curandState* states, float* y) {
  curandState g = states[threadIdx.x];
  for (int step = 0; step < n; step++) y[threadIdx.x] += curand_log_normal(&g, m, s) * curand_uniform(&g);
  states[threadIdx.x] = g;
}
