// CUB's collectives. As in CUB, only the first thread's result of a reduction means anything; the others get a NaN.
#pragma once
namespace cub {
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

struct Sum { template <class T> T operator()(const T& a, const T& b) const { return a + b; } };
struct Min { template <class T> T operator()(const T& a, const T& b) const { return b < a ? b : a; } };
struct Max { template <class T> T operator()(const T& a, const T& b) const { return a < b ? b : a; } };
template <class K, class V> struct KeyValuePair {
  using Key = K;
  using Value = V;
  K key;
  V value;
  KeyValuePair() = default;
  KeyValuePair(const K& key, const V& value) : key(key), value(value) {}
};
struct ArgMax { template <class T> T operator()(const T& a, const T& b) const { return (a.value == b.value ? b.key < a.key : b.value > a.value) ? b : a; } };
struct ArgMin { template <class T> T operator()(const T& a, const T& b) const { return (a.value == b.value ? b.key < a.key : b.value < a.value) ? b : a; } };

template <class T, int Width = 32> struct WarpReduce {
  struct TempStorage {};
  WarpReduce(TempStorage&) {}
  template <class Combine> T Reduce(T value, Combine combine, int count = Width) {
    T total = kerngrad::cpu::reduce_lanes(kerngrad::cpu::tile_mask(Width), value, combine, count);
    return kerngrad::cpu::lane() % Width == 0 ? total : kerngrad::cpu::poisoned(total);
  }
  T Sum(T value, int count = Width) { return Reduce(value, cub::Sum(), count); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1> struct BlockReduce {
  struct TempStorage { T values[X * Y * Z]; };
  TempStorage& storage;
  static inline __shared__ TempStorage own_storage;
  BlockReduce() : storage(own_storage) {}
  BlockReduce(TempStorage& storage) : storage(storage) {}
  template <class Combine> T Reduce(T value, Combine combine, int count = X * Y * Z) {
    storage.values[kerngrad::cpu::rank] = value;
    __syncthreads();
    if (kerngrad::cpu::rank != 0) return kerngrad::cpu::poisoned(value);
    for (int i = 1; i < min(count, X * Y * Z); i++) value = combine(value, storage.values[i]);
    return value;
  }
  template <int N, class Combine> T Reduce(T (&values)[N], Combine combine) {
    T value = values[0];
    for (int i = 1; i < N; i++) value = combine(value, values[i]);
    return Reduce(value, combine);
  }
  T Sum(T value, int count = X * Y * Z) { return Reduce(value, cub::Sum(), count); }
  template <int N> T Sum(T (&values)[N]) { return Reduce(values, cub::Sum()); }
};

template <class T, int Width = 32> struct WarpScan {
  struct TempStorage {};
  WarpScan(TempStorage&) {}
  static int lane() { return kerngrad::cpu::lane() % Width; }
  template <class Combine> static T first(int count, T value, Combine combine) {
    return kerngrad::cpu::reduce_lanes(kerngrad::cpu::tile_mask(Width), value, combine, count);
  }
  T Broadcast(T value, unsigned from) { return first(from + 1, value, [](T, T later) { return later; }); }
  template <class Combine> void InclusiveScan(T value, T& result, Combine combine) { result = first(lane() + 1, value, combine); }
  template <class Combine> void InclusiveScan(T value, T& result, Combine combine, T& total) {
    total = first(Width, value, combine), InclusiveScan(value, result, combine);
  }
  template <class... Total> void InclusiveSum(T value, T& sum, Total&... total) { InclusiveScan(value, sum, Sum(), total...); }
  void ExclusiveSum(T value, T& sum) { value = first(lane(), value, Sum()), sum = lane() ? value : T(); }
  void ExclusiveSum(T value, T& sum, T& total) { total = first(Width, value, Sum()), ExclusiveSum(value, sum); }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1> struct BlockScan {
  struct TempStorage { T unused[X * Y * Z / 32 + 1]; };
  BlockScan() {}
  BlockScan(TempStorage&) {}
  // Each thread goes through every item in order. `last` receives the total, or is the callback that gives the start.
  template <int N, class Combine, class Last>
  static void scan(bool includes, T (&in)[N], T (&out)[N], const T* start, Combine combine, Last& last) {
    static T all[X * Y * Z * N], prefix;
    int rank = kerngrad::cpu::rank;
    for (int i = 0; i < N; i++) all[rank * N + i] = in[i];
    __syncthreads();
    T total = all[0];
    for (int i = 1; i < X * Y * Z * N; i++) total = combine(total, all[i]);
    if constexpr (std::is_invocable_v<Last&, T>) {
      if (rank < 32) total = last(total);
      if (rank == 0) prefix = total;
      __syncthreads();
      start = &prefix;
    } else last = total;
    T running = start ? *start : all[0];
    for (int i = 0; i < rank * N + N; i++) {
      T before = running;
      if (start || i > 0) running = combine(running, all[i]);
      if (i >= rank * N) out[i % N] = includes ? running : before;
    }
    __syncthreads();
  }
  template <int N, class Combine, class Last = T> void InclusiveScan(T (&in)[N], T (&out)[N], Combine combine, Last&& last = Last()) {
    scan(true, in, out, nullptr, combine, last);
  }
  template <int N, class A, class B, class Total = T> void ExclusiveScan(T (&in)[N], T (&out)[N], A a, B&& b, Total&& total = Total()) {
    if constexpr (std::is_invocable_v<A&, T, T>) scan(false, in, out, nullptr, a, b);
    else { T start = a; scan(false, in, out, &start, b, total); }
  }
  template <int N, class Last = T> void InclusiveSum(T (&in)[N], T (&out)[N], Last&& last = Last()) { scan(true, in, out, nullptr, Sum(), last); }
  template <int N, class Last = T> void ExclusiveSum(T (&in)[N], T (&out)[N], Last&& last = Last()) {
    T zero = T();
    scan(false, in, out, &zero, Sum(), last);
  }
  template <class... More> void InclusiveScan(T in, T& out, More&&... more) {
    T one[] = {in};
    InclusiveScan(one, one, more...), out = one[0];
  }
  template <class... More> void ExclusiveScan(T in, T& out, More&&... more) {
    T one[] = {in};
    ExclusiveScan(one, one, more...), out = one[0];
  }
  template <class... More> void InclusiveSum(T in, T& out, More&&... more) {
    T one[] = {in};
    InclusiveSum(one, one, more...), out = one[0];
  }
  template <class... More> void ExclusiveSum(T in, T& out, More&&... more) {
    T one[] = {in};
    ExclusiveSum(one, one, more...), out = one[0];
  }
};

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};
template <class T, int X, int N, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1> struct BlockLoad {
  static constexpr int threads = X * Y * Z, all = threads * N;
  struct alignas(How < BLOCK_LOAD_TRANSPOSE ? 1 : 16) TempStorage {
    char bytes[How < BLOCK_LOAD_TRANSPOSE ? 1 : sizeof(T) * (How == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED ? 32 * N : all)];
  };
  BlockLoad() {}
  BlockLoad(TempStorage&) {}
  static int at(int i) { return How == BLOCK_LOAD_STRIPED ? kerngrad::cpu::rank + threads * i : kerngrad::cpu::rank * N + i; }
  static void meet() { if (How == BLOCK_LOAD_WARP_TRANSPOSE) __syncwarp(); else if (How >= BLOCK_LOAD_TRANSPOSE) __syncthreads(); }
  template <class From> void Load(From from, T (&items)[N], int count = all) {
    for (int i = 0; i < N; i++) if (at(i) < count) items[i] = from[at(i)];
    meet();
  }
  template <class From, class Rest> void Load(From from, T (&items)[N], int count, Rest rest) {
    for (T& item : items) item = rest;
    Load(from, items, count);
  }
};

enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED,
};
template <class T, int X, int N, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1> struct BlockStore {
  static constexpr int threads = X * Y * Z, all = threads * N;
  struct alignas(How < BLOCK_STORE_TRANSPOSE ? 1 : 16) TempStorage {
    char bytes[How < BLOCK_STORE_TRANSPOSE ? 1 : sizeof(T) * (How == BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED ? 32 * N : all)];
  };
  BlockStore() {}
  BlockStore(TempStorage&) {}
  static int at(int i) { return How == BLOCK_STORE_STRIPED ? kerngrad::cpu::rank + threads * i : kerngrad::cpu::rank * N + i; }
  static void meet() { if (How == BLOCK_STORE_WARP_TRANSPOSE) __syncwarp(); else if (How >= BLOCK_STORE_TRANSPOSE) __syncthreads(); }
  template <class To> void Store(To to, T (&items)[N], int count = all) {
    meet();
    for (int i = 0; i < N; i++) if (at(i) < count) to[at(i)] = items[i];
  }
};
}  // namespace cub
