// CUB's collectives, in terms of barriers and shuffles. No storage is larger than CUB's own, so each fits where that does.
import { RANK } from './groups';
import { each, type Library } from './library';

/** As in CUB itself, only the first thread's result is the whole reduction. */
const reductions = `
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
${each('ArgMax:> ArgMin:<', (entry) => `struct ${entry.slice(0, -2)} { template <class T> T operator()(const T& a, const T& b) const { return b.value ${entry.at(-1)} a.value || (a.value == b.value && b.key < a.key) ? b : a; } };`)}

template <int Width, class T, class Op> T __reduce_lanes(unsigned mask, T value, Op op, int lane, int count) {
  UNROLL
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
    int lane = (${RANK}) % 32;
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
    int rank = ${RANK}, lane = rank % 32, first = rank - lane;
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
};`;

/** A scan's forms for one value a thread, in terms of those for an array. `extra` is what follows the input and the output. */
const forOneValue = (name: string) => `
  template <class... Extra> void ${name}(T value, T& result, Extra&&... extra) {
    T values[1] = {value};
    ${name}(values, values, extra...);
    result = values[0];
  }`;

const scans = `
template <int Width, class T, class Op> T __scan_lanes(unsigned mask, T value, Op op, int lane) {
  UNROLL
  for (int offset = 1; offset < Width; offset *= 2) {
    T other = __shfl_up_sync(mask, value, offset, Width);
    if (offset <= lane) value = op(other, value);
  }
  return value;
}

template <class T, int Width = 32> struct WarpScan {
  struct TempStorage {};
  WarpScan(TempStorage&) {}
  static int lane() { return (${RANK}) % Width; }
  static unsigned mask() { return __warp_mask<Width>((${RANK}) % 32); }
  T Broadcast(T value, unsigned from) { return __shfl_sync(mask(), value, from, Width); }
  template <class Op> void InclusiveScan(T value, T& result, Op op) { result = __scan_lanes<Width>(mask(), value, op, lane()); }
  template <class Op> void InclusiveScan(T value, T& result, Op op, T& total) {
    InclusiveScan(value, result, op);
    total = Broadcast(result, Width - 1);
  }
  void InclusiveSum(T value, T& sum) { InclusiveScan(value, sum, Sum()); }
  void InclusiveSum(T value, T& sum, T& total) { InclusiveScan(value, sum, Sum(), total); }
  void ExclusiveSum(T value, T& sum, T& total) {
    InclusiveSum(value, value, total);
    value = __shfl_up_sync(mask(), value, 1, Width);
    sum = lane() == 0 ? T() : value;
  }
  void ExclusiveSum(T value, T& sum) { T total; ExclusiveSum(value, sum, total); }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1> struct BlockScan {
  static constexpr int Warps = X * Y * Z / 32;
  struct TempStorage { T warps[Warps + 1]; };
  TempStorage& storage;
  static TempStorage& own_storage() { __shared__ TempStorage storage; return storage; }
  BlockScan() : storage(own_storage()) {}
  BlockScan(TempStorage& storage) : storage(storage) {}
  static int rank() { return ${RANK}; }

  template <int N, class Op> T earlier_threads(T (&values)[N], Op op, T& total) {
    if constexpr (X * Y * Z % 32 != 0) __kerngrad_partial_scan();
    int lane = rank() % 32;
    T value = values[0];
    for (int i = 1; i < N; i++) value = op(value, values[i]);
    value = __scan_lanes<32>(0xffffffff, value, op, lane);
    if (lane == 31) storage.warps[rank() / 32] = value;
    value = __shfl_up_sync(0xffffffff, value, 1);
    __syncthreads();
    T all = storage.warps[0], earlier = all;
    for (int warp = 1; warp < Warps; warp++) {
      if (warp == rank() / 32) earlier = all;
      all = op(all, storage.warps[warp]);
    }
    total = all;
    if (rank() < 32) return value;
    if (lane == 0) return earlier;
    return op(earlier, value);
  }
  template <int N, class Op> T after(T start, T (&values)[N], Op op, T& total) {
    T earlier = earlier_threads(values, op, total);
    if (rank() == 0) return start;
    return op(start, earlier);
  }
  template <int N, class Op, class Prefix> T after_prefix(T (&values)[N], Op op, Prefix& prefix) {
    T total, earlier = earlier_threads(values, op, total);
    if (rank() < 32) {
      T start = prefix(total);
      if (rank() == 0) storage.warps[Warps] = start;
    }
    __syncthreads();
    if (rank() == 0) return storage.warps[Warps];
    return op(storage.warps[Warps], earlier);
  }
  template <int N, class Op> static void include(T (&values)[N], T (&results)[N], Op op, T before, bool is_first) {
    T running = values[0];
    if (!is_first) running = op(before, running);
    results[0] = running;
    for (int i = 1; i < N; i++) results[i] = running = op(running, values[i]);
  }
  template <int N, class Op> static void exclude(T (&values)[N], T (&results)[N], Op op, T running) {
    for (int i = 0; i < N; i++) {
      T value = values[i];
      results[i] = running;
      running = op(running, value);
    }
  }

  template <int N, class Op> void InclusiveScan(T (&in)[N], T (&out)[N], Op op, T& total) { include(in, out, op, earlier_threads(in, op, total), rank() == 0); }
  template <int N, class Op> void InclusiveScan(T (&in)[N], T (&out)[N], Op op) { T total; InclusiveScan(in, out, op, total); }
  template <int N, class Op, class Prefix, class = decltype(std::declval<Prefix&>()(std::declval<T>()))>
  void InclusiveScan(T (&in)[N], T (&out)[N], Op op, Prefix& prefix) { include(in, out, op, after_prefix(in, op, prefix), false); }
  template <int N, class Op> void ExclusiveScan(T (&in)[N], T (&out)[N], T start, Op op, T& total) { exclude(in, out, op, after(start, in, op, total)); }
  template <int N, class Op, class = decltype(std::declval<Op&>()(std::declval<T>(), std::declval<T>()))>
  void ExclusiveScan(T (&in)[N], T (&out)[N], T start, Op op) { T total; ExclusiveScan(in, out, start, op, total); }
  template <int N, class Op, class Prefix, class = decltype(std::declval<Prefix&>()(std::declval<T>()))>
  void ExclusiveScan(T (&in)[N], T (&out)[N], Op op, Prefix& prefix) { exclude(in, out, op, after_prefix(in, op, prefix)); }
  template <int N, class... Extra> void InclusiveSum(T (&in)[N], T (&out)[N], Extra&... extra) { InclusiveScan(in, out, Sum(), extra...); }
  template <int N> void ExclusiveSum(T (&in)[N], T (&out)[N]) { ExclusiveScan(in, out, T(), Sum()); }
  template <int N> void ExclusiveSum(T (&in)[N], T (&out)[N], T& total) { ExclusiveScan(in, out, T(), Sum(), total); }
  template <int N, class Prefix, class = decltype(std::declval<Prefix&>()(std::declval<T>()))>
  void ExclusiveSum(T (&in)[N], T (&out)[N], Prefix& prefix) { ExclusiveScan(in, out, Sum(), prefix); }
  ${each('InclusiveScan ExclusiveScan InclusiveSum ExclusiveSum', forOneValue)}
};`;

/**
 * Each thread moves its own items, whatever the algorithm. One that transposes keeps its storage, as sources lay out
 * shared memory by that size, and its barrier.
 */
const transfer = (Verb: string, methods: string, VERB = `BLOCK_${Verb.toUpperCase()}`) => `
enum Block${Verb}Algorithm { ${each('DIRECT STRIPED VECTORIZE TRANSPOSE WARP_TRANSPOSE WARP_TRANSPOSE_TIMESLICED', (name) => `${VERB}_${name},`)} };
template <class T, int X, int N, Block${Verb}Algorithm How = ${VERB}_DIRECT, int Y = 1, int Z = 1> struct Block${Verb} {
  static constexpr int Threads = X * Y * Z, Stored = How == ${VERB}_WARP_TRANSPOSE_TIMESLICED ? 32 : Threads;
  struct Nothing {};
  struct alignas(16) Items { T items[Stored * N]; };
  typedef std::conditional_t<(How < ${VERB}_TRANSPOSE), Nothing, Items> TempStorage;
  Block${Verb}() {}
  Block${Verb}(TempStorage&) {}
  static int place(int item) { int rank = ${RANK}; return How == ${VERB}_STRIPED ? item * Threads + rank : rank * N + item; }
  static void transpose() {
    if constexpr (How == ${VERB}_WARP_TRANSPOSE) __syncwarp();
    else if constexpr (How >= ${VERB}_TRANSPOSE) __syncthreads();
  }
  ${methods}
};`;

const loads = `
  template <class From> void Load(From from, T (&items)[N], int count) {
    UNROLL
    for (int i = 0; i < N; i++) if (place(i) < count) items[i] = from[place(i)];
    transpose();
  }
  template <class From, class Rest> void Load(From from, T (&items)[N], int count, Rest rest) {
    UNROLL
    for (int i = 0; i < N; i++) items[i] = rest;
    Load(from, items, count);
  }
  template <class From> void Load(From from, T (&items)[N]) {
    UNROLL
    for (int i = 0; i < N; i++) items[i] = from[place(i)];
    transpose();
  }`;

const stores = `
  template <class To> void Store(To to, T (&items)[N], int count) {
    transpose();
    UNROLL
    for (int i = 0; i < N; i++) if (place(i) < count) to[place(i)] = items[i];
  }
  template <class To> void Store(To to, T (&items)[N]) {
    transpose();
    UNROLL
    for (int i = 0; i < N; i++) to[place(i)] = items[i];
  }`;

export const cub: Library = {
  trigger: /^cub::/,
  headers: ['cub/cub.cuh'],
  source: `namespace cub { ${reductions} ${scans} ${transfer('Load', loads)} ${transfer('Store', stores)} }`,
};
