/** A stand-in for CUB's collectives. */

const transfer = (Verb: string, methods: string, VERB = `BLOCK_${Verb.toUpperCase()}`) => `
enum Block${Verb}Algorithm { ${'DIRECT STRIPED VECTORIZE TRANSPOSE WARP_TRANSPOSE WARP_TRANSPOSE_TIMESLICED'.replace(/\w+/g, `${VERB}_$&,`)} };
template <class T, int X, int N, Block${Verb}Algorithm How = ${VERB}_DIRECT, int Y = 1, int Z = 1> struct Block${Verb} {
  static constexpr int threads = X * Y * Z, all = threads * N;
  struct alignas(How < ${VERB}_TRANSPOSE ? 1 : 16) TempStorage {
    char bytes[How < ${VERB}_TRANSPOSE ? 1 : sizeof(T) * (How == ${VERB}_WARP_TRANSPOSE_TIMESLICED ? 32 * N : all)];
  };
  Block${Verb}() {}
  Block${Verb}(TempStorage&) {}
  static int at(int i) { return How == ${VERB}_STRIPED ? kerngrad::cpu::rank + threads * i : kerngrad::cpu::rank * N + i; }
  static void meet() { if (How == ${VERB}_WARP_TRANSPOSE) __syncwarp(); else if (How >= ${VERB}_TRANSPOSE) __syncthreads(); }
  ${methods}
};`;

const LOADS = `
  template <class From> void Load(From from, T (&items)[N], int count = all) {
    for (int i = 0; i < N; i++) if (at(i) < count) items[i] = from[at(i)];
    meet();
  }
  template <class From, class Rest> void Load(From from, T (&items)[N], int count, Rest rest) {
    for (T& item : items) item = rest;
    Load(from, items, count);
  }`;

const STORES = `
  template <class To> void Store(To to, T (&items)[N], int count = all) {
    meet();
    for (int i = 0; i < N; i++) if (at(i) < count) to[at(i)] = items[i];
  }`;

/** As in CUB, only the first thread's result means anything; the others get a NaN. */
export const CUB = `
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
  // Each thread goes through every item in order. \`last\` receives the total, or is the callback that gives the start.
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
  ${['InclusiveScan', 'ExclusiveScan', 'InclusiveSum', 'ExclusiveSum']
    .map(
      (name) =>
        `template <class... More> void ${name}(T in, T& out, More&&... more) { T one[] = {in}; ${name}(one, one, more...), out = one[0]; }`,
    )
    .join('\n')}
};
${transfer('Load', LOADS)}
${transfer('Store', STORES)}
}  // namespace cub
`;
