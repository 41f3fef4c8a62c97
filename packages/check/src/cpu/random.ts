/** The bytes of each generator, before the spares. */
const STATES = { XORWOW: 24, MRG32k3a: 24, Philox4_32_10: 44 };

const state = ([name, bytes]: readonly [string, number]) => `
typedef struct ${name === 'Philox4_32_10' ? 'alignas(16) ' : ''}curandState${name} {
  uint64_t counter;
  unsigned unused[${(bytes - 8) / 4}];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandState${name}_t;`;

/** A cuRAND function that fills a vector from the function for one value. */
const vectorDraw = (type: string, size: number, name: string, one: string) =>
  `template <class S> __device__ ${type}${size} ${name}(S* s) { return {${Array<string>(size).fill(`${one}(s)`).join(', ')}}; }`;

const logNormalVector = (T: string, size: number, suffix: string) => `
template <class S> __device__ ${T}${size} curand_log_normal${size}${suffix}(S* s, ${T} mean, ${T} deviation) {
  ${T}${size} v = curand_normal${size}${suffix}(s);
  return {${[...'xyzw'.slice(0, size)].map((field) => `exp(mean + deviation * v.${field})`).join(', ')}};
}`;

/** As in cuRAND, one call makes a pair, and the next of its kind returns the second, whatever its own parameters. */
const fromPairs = (T: string, suffix: string, name: string, flag: number) => `
template <class S, class... P> __device__ ${T} curand_${name}${suffix}(S* s, P... parameters) {
  if (s->boxmuller_flag${suffix} == ${flag}) return s->boxmuller_flag${suffix} = 0, s->boxmuller_extra${suffix};
  ${T}2 pair = curand_${name}2${suffix}(s, parameters...);
  return s->boxmuller_flag${suffix} = ${flag}, s->boxmuller_extra${suffix} = pair.y, pair.x;
}`;

const normals = (T: string, suffix: string) => `
${vectorDraw(T, 2, `curand_normal2${suffix}`, `(${T})kerngrad_normal`)}
${logNormalVector(T, 2, suffix)}
${fromPairs(T, suffix, 'normal', 1)}
${fromPairs(T, suffix, 'log_normal', 2)}`;

/** States with cuRAND's layouts, which draw from the same distributions but not the same streams. */
export const CURAND = `
#include <stdint.h>
${Object.entries(STATES).map(state).join('')}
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
  return {${Array<string>(4).fill('curand_poisson(s, mean)').join(', ')}};
}
${vectorDraw('uint', 4, 'curand4', 'curand')}
${vectorDraw('float', 4, 'curand_uniform4', 'curand_uniform')}
${vectorDraw('double', 2, 'curand_uniform2_double', 'curand_uniform_double')}
${vectorDraw('float', 4, 'curand_normal4', '(float)kerngrad_normal')}
${logNormalVector('float', 4, '')}
${normals('float', '')}
${normals('double', '_double')}
`;
