// As in CUB itself, only the first thread's result is the whole reduction.
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
struct Sum { template <class T> T operator()(const T& a, const T& b) const { return a + b; } };
struct Max { template <class T> T operator()(const T& a, const T& b) const { return __kerngrad_larger(a, b); } };
struct Min { template <class T> T operator()(const T& a, const T& b) const { return __kerngrad_smaller(a, b); } };
template <class K, class V> struct KeyValuePair {
  typedef K Key;
  typedef V Value;
  K key;
  V value;
  KeyValuePair() = default;
  KeyValuePair(const K& key, const V& value) : key(key), value(value) {}
};
struct ArgMax {
  template <class T> T operator()(const T& a, const T& b) const {
    return b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};
struct ArgMin {
  template <class T> T operator()(const T& a, const T& b) const {
    return b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};

template <int Width, class T, class Op> T __reduce_lanes(unsigned mask, T value, Op op, int lane, int count) {
#pragma unroll
  for (int offset = 1; offset < Width; offset *= 2) {
    T other = __shfl_down_sync(mask, value, offset, Width);
    if (lane + offset < count) value = op(value, other);
  }
  return value;
}

template <int Width> unsigned __warp_mask(int lane) {
  if constexpr (Width > 32 || (Width & Width - 1) != 0) __kerngrad_wide_tile();
  return Width == 32 ? 0xffffffff : 0xffffffff >> 32 - Width << lane / Width * Width;
}

template <class T, int Width = 32> struct WarpReduce {
  struct TempStorage {};
  WarpReduce(TempStorage&) {}
  template <class Op> T Reduce(T value, Op op, int count = Width) {
    int lane = (RANK) % 32;
    return __reduce_lanes<Width>(__warp_mask<Width>(lane), value, op, lane % Width, count);
  }
  T Sum(T value, int count = Width) { return Reduce(value, cub::Sum(), count); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1> struct BlockReduce {
  static constexpr int Threads = X * Y * Z, Warps = (Threads + 31) / 32;
  struct TempStorage { T warps[Warps]; };
  TempStorage& storage;
  static TempStorage& own_storage() { __shared__ TempStorage storage; return storage; }
  BlockReduce() : storage(own_storage()) {}
  BlockReduce(TempStorage& storage) : storage(storage) {}
  template <class Op> T Reduce(T value, Op op, int count = Threads) {
    int rank = RANK, lane = rank % 32, first = rank - lane;
    unsigned mask = Threads % 32 == 0 ? 0xffffffff : 0xffffffff >> 32 - min(32, Threads - first);
    value = __reduce_lanes<32>(mask, value, op, lane, min(32, min(count, Threads) - first));
    if (lane == 0) storage.warps[rank / 32] = value;
    __syncthreads();
    if (rank == 0) {
      for (int warp = 1; warp < Warps; warp++) if (32 * warp < count) value = op(value, storage.warps[warp]);
    }
    return value;
  }
  template <int N, class Op> T Reduce(T (&values)[N], Op op) {
    T value = values[0];
    for (int i = 1; i < N; i++) value = op(value, values[i]);
    return Reduce(value, op);
  }
  T Sum(T value, int count = Threads) { return Reduce(value, cub::Sum(), count); }
  template <int N> T Sum(T (&values)[N]) { return Reduce(values, cub::Sum()); }
};
