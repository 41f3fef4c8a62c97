typedef curandStateXORWOW curandStateXORWOW_t;
typedef curandStateMRG32k3a curandStateMRG32k3a_t;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;
typedef curandStateXORWOW curandState, curandState_t;

// Every second call for one number returns what the call before it made, with that call's parameters.
#define LOG_NORMAL(T, suffix, exp) \
  template <class State> T##2 curand_log_normal2##suffix(State* state, T mean, T deviation) { \
    T##2 normal = curand_normal2##suffix(state); \
    return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y)}; \
  } \
  template <class State> T curand_log_normal##suffix(State* generator, T mean, T deviation) { \
    State state = *generator; \
    bool has_spare = __kerngrad_curand_has_spare##suffix(state); \
    T spare = __kerngrad_curand_spare##suffix(state), drawn = spare; \
    if (!has_spare) { \
      T##2 pair = curand_log_normal2##suffix(&state, mean, deviation); \
      drawn = pair.x; \
      spare = pair.y; \
    } \
    *generator = __kerngrad_curand_with_spare##suffix(state, spare, !has_spare); \
    return drawn; \
  }
LOG_NORMAL(float, , expf)
LOG_NORMAL(double, _double, exp)

template <class State> float4 curand_log_normal4(State* state, float mean, float deviation) {
  float4 normal = curand_normal4(state);
  return {expf(mean + deviation * normal.x), expf(mean + deviation * normal.y),
          expf(mean + deviation * normal.z), expf(mean + deviation * normal.w)};
}

// Naming these types here brings in their declarations.
struct __vectors_of_draws { uint4 a; float2 b; float4 c; double2 d; };
