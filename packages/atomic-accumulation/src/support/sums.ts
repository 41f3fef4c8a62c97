import { LANE_ID } from '@kerngrad/ir';
import type { Support } from '@kerngrad/ir';
import { CAST_FLOAT } from './cast-float';
import { LANES_WITH } from './lanes';

const SUM_OVER_LANES: Support = {
  name: 'sum_over_lanes',
  needs: [LANE_ID, CAST_FLOAT],
  code: `// A choice that the compiler cannot turn into a branch, which would split the warp around its shuffles.
template <typename V>
__device__ inline V pick(bool condition, V a, V b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(V) == 4)
    asm("{.reg .pred p; setp.ne.s32 p, %2, 0; selp.f32 %0, %0, %1, p;}" : "+f"(a) : "f"(b), "r"((int)condition));
  else
    asm("{.reg .pred p; setp.ne.s32 p, %2, 0; selp.f64 %0, %0, %1, p;}" : "+d"(a) : "d"(b), "r"((int)condition));
  return a;
#else
  return condition ? a : b;
#endif
}

#ifdef __CUDA_ARCH__
// Leaves lane i with the sum of value i. In each round a lane keeps one of each pair of sums and hands the other over, so
// that N sums take about N shuffles.
template <int Bit, int N, typename V>
__device__ inline V sum_transposed(const V (&values)[N]) {
  if constexpr (Bit == 32) {
    return values[0];
  } else {
    const bool odd = lane_id() & Bit;
    V sums[(N + 1) / 2];
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
      const V handed = pick(odd, values[2 * i], values[2 * i + 1]);
      sums[i] = pick(odd, values[2 * i + 1], values[2 * i]) + __shfl_xor_sync(0xffffffffu, handed, Bit);
    }
    if constexpr (N % 2 == 1) sums[N / 2] = values[N - 1] + __shfl_xor_sync(0xffffffffu, values[N - 1], Bit);
    return sum_transposed<2 * Bit>(sums);
  }
}

// For any set of lanes: in each round a lane takes over the next one above it, and odd ranks drop out.
template <typename V>
__device__ __noinline__ V sum_to_first(unsigned lanes, V value) {
  const unsigned lane = lane_id();
  unsigned above = lanes & (0xfffffffeu << lane), rank = __popc(lanes & ((1u << lane) - 1u));
  for (int left = __popc(lanes); left > 1; left = (left + 1) / 2) {
    const V next = __shfl_sync(lanes, value, above != 0 ? __ffs(above) - 1 : lane);
    if (above != 0) value += next;
    above &= __ballot_sync(lanes, rank % 2 == 0);
    rank /= 2;
  }
  return value;
}
#endif

// Calls add(i, sum) once for each value, with its sum over the lanes.
template <int N, typename V, typename Add>
__device__ inline void sum_over_lanes(unsigned lanes, const V (&values)[N], Add add) {
#ifdef __CUDA_ARCH__
  if (lanes == 0xffffffffu) {
    const V sum = sum_transposed<1>(values);
    if (lane_id() < N) add(lane_id(), sum);
    return;
  }
#pragma unroll
  for (int i = 0; i < N; i++) {
    const V sum = lanes & (lanes - 1) ? sum_to_first(lanes, values[i]) : values[i];
    if (lane_id() + 1 == __ffs(lanes)) add(i, sum);
  }
#else
  for (int i = 0; i < N; i++) (void)lanes, add(i, values[i]);
#endif
}`,
};

export const ADD_ROW_OVER_LANES: Support = {
  name: 'add_row_over_lanes',
  needs: [SUM_OVER_LANES],
  code: `// Adds the values, each summed over the lanes, to adjacent places from an address that the lanes share.
template <typename T, typename V, typename... Rest>
__device__ inline void add_row_over_lanes(unsigned lanes, T* first, V value, Rest... rest) {
  const V values[] = {value, rest...};
  sum_over_lanes(lanes, values, [=](int i, V sum) { atomicAdd(first + i, cast_float<T>(sum)); });
}`,
};

export const ADD_OVER_LANES: Support = {
  name: 'add_over_lanes',
  needs: [SUM_OVER_LANES],
  code: `template <typename T, typename V, typename... Rest>
__device__ inline T* address_at(int i, T* address, V, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) return (void)i, address;
  else return i == 0 ? address : address_at(i - 1, rest...);
}

template <typename T, typename V, typename... Rest>
__device__ inline void copy_values(V* values, T*, V value, Rest... rest) {
  *values = value;
  if constexpr (sizeof...(rest) > 0) copy_values(values + 1, rest...);
}

// Takes addresses that the lanes share, each followed by a value to add there.
template <typename T, typename V, typename... Rest>
__device__ inline void add_over_lanes(unsigned lanes, T* address, V value, Rest... rest) {
  V values[1 + sizeof...(rest) / 2];
  copy_values(values, address, value, rest...);
  sum_over_lanes(lanes, values, [=](int i, V sum) { atomicAdd(address_at(i, address, value, rest...), cast_float<T>(sum)); });
}`,
};

export const ADD_OVER_WARP: Support = {
  name: 'add_over_warp',
  needs: [LANES_WITH, ADD_ROW_OVER_LANES],
  code: `// Adds each lane's value to its address, with one atomic for all the lanes that share the address.
template <typename T, typename V>
__device__ inline void add_over_warp(T* address, V value) {
  add_row_over_lanes(lanes_with(address), address, value);
}`,
};

/** What `add_over_block` takes, for sums in float and in double. */
export const BLOCK_SUM_BYTES = 32 * (4 + 8);

export const ADD_OVER_BLOCK: Support = {
  name: 'add_over_block',
  needs: [CAST_FLOAT],
  code: `#ifdef __CUDA_ARCH__
template <typename V>
__device__ inline V sum_over_block(V value, int rank) {
  __shared__ V sums[32];
  const int threads = blockDim.x * blockDim.y * blockDim.z, lane = rank % 32;
  const int lanes = min(32, threads - (rank - lane));
  for (int distance = 16; distance > 0; distance /= 2) {
    const V other = __shfl_sync(0xffffffffu >> (32 - lanes), value, min(lane + distance, lanes - 1));
    if (lane + distance < lanes) value += other;
  }
  __syncthreads();
  if (lane == 0) sums[rank / 32] = value;
  __syncthreads();
  if (rank == 0)
    for (int warp = 1; 32 * warp < threads; warp++) value += sums[warp];
  return value;
}
#endif

// Adds all the threads' values with one atomic. Every thread of the block must call it, with the same address.
template <typename T, typename V>
__device__ inline void add_over_block(T* address, V value) {
#ifdef __CUDA_ARCH__
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  value = sum_over_block(value, rank);
  if (rank != 0) return;
#endif
  atomicAdd(address, cast_float<T>(value));
}`,
};

export const ADD_VECTOR: Support = {
  name: 'add_vector',
  code: `// Adds to two or four aligned floats in global memory, with one atomic where the target has that.
template <typename... Rest>
__device__ inline void add_vector(float* first, float value, Rest... rest) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
  if constexpr (sizeof...(rest) == 1) atomicAdd((float2*)first, make_float2(value, rest...));
  else atomicAdd((float4*)first, make_float4(value, rest...));
#else
  atomicAdd(first, value);
  (atomicAdd(++first, rest), ...);
#endif
}`,
};
