#pragma once
#include <kerngrad_grid.h>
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
  static void sync(int = 0) { kerngrad::cpu::sync_grid(); }
  static bool is_valid() { return true; }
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

struct coalesced_group {
  unsigned lanes;
  unsigned mask() const { return lanes; }
  unsigned size() const { return __builtin_popcount(lanes); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return size() - __builtin_popcount(lanes >> kerngrad::cpu::lane()); }
  void sync(int = 0) const { __syncwarp(lanes); }
  int any(int p) const { return __any_sync(lanes, p); }
  int all(int p) const { return __all_sync(lanes, p); }
  template <class T> T shfl(T v, int rank) const {
    return kerngrad::cpu::reduce_lanes(lanes, v, [](T, T later) { return later; }, rank + 1);
  }
};
inline coalesced_group coalesced_threads(int line = __builtin_LINE()) { return {__activemask(line)}; }

template <class Group> void sync(const Group& group, int line = __builtin_LINE()) { group.sync(line); }

template <class Group> void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  if (group.thread_rank() == 0) kerngrad::cpu::start_copy(to, from, bytes, bytes);
  __pipeline_commit();
}
template <unsigned Prior, class Group> void wait_prior(const Group& group) { __pipeline_wait_prior(Prior), group.sync(); }
template <class Group> void wait(const Group& group) { wait_prior<0>(group); }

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
template <class T, class Combine> T reduce(const coalesced_group& group, T value, Combine combine) {
  return kerngrad::cpu::reduce_lanes(group.mask(), value, combine);
}
}  // namespace cooperative_groups
