// Runs a grid one block at a time, with a fiber per thread. Each warp goes as far as it can before the next one
// starts, so a missing barrier gives a wrong result in one of the two orders.
namespace kerngrad::cpu {
enum class Order { ascending, descending };
enum class State { ready, finished, barrier, active_mask, sync_warp, shuffle, vote };

struct Thread {
  Context context;
  char* stack;
  uint3 index;
  State state;
  int line;          // of the barrier that it waits at
  unsigned mask;     // the lanes that it waits for, then those that took part; at a tile's barrier, its size
  uint64_t offered;  // its operand of the collective
};

constexpr int max_threads = 1024;
constexpr size_t max_shared_bytes = 227 * 1024, shared_guard_bytes = 1024, stack_bytes = 1 << 20;

inline Thread threads[max_threads];
inline int thread_count, rank;
inline Order order;
inline Context scheduler;
inline void (*body)(void*);
inline void* body_argument;
inline int barrier_arrivals, barrier_votes;
inline unsigned dynamic_shared_bytes;
alignas(128) inline unsigned char dynamic_shared[max_shared_bytes + shared_guard_bytes];

struct DynamicShared {
  template <class T> operator T&() const { return *(T*)dynamic_shared; }
};

[[noreturn]] inline void fail(const char* what) {
  fflush(stdout);
  fprintf(stderr, "%s (block %u,%u,%u, thread %u,%u,%u)\n", what, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
          threadIdx.y, threadIdx.z);
  _Exit(3);
}

inline int in_order(int i, int count) { return order == Order::ascending ? i : count - 1 - i; }

inline void wait(State state, unsigned mask, uint64_t offered, int line) {
  Thread& self = threads[rank];
  self.state = state, self.mask = mask, self.offered = offered, self.line = line;
  switch_context(self.context, scheduler);
}

inline void forget_copies();

inline void fiber_main() {
  for (;;) {
    forget_copies();
    body(body_argument);
    wait(State::finished, 0, 0, 0);
  }
}

// Staggered, or the tops of all stacks would compete for one cache set.
inline size_t stack_top(int which) { return stack_bytes - which % 128 * 448; }

inline void resume(int which) {
  Thread& thread = threads[rank = which];
  if (!thread.stack) {
    char* stack = (char*)mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) fail("no memory for a thread's stack");
    mprotect(stack, 65536, PROT_NONE);
    make_context(thread.context, stack, stack_top(which), fiber_main);
    thread.stack = stack;
  }
  threadIdx = thread.index;
  switch_context(scheduler, thread.context);
}

// Runs a warp until each lane has finished or waits at the block's barrier.
inline void run_warp(int first);

// Releases the tiles of several warps whose threads have all reached the tile's barrier.
inline bool complete_tiles() {
  bool waits = false, released = false;
  for (int t = 0; t < thread_count; t++) {
    int size = threads[t].state == State::barrier ? threads[t].mask : 0, arrived = 0;
    waits |= size > 0;
    if (size == 0 || t % size != 0 || t + size > thread_count) continue;
    for (int i = t; i < t + size; i++) arrived += threads[i].state == State::barrier && int(threads[i].mask) == size;
    if (arrived < size) continue;
    for (int i = t; i < t + size; i++) threads[i].state = State::ready;
    released = true;
  }
  if (waits && !released) fail("deadlock: a thread of a tile never reaches its barrier");
  return released;
}

// Stands for the line of the grid's barrier.
constexpr int grid_line = 1 << 30;
// How often that barrier has been passed, in all launches.
inline int grid_barriers;

// Runs the ready threads to the end, or to the grid's barrier. It says whether they wait there.
inline bool run_block() {
  unsigned char* guard = dynamic_shared + dynamic_shared_bytes;
  memset(guard, 0x11, shared_guard_bytes);
  int at_grid_barrier = 0;
  int warps = (thread_count + warpSize - 1) / warpSize;
  do {
    do {
      for (int w = 0; w < warps; w++) run_warp(warpSize * in_order(w, warps));
    } while (complete_tiles());
    barrier_arrivals = barrier_votes = 0;
    for (int t = 0; t < thread_count; t++) {
      if (threads[t].state != State::barrier) continue;
      barrier_arrivals++, barrier_votes += int(threads[t].offered), at_grid_barrier += threads[t].line == grid_line;
      threads[t].state = State::ready;
    }
  } while (barrier_arrivals > 0 && at_grid_barrier == 0);
  if (guard[0] != 0x11 || memcmp(guard, guard + 1, shared_guard_bytes - 1))
    fail("out of bounds: a write past the end of dynamic shared memory");
  if (at_grid_barrier > 0 && (at_grid_barrier < barrier_arrivals || threads[0].state == State::finished))
    fail("deadlock: a thread never reaches the grid's barrier");
  return at_grid_barrier > 0;
}

inline void enter_block(int turn) {
  unsigned b = in_order(turn, gridDim.x * gridDim.y * gridDim.z);
  blockIdx = {b % gridDim.x, b / gridDim.x % gridDim.y, b / gridDim.x / gridDim.y};
}

inline bool start_block(int turn) {
  enter_block(turn);
  poison_static_shared();
  memset(dynamic_shared, 0xff, dynamic_shared_bytes);
  for (int t = 0; t < thread_count; t++) threads[t].state = State::ready;
  return run_block();
}

// Runs the other blocks once the first waits at the grid's barrier. Only cooperative_groups.h has that.
inline void (*run_cooperatively)(int blocks);

inline void run_grid(dim3 grid, dim3 block, size_t shared_bytes) {
  if (1.0 * block.x * block.y * block.z > max_threads || shared_bytes > max_shared_bytes)
    fail("the launch asks for more threads or shared memory than a block can have");
  gridDim = grid, blockDim = block, dynamic_shared_bytes = shared_bytes;
  thread_count = block.x * block.y * block.z;
  for (int t = 0; t < thread_count; t++) threads[t].index = {t % block.x, t / block.x % block.y, t / block.x / block.y};
  int blocks = grid.x * grid.y * grid.z;
  for (int turn = 0; turn < blocks; turn++) {
    if (!start_block(turn)) continue;
    if (turn > 0) fail("deadlock: a block never reaches the grid's barrier");
    return run_cooperatively(blocks);
  }
}

// Calls kernel() once for each thread of the grid.
template <class Kernel> void launch(dim3 grid, dim3 block, size_t shared_bytes, Order thread_order, Kernel kernel) {
  order = thread_order;
  body = [](void* erased) { (*(Kernel*)erased)(); };
  body_argument = &kernel;
  run_grid(grid, block, shared_bytes);
}
}  // namespace kerngrad::cpu
