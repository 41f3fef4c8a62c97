/** Stand-ins for the parts of CUDA's libraries that kernels commonly use. */

const HOST_CALLS =
  `Malloc MallocManaged MallocHost MallocAsync HostAlloc Free FreeHost FreeAsync Memcpy MemcpyAsync Memset
  MemsetAsync MemcpyToSymbol MemcpyFromSymbol DeviceSynchronize DeviceReset SetDevice GetDevice GetDeviceCount
  GetLastError PeekAtLastError StreamCreate StreamDestroy StreamSynchronize EventCreate EventDestroy EventRecord
  EventSynchronize EventElapsedTime`.split(/\s+/);

/** Enough for the host code that shares a file with kernels to compile. It never runs. */
export const HOST_API = `
enum cudaError {
  cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInvalidConfiguration = 9, cudaErrorNoDevice = 100
};
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}
inline const char* cudaGetErrorString(cudaError_t) { return "no device"; }
${HOST_CALLS.map((name) => `template <class... A> cudaError_t cuda${name}(A&&...) { return cudaErrorNoDevice; }`).join('\n')}
`;

const CONSTANTS = {
  PI: 'M_PI',
  PIO2: 'M_PI_2',
  PIO4: 'M_PI_4',
  '2_OVER_PI': 'M_2_PI',
  SQRT_TWO: 'M_SQRT2',
  SQRT_HALF: 'M_SQRT1_2',
  LN2: 'M_LN2',
  LNT: 'M_LN10',
  L2E: 'M_LOG2E',
  INF: 'INFINITY',
  NAN: 'NAN',
};

export const MATH_CONSTANTS = Object.entries(CONSTANTS)
  .map(([name, value]) => `#define CUDART_${name} double(${value})\n#define CUDART_${name}_F float(${value})\n`)
  .join('');

export const COOPERATIVE_GROUPS = `
namespace cooperative_groups {
struct thread_block {
  static void sync(int line = __builtin_LINE()) { __syncthreads(line); }
  static unsigned thread_rank() { return kerngrad::cpu::rank; }
  static unsigned size() { return kerngrad::cpu::thread_count; }
  static unsigned num_threads() { return size(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};
inline thread_block this_thread_block() { return {}; }
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads>&) { return {}; }

struct grid_group {
  static unsigned long long block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
  static unsigned long long num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
  static void sync() { kerngrad::cpu::fail("the CPU runner has no grid-wide barrier"); }
};
inline grid_group this_grid() { return {}; }

template <unsigned Size, class Parent = void> struct thread_block_tile {
  unsigned parent_rank, parent_size;
  static unsigned first_lane() { return kerngrad::cpu::lane() & -Size; }
  static unsigned mask() {
    if (Size > 32) kerngrad::cpu::fail("a tile larger than a warp has no such collective");
    return kerngrad::cpu::tile_mask(Size);
  }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return kerngrad::cpu::rank % Size; }
  unsigned meta_group_rank() const { return parent_rank / Size; }
  unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
  static void sync(int = 0) { Size > 32 ? kerngrad::cpu::sync_tile(Size) : __syncwarp(mask()); }
  template <class T> static T shfl(T v, int lane) {
    if constexpr (Size > 32) return kerngrad::cpu::reduce_tile(Size, v, [](T a, T) { return a; }, 1, lane % Size);
    else return __shfl_sync(mask(), v, lane, Size);
  }
  template <class T> static T shfl_up(T v, int delta) { return __shfl_up_sync(mask(), v, delta, Size); }
  template <class T> static T shfl_down(T v, int delta) { return __shfl_down_sync(mask(), v, delta, Size); }
  template <class T> static T shfl_xor(T v, int lanes) { return __shfl_xor_sync(mask(), v, lanes, Size); }
  static int any(int p) { return kerngrad::cpu::reduce_tile(Size, p != 0, [](bool a, bool b) { return a || b; }, Size); }
  static int all(int p) { return !any(!p); }
  static unsigned ballot(int p) { return __ballot_sync(mask(), p) >> first_lane(); }
};
template <unsigned Size, class Parent> thread_block_tile<Size> tiled_partition(const Parent& parent) {
  return {parent.thread_rank(), parent.size()};
}

struct thread_group {
  unsigned tile_size;  // 0 for a whole block
  explicit thread_group(unsigned size) : tile_size(size) {}
  thread_group(thread_block) : tile_size(0) {}
  template <unsigned Size, class Parent> thread_group(thread_block_tile<Size, Parent>) : tile_size(Size) {}
  unsigned long long size() const { return tile_size ? tile_size : thread_block::size(); }
  unsigned long long num_threads() const { return size(); }
  unsigned long long thread_rank() const { return thread_block::thread_rank() % size(); }
  void sync(int line = __builtin_LINE()) const {
    if (tile_size) __syncwarp(kerngrad::cpu::tile_mask(tile_size));
    else __syncthreads(line);
  }
};
inline thread_group tiled_partition(const thread_group&, unsigned size) { return thread_group(size); }
template <class Group> void sync(const Group& group, int line = __builtin_LINE()) { group.sync(line); }

template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };
template <class Tile, class T, class Combine = plus<T>> T inclusive_scan(const Tile& tile, T value, Combine combine = {}) {
  return kerngrad::cpu::reduce_lanes(tile.mask(), value, combine, tile.thread_rank() + 1);
}
template <class Tile, class T, class Combine = plus<T>> T exclusive_scan(const Tile& tile, T value, Combine combine = {}) {
  T before = kerngrad::cpu::reduce_lanes(tile.mask(), value, combine, tile.thread_rank());
  return tile.thread_rank() == 0 ? T() : before;
}
template <class Tile, class T, class Combine> T reduce(const Tile& tile, T value, Combine combine) {
  return kerngrad::cpu::reduce_tile(tile.size(), value, combine, tile.size());
}
}  // namespace cooperative_groups
`;

/** A 16-bit float of PyTorch's, which keeps its type beside integers and gives way to wider floats. */
const torchFloat = (name: string, held: string) => `
struct ${name} {
  ${name}() = default;
  __device__ ${name}(float value) : x(value) {}
  __device__ ${name}(const ${held}& value) : x(value) {}
  __device__ operator float() const { return x; }
  __device__ operator ${held}() const { return x; }
  __device__ ${name} operator-() const { return -float(x); }
  ${[...'+-*/']
    .map(
      (op) => `__device__ friend ${name} operator${op}(${name} a, ${name} b) { return float(a) ${op} float(b); }
  __device__ ${name}& operator${op}=(${name} b) { return *this = *this ${op} b; }
  template <class T> __device__ friend Mixed<T, ${name}> operator${op}(${name} a, T b) { return float(a) ${op} b; }
  template <class T> __device__ friend Mixed<T, ${name}> operator${op}(T a, ${name} b) { return a ${op} float(b); }`,
    )
    .join('\n')}

 private:
  ${held} x;
};
${['<', '<=', '>', '>=', '==', '!=']
  .map(
    (op) => `template <class T, std::enable_if_t<std::is_same_v<T, ${name}>, int> = 0>
__device__ bool operator${op}(T a, T b) { return float(a) ${op} float(b); }`,
  )
  .join('\n')}`;

const torchLimits = (name: string, fractionBits: number, exponent: number) => `
template <> struct std::numeric_limits<c10::${name}> {
  static constexpr bool has_infinity = true;
  ${Object.entries({
    max: (2 - 2 ** -fractionBits) * 2 ** exponent,
    lowest: '-max()',
    min: 2 ** (1 - exponent),
    epsilon: 2 ** -fractionBits,
    infinity: '__builtin_huge_valf()',
    quiet_NaN: '__builtin_nanf("")',
  })
    .map(([limit, value]) => `__device__ static c10::${name} ${limit}() { return float(${value}); }`)
    .join('\n')}
};`;

export const TORCH_LIMITS = `
#include <ATen/ATen.h>
namespace at {
template <class T, class Standard = std::numeric_limits<T>> struct numeric_limits {
  __device__ static T lowest() { return Standard::lowest(); }
  __device__ static T max() { return Standard::max(); }
  __device__ static T lower_bound() { return Standard::has_infinity ? T(-Standard::infinity()) : lowest(); }
  __device__ static T upper_bound() { return Standard::has_infinity ? Standard::infinity() : max(); }
};
}
`;

/** PyTorch's 16-bit floats travel as the floats that they convert to. */
export const TORCH_SHUFFLES = `
${['', '_xor', '_up', '_down']
  .map(
    (
      mode,
    ) => `template <class T> __device__ T WARP_SHFL${mode.toUpperCase()}(T value, int lane, int width = 32, unsigned mask = ~0u) {
  return __shfl${mode}_sync(mask, +value, lane, width);
}`,
  )
  .join('\n')}
__device__ inline unsigned WARP_BALLOT(int predicate, unsigned mask = ~0u) { return __ballot_sync(mask, predicate); }
`;

/** PyTorch's 16-bit floats and packed accessors, with their layouts. */
export const TORCH = `
#include <stddef.h>
#include <stdint.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <type_traits>
namespace c10 {
template <class T, class Narrow>
using Mixed = std::enable_if_t<std::is_arithmetic_v<T>, std::conditional_t<std::is_integral_v<T>, Narrow, T>>;
${torchFloat('Half', '__half')}
${torchFloat('BFloat16', '__nv_bfloat16')}
}  // namespace c10
${torchLimits('Half', 10, 15)}
${torchLimits('BFloat16', 7, 127)}
#ifdef __CUDACC__
${Object.entries({ Half: '__half', BFloat16: '__nv_bfloat16' })
  .map(
    ([name, held]) => `template <class T, std::enable_if_t<std::is_same_v<T, c10::${name}>, int> = 0>
__device__ T atomicAdd(T* address, std::common_type_t<T> value) { return atomicAdd((${held}*)address, value.operator ${held}()); }`,
  )
  .join('\n')}
#endif

namespace at {
using c10::BFloat16;
using c10::Half;
template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t> struct TensorAccessor {
  T* data_;
  const Index *sizes_, *strides_;
  __device__ Index size(Index i) const { return sizes_[i]; }
  __device__ Index stride(Index i) const { return strides_[i]; }
  __device__ T* data() const { return data_; }
  __device__ decltype(auto) operator[](Index i) const {
    if constexpr (N == 1) return data_[strides_[0] * i];
    else return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  __device__ Index size(Index i) const { return sizes_[i]; }
  __device__ Index stride(Index i) const { return strides_[i]; }
  __device__ T* data() const { return data_; }
  __device__ decltype(auto) operator[](Index i) const { return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i]; }

 protected:
  T* data_;
  Index sizes_[N], strides_[N];
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T> using opmath_type = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;
template <class T, bool OnDevice> struct AccumulateType { using type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>; };
template <bool OnDevice> struct AccumulateType<bool, OnDevice> { using type = bool; };
template <> struct AccumulateType<__half, true> { using type = float; };
template <> struct AccumulateType<float, false> { using type = double; };
template <class T, bool OnDevice> using acc_type = typename AccumulateType<T, OnDevice>::type;
template <class T> __device__ T ceil_div(T a, T b) { return (a + b - 1) / b; }
namespace native {
template <class T, class Index> __device__ void fastAtomicAdd(T* data, Index i, Index, T value, bool) { atomicAdd(data + i, value); }
}
}  // namespace at
template <class T, class V> __device__ T gpuAtomicAdd(T* address, V value) { return atomicAdd(address, T(value)); }
template <class T, class V> __device__ void gpuAtomicAddNoReturn(T* address, V value) { atomicAdd(address, T(value)); }
namespace torch { using namespace at; }
`;
