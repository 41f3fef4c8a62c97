// Cooperative groups, in terms of barriers and shuffles.
#define RANK threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)

namespace cooperative_groups {
struct thread_block {
  static void sync() { __syncthreads(); }
  static unsigned thread_rank() { return RANK; }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
};
thread_block this_thread_block() { return {}; }
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads>&) { return {}; }

struct grid_group {
  static void sync() { __kerngrad_grid_sync(); }
  static bool is_valid() { return true; }
  static unsigned long long block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z); }
  static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
};
grid_group this_grid() { return {}; }

unsigned __first_lane(unsigned size) { return size == 32 ? 0 : thread_block::thread_rank() % 32 / size * size; }
unsigned __lane_mask(unsigned size) { return size == 32 ? 0xffffffff : (1u << size) - 1 << __first_lane(size); }

// A tile of several warps goes through shared memory, where each warp has a slot.
template <unsigned Size, class Parent = void> struct thread_block_tile {
  unsigned parent_rank, parent_size;
  template <class T> static T* __slots() {
    __shared__ T warp_values[32];
    return warp_values + thread_block::thread_rank() / Size * (Size / 32);
  }
  template <class T, class Op> static T __combine_warps(T value, Op op) {
    T* slots = __slots<T>();
    if (thread_rank() % 32 == 0) slots[thread_rank() / 32] = value;
    sync();
    value = slots[0];
    for (int warp = 1; warp < Size / 32; warp++) value = op(value, slots[warp]);
    sync();
    return value;
  }
  static unsigned mask() {
    if constexpr (Size > 32) __kerngrad_wide_tile();
    if constexpr (Size == 32) return 0xffffffff; else return __lane_mask(Size);
  }
  static unsigned size() { return Size; }
  static unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  unsigned meta_group_rank() const { return parent_rank / Size; }
  unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
  static void sync() { if constexpr (Size > 32) __kerngrad_sync_tile(Size); else __syncwarp(mask()); }
  template <class T> static T shfl(T value, int lane) {
    if constexpr (Size > 32) {
      T* slot = __slots<T>();
      if (thread_rank() == lane % Size) *slot = value;
      sync();
      value = *slot;
      sync();
      return value;
    } else return __shfl_sync(mask(), value, lane, Size);
  }
  template <class T> static T shfl_up(T value, int lane) { return __shfl_up_sync(mask(), value, lane, Size); }
  template <class T> static T shfl_down(T value, int lane) { return __shfl_down_sync(mask(), value, lane, Size); }
  template <class T> static T shfl_xor(T value, int lane) { return __shfl_xor_sync(mask(), value, lane, Size); }
  static int any(int predicate) {
    if constexpr (Size > 32) return __combine_warps(__any_sync(0xffffffff, predicate), bit_or<int>());
    else return __any_sync(mask(), predicate);
  }
  static int all(int predicate) {
    if constexpr (Size > 32) return __combine_warps(__all_sync(0xffffffff, predicate), bit_and<int>());
    else return __all_sync(mask(), predicate);
  }
  static unsigned ballot(int predicate) { return __ballot_sync(mask(), predicate) >> __first_lane(Size); }
};
template <unsigned Size, class Parent> thread_block_tile<Size> tiled_partition(const Parent& parent) {
  return {parent.thread_rank(), parent.size()};
}

struct thread_group {
  unsigned tile;
  thread_group(thread_block) : tile(0) {}
  template <unsigned Size, class Parent> thread_group(thread_block_tile<Size, Parent> group) : tile(Size) { group.mask(); }
  explicit thread_group(unsigned size) : tile(size) {}
  unsigned long long size() const { return tile ? tile : thread_block::size(); }
  unsigned long long num_threads() const { return tile ? tile : thread_block::size(); }
  unsigned long long thread_rank() const { return tile ? thread_block::thread_rank() % tile : thread_block::thread_rank(); }
  void sync() const { if (tile) __syncwarp(__lane_mask(tile)); else __syncthreads(); }
};
thread_group tiled_partition(const thread_group&, unsigned size) { return thread_group(size); }

// The lanes that happen to be together.
struct coalesced_group {
  unsigned lanes;
  unsigned size() const { return __popc(lanes); }
  unsigned num_threads() const { return __popc(lanes); }
  unsigned thread_rank() const { return __popc(lanes & (1u << thread_block::thread_rank() % 32) - 1); }
  void sync() const { __syncwarp(lanes); }
  int any(int predicate) const { return __any_sync(lanes, predicate); }
  int all(int predicate) const { return __all_sync(lanes, predicate); }
  template <class T> T shfl(T value, unsigned rank) const {
    unsigned rest = lanes;
    for (unsigned i = 0; i < rank; i++) rest &= rest - 1;
    return __shfl_sync(lanes, value, __ffs(rest) - 1);
  }
};
coalesced_group coalesced_threads() { return {__activemask()}; }

template <class Group> void sync(const Group& group) { group.sync(); }
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return __kerngrad_smaller(a, b); } };
template <class T> struct greater { T operator()(T a, T b) const { return __kerngrad_larger(a, b); } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };

template <unsigned Size, class Parent, class T, class Op> T reduce(const thread_block_tile<Size, Parent>& tile, T value, Op op) {
  constexpr unsigned Lanes = Size > 32 ? 32 : Size;
#pragma unroll
  for (int offset = Lanes / 2; offset > 0; offset /= 2) value = op(value, thread_block_tile<Lanes>::shfl_xor(value, offset));
  if constexpr (Size > 32) return tile.__combine_warps(value, op); else return value;
}
template <class T, class Op> T reduce(const coalesced_group& group, T value, Op op) {
  T total = __shfl_sync(group.lanes, value, __ffs(group.lanes) - 1);
  for (unsigned rest = group.lanes & group.lanes - 1; rest != 0; rest &= rest - 1)
    total = op(total, __shfl_sync(group.lanes, value, __ffs(rest) - 1));
  return total;
}
template <unsigned Size, class Parent, class T, class Op = plus<T>>
T inclusive_scan(const thread_block_tile<Size, Parent>& tile, T value, Op op = Op()) {
#pragma unroll
  for (int offset = 1; offset < Size; offset *= 2) {
    T other = tile.shfl_up(value, offset);
    if (offset <= tile.thread_rank()) value = op(value, other);
  }
  return value;
}
template <unsigned Size, class Parent, class T, class Op = plus<T>>
T exclusive_scan(const thread_block_tile<Size, Parent>& tile, T value, Op op = Op()) {
  T before = tile.shfl_up(inclusive_scan(tile, value, op), 1);
  return tile.thread_rank() == 0 ? T() : before;
}
}
