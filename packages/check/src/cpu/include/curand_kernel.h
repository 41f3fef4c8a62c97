// States with cuRAND's layouts, which draw from the same distributions but not the same streams.
#pragma once
#include <stdint.h>

typedef struct curandStateXORWOW {
  uint64_t counter;
  unsigned unused[4];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t;
typedef struct curandStateMRG32k3a {
  uint64_t counter;
  unsigned unused[4];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateMRG32k3a_t;
typedef struct alignas(16) curandStatePhilox4_32_10 {
  uint64_t counter;
  unsigned unused[9];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;
typedef curandStateXORWOW curandState, curandState_t;
__device__ inline uint64_t kerngrad_scramble(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9, x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}
template <class S> __device__ void curand_init(uint64_t seed, uint64_t sequence, uint64_t offset, S* state) {
  *state = S();
  state->counter = kerngrad_scramble(kerngrad_scramble(seed) + sequence) + offset;
}
template <class S> __device__ void skipahead(uint64_t count, S* s) { s->counter += count; }
template <class S> __device__ void skipahead_subsequence(uint64_t count, S* s) { s->counter += count << 30; }
template <class S> __device__ void skipahead_sequence(uint64_t count, S* s) { s->counter += count << 40; }
template <class S> __device__ unsigned curand(S* s) { return kerngrad_scramble(++s->counter * 0x9e3779b97f4a7c15) >> 32; }
template <class S> __device__ double curand_uniform_double(S* s) { return (curand(s) + 1.0) / 4294967296.0; }
template <class S> __device__ float curand_uniform(S* s) { return float(curand_uniform_double(s)); }
template <class S> __device__ double kerngrad_normal(S* s) {
  double radius = sqrt(-2 * log(curand_uniform_double(s)));
  return radius * cospi(2 * curand_uniform_double(s));
}
template <class S> __device__ unsigned curand_poisson(S* s, double mean) {
  unsigned count = 0;
  while ((mean += log(curand_uniform_double(s))) > 0) count++;
  return count;
}
template <class S> __device__ uint4 curand_poisson4(S* s, double mean) {
  return {curand_poisson(s, mean), curand_poisson(s, mean), curand_poisson(s, mean), curand_poisson(s, mean)};
}
template <class S> __device__ uint4 curand4(S* s) {
  return {curand(s), curand(s), curand(s), curand(s)};
}
template <class S> __device__ float4 curand_uniform4(S* s) {
  return {curand_uniform(s), curand_uniform(s), curand_uniform(s), curand_uniform(s)};
}
template <class S> __device__ double2 curand_uniform2_double(S* s) {
  return {curand_uniform_double(s), curand_uniform_double(s)};
}
template <class S> __device__ float4 curand_normal4(S* s) {
  return {(float)kerngrad_normal(s), (float)kerngrad_normal(s), (float)kerngrad_normal(s), (float)kerngrad_normal(s)};
}
template <class S> __device__ float4 curand_log_normal4(S* s, float mean, float deviation) {
  float4 v = curand_normal4(s);
  return {exp(mean + deviation * v.x), exp(mean + deviation * v.y),
          exp(mean + deviation * v.z), exp(mean + deviation * v.w)};
}

// As in cuRAND, one call makes a pair, and the next of its kind returns the second, whatever its own parameters.
#define KERNGRAD_FROM_PAIRS(T, suffix, name, flag) \
  template <class S, class... P> __device__ T curand_##name##suffix(S* s, P... parameters) { \
    if (s->boxmuller_flag##suffix == flag) return s->boxmuller_flag##suffix = 0, s->boxmuller_extra##suffix; \
    T##2 pair = curand_##name##2##suffix(s, parameters...); \
    return s->boxmuller_flag##suffix = flag, s->boxmuller_extra##suffix = pair.y, pair.x; \
  }
#define KERNGRAD_NORMALS(T, suffix) \
  template <class S> __device__ T##2 curand_normal2##suffix(S* s) { \
    return {(T)kerngrad_normal(s), (T)kerngrad_normal(s)}; \
  } \
  template <class S> __device__ T##2 curand_log_normal2##suffix(S* s, T mean, T deviation) { \
    T##2 v = curand_normal2##suffix(s); \
    return {exp(mean + deviation * v.x), exp(mean + deviation * v.y)}; \
  } \
  KERNGRAD_FROM_PAIRS(T, suffix, normal, 1) \
  KERNGRAD_FROM_PAIRS(T, suffix, log_normal, 2)
KERNGRAD_NORMALS(float, )
KERNGRAD_NORMALS(double, _double)
