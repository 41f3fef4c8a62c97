// Names that `promoteText` brings in. Vectors stay apart from `double3` and so on, as overloads need.
using kerngrad_wide = double;
struct kerngrad_float1 { double x; };
__device__ inline kerngrad_float1 kerngrad_make_float1(double x) { return {x}; }
struct kerngrad_float2 { double x, y; };
__device__ inline kerngrad_float2 kerngrad_make_float2(double x, double y) { return {x, y}; }
struct kerngrad_float3 { double x, y, z; };
__device__ inline kerngrad_float3 kerngrad_make_float3(double x, double y, double z) { return {x, y, z}; }
struct alignas(16) kerngrad_float4 { double x, y, z, w; };
__device__ inline kerngrad_float4 kerngrad_make_float4(double x, double y, double z, double w) { return {x, y, z, w}; }
struct kerngrad_pair {
  double x, y;
  kerngrad_pair() = default;
  __device__ kerngrad_pair(double x, double y) : x(x), y(y) {}
};
__device__ inline kerngrad_pair kerngrad_pair_swap(kerngrad_pair v) { return {v.y, v.x}; }
__device__ inline kerngrad_pair kerngrad_both(double x) { return {x, x}; }
__device__ inline double kerngrad_widen(double x) { return x; }
__device__ inline double kerngrad_neg(double x) { return -x; }
__device__ inline double kerngrad_saturate(double x) { return fmin(fmax(x, 0.0), 1.0); }
__device__ inline double kerngrad_fma_relu(double a, double b, double c) { return fmax(fma(a, b, c), 0.0); }
__device__ inline double kerngrad_low(kerngrad_pair v) { return v.x; }
__device__ inline double kerngrad_high(kerngrad_pair v) { return v.y; }
__device__ inline kerngrad_pair kerngrad_make_pair(double x, double y) { return {x, y}; }
__device__ inline kerngrad_pair kerngrad_to_pair(kerngrad_float2 v) { return {v.x, v.y}; }
__device__ inline kerngrad_float2 kerngrad_from_pair(kerngrad_pair v) { return {v.x, v.y}; }
__device__ inline kerngrad_float2 kerngrad_widen(float2 v) { return {v.x, v.y}; }
__device__ inline kerngrad_float4 kerngrad_widen(float4 v) { return {v.x, v.y, v.z, v.w}; }
__device__ inline void atomicAdd(kerngrad_pair* to, kerngrad_pair v) {
  atomicAdd(&to->x, v.x); atomicAdd(&to->y, v.y);
}
__device__ inline void atomicAdd(kerngrad_float2* to, kerngrad_float2 v) {
  atomicAdd(&to->x, v.x); atomicAdd(&to->y, v.y);
}
__device__ inline void atomicAdd(kerngrad_float4* to, kerngrad_float4 v) {
  atomicAdd(&to->x, v.x); atomicAdd(&to->y, v.y); atomicAdd(&to->z, v.z); atomicAdd(&to->w, v.w);
}

template <class State> __device__ kerngrad_float2 kerngrad_log_normal2(State* state, double mean, double deviation) {
  auto normal = curand_normal2(state);
  return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y)};
}
template <class State> __device__ kerngrad_float4 kerngrad_log_normal4(State* state, double mean, double deviation) {
  auto normal = curand_normal4(state);
  return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y),
          exp(mean + deviation * normal.z), exp(mean + deviation * normal.w)};
}
// The state has a float for the spare. What that leaves over goes in its flag, with the bit that marks a log-normal.
template <class State> __device__ double kerngrad_log_normal(State* state, double mean, double deviation) {
  const int flag = state->boxmuller_flag;
  if (flag & 2) return state->boxmuller_flag = 0, (double)state->boxmuller_extra + __int_as_float(flag);
  kerngrad_float2 pair = kerngrad_log_normal2(state, mean, deviation);
  state->boxmuller_extra = (float)pair.y;
  state->boxmuller_flag = __float_as_int(float(pair.y - state->boxmuller_extra)) | 2;
  return pair.x;
}
#define kerngrad_uniform4(state) kerngrad_widen(curand_uniform4(state))
#define kerngrad_normal4(state) kerngrad_widen(curand_normal4(state))
#define kerngrad_normal2(state) kerngrad_widen(curand_normal2(state))
