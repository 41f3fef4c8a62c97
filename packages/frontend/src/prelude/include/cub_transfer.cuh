// Each thread moves its own items, whatever the algorithm. One that transposes keeps its storage, as sources lay out
// shared memory by that size, and its barrier.

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};
template <class T, int X, int N, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1> struct BlockLoad {
  static constexpr int Threads = X * Y * Z, Stored = How == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED ? 32 : Threads;
  struct Nothing {};
  struct alignas(16) Items { T items[Stored * N]; };
  typedef std::conditional_t<(How < BLOCK_LOAD_TRANSPOSE), Nothing, Items> TempStorage;
  BlockLoad() {}
  BlockLoad(TempStorage&) {}
  static int place(int item) { int rank = RANK; return How == BLOCK_LOAD_STRIPED ? item * Threads + rank : rank * N + item; }
  static void transpose() {
    if constexpr (How == BLOCK_LOAD_WARP_TRANSPOSE) __syncwarp();
    else if constexpr (How >= BLOCK_LOAD_TRANSPOSE) __syncthreads();
  }
  template <class From> void Load(From from, T (&items)[N], int count) {
#pragma unroll
    for (int i = 0; i < N; i++) if (place(i) < count) items[i] = from[place(i)];
    transpose();
  }
  template <class From, class Rest> void Load(From from, T (&items)[N], int count, Rest rest) {
#pragma unroll
    for (int i = 0; i < N; i++) items[i] = rest;
    Load(from, items, count);
  }
  template <class From> void Load(From from, T (&items)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++) items[i] = from[place(i)];
    transpose();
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
  static constexpr int Threads = X * Y * Z, Stored = How == BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED ? 32 : Threads;
  struct Nothing {};
  struct alignas(16) Items { T items[Stored * N]; };
  typedef std::conditional_t<(How < BLOCK_STORE_TRANSPOSE), Nothing, Items> TempStorage;
  BlockStore() {}
  BlockStore(TempStorage&) {}
  static int place(int item) { int rank = RANK; return How == BLOCK_STORE_STRIPED ? item * Threads + rank : rank * N + item; }
  static void transpose() {
    if constexpr (How == BLOCK_STORE_WARP_TRANSPOSE) __syncwarp();
    else if constexpr (How >= BLOCK_STORE_TRANSPOSE) __syncthreads();
  }
  template <class To> void Store(To to, T (&items)[N], int count) {
    transpose();
#pragma unroll
    for (int i = 0; i < N; i++) if (place(i) < count) to[place(i)] = items[i];
  }
  template <class To> void Store(To to, T (&items)[N]) {
    transpose();
#pragma unroll
    for (int i = 0; i < N; i++) to[place(i)] = items[i];
  }
};
