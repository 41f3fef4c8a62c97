// A scan's forms for one value a thread, in terms of those for an array. `extra` is what follows the output.
#define FOR_ONE_VALUE(name) \
  template <class... Extra> void name(T value, T& result, Extra&&... extra) { \
    T values[1] = {value}; \
    name(values, values, extra...); \
    result = values[0]; \
  }

template <int Width, class T, class Op> T __scan_lanes(unsigned mask, T value, Op op, int lane) {
#pragma unroll
  for (int offset = 1; offset < Width; offset *= 2) {
    T other = __shfl_up_sync(mask, value, offset, Width);
    if (offset <= lane) value = op(other, value);
  }
  return value;
}

template <class T, int Width = 32> struct WarpScan {
  struct TempStorage {};
  WarpScan(TempStorage&) {}
  static int lane() { return (RANK) % Width; }
  static unsigned mask() { return __warp_mask<Width>((RANK) % 32); }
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
  static int rank() { return RANK; }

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
  FOR_ONE_VALUE(InclusiveScan) FOR_ONE_VALUE(ExclusiveScan) FOR_ONE_VALUE(InclusiveSum) FOR_ONE_VALUE(ExclusiveSum)
};
