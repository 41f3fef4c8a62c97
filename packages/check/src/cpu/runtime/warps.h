// CUDA's warps, whose lanes wait for those that a mask names.
namespace kerngrad::cpu {
inline uint64_t exchanged[32];

template <class Test> unsigned lanes_where(Thread* warp, int lanes, Test test) {
  unsigned mask = 0;
  for (int lane = 0; lane < lanes; lane++) mask |= unsigned(test(warp[lane])) << lane;
  return mask;
}

inline void release(Thread* warp, unsigned group) {
  for (unsigned rest = group; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    exchanged[lane] = warp[lane].offered;
    warp[lane].mask = group, warp[lane].state = State::ready;
  }
}

// Completes one collective that all of its living lanes have reached, if there is one.
inline bool complete_collective(Thread* warp, int lanes) {
  unsigned waiting = lanes_where(warp, lanes, [](Thread& t) { return t.state > State::active_mask; });
  while (waiting) {
    Thread& first = warp[__builtin_ctz(waiting)];
    unsigned living = lanes_where(warp, lanes, [](Thread& t) { return t.state != State::finished; });
    unsigned group = lanes_where(warp, lanes, [&](Thread& t) { return t.state == first.state && t.mask == first.mask; });
    if (group == (first.mask & living)) return release(warp, group), true;
    waiting &= ~group;
  }
  unsigned asking = lanes_where(warp, lanes, [](Thread& t) { return t.state == State::active_mask; });
  if (!asking) return false;
  int line = warp[__builtin_ctz(asking)].line;
  release(warp, asking & lanes_where(warp, lanes, [&](Thread& t) { return t.line == line; }));
  return true;
}

inline void run_warp(int first) {
  Thread* warp = threads + first;
  int lanes = thread_count - first < 32 ? thread_count - first : 32, barrier_line = -1;
  do {
    for (int i = 0; i < lanes; i++)
      if (warp[in_order(i, lanes)].state == State::ready) resume(first + in_order(i, lanes));
  } while (complete_collective(warp, lanes));
  for (int lane = 0; lane < lanes; lane++) {
    if (warp[lane].state == State::finished) continue;
    threadIdx = warp[lane].index;
    if (warp[lane].state != State::barrier) fail("deadlock: a lane named in a warp collective's mask never reaches it");
    if (barrier_line >= 0 && warp[lane].line != barrier_line) fail("deadlock: lanes of one warp wait at different barriers");
    barrier_line = warp[lane].line;
  }
}

inline int lane() { return rank % 32; }
inline unsigned tile_mask(int size) { return ~0u >> (32 - size) << lane() / size * size; }

// Offers a value to the lanes of the mask, and returns those that took part. Their offers are in exchanged[].
inline unsigned exchange(State kind, unsigned mask, uint64_t value) {
  if (!(mask >> lane() & 1)) fail("a lane calls a warp collective whose mask leaves it out");
  wait(kind, mask, value, 0);
  return threads[rank].mask;
}

template <class T> T shuffle(unsigned mask, T value, int source, int width) {
  if (width < 1 || width > 32 || (width & (width - 1))) fail("a shuffle's width is not a power of two up to 32");
  unsigned present = exchange(State::shuffle, mask, bits_as<uint64_t>(value));
  // What an absent lane gives is undefined, so it is a NaN here.
  return bits_as<T>(present >> source & 1 ? exchanged[source] : ~uint64_t(0));
}

template <class Test> unsigned lanes_offering(unsigned mask, uint64_t value, Test test) {
  unsigned found = 0;
  for (unsigned rest = exchange(State::vote, mask, value); rest; rest &= rest - 1)
    if (test(exchanged[__builtin_ctz(rest)])) found |= rest & -rest;
  return found;
}

// Values of any size go by their addresses, which the second exchange keeps alive until all have read them.
template <class T, class Combine> T reduce_lanes(unsigned mask, T value, Combine combine, int count = 32) {
  unsigned rest = exchange(State::vote, mask, uintptr_t(&value));
  T total = *(T*)exchanged[__builtin_ctz(rest)];
  while (--count > 0 && (rest &= rest - 1)) total = combine(total, *(T*)exchanged[__builtin_ctz(rest)]);
  exchange(State::vote, mask, 0);
  return total;
}

// As reduce_lanes, over some of the threads of a tile of any size.
template <class T, class Combine> T reduce_tile(int size, T value, Combine combine, int count, int from = 0) {
  if (size <= 32) return reduce_lanes(tile_mask(size), value, combine, count);
  static const T* offers[max_threads];
  offers[rank] = &value;
  sync_tile(size);
  const T** own = offers + rank / size * size + from;
  T total = *own[0];
  for (int i = 1; i < count; i++) total = combine(total, *own[i]);
  sync_tile(size);
  return total;
}
}  // namespace kerngrad::cpu

inline void __syncwarp(unsigned mask = ~0u) { kerngrad::cpu::exchange(kerngrad::cpu::State::sync_warp, mask, 0); }
inline unsigned __activemask(int line = __builtin_LINE()) {
  kerngrad::cpu::wait(kerngrad::cpu::State::active_mask, 0, 0, line);
  return kerngrad::cpu::threads[kerngrad::cpu::rank].mask;
}
inline unsigned __ballot_sync(unsigned mask, int p) {
  return kerngrad::cpu::lanes_offering(mask, p != 0, [](uint64_t vote) { return vote != 0; });
}
inline int __any_sync(unsigned mask, int p) { return __ballot_sync(mask, p) != 0; }
inline int __all_sync(unsigned mask, int p) { return __ballot_sync(mask, !p) == 0; }
template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  uint64_t mine = kerngrad::cpu::bits_as<uint64_t>(value);
  return kerngrad::cpu::lanes_offering(mask, mine, [=](uint64_t other) { return other == mine; });
}
template <class T> unsigned __match_all_sync(unsigned mask, T value, int* all) {
  unsigned same = __match_any_sync(mask, value);
  *all = same == kerngrad::cpu::threads[kerngrad::cpu::rank].mask;
  return *all ? mask : 0;
}
inline int __uni_sync(unsigned mask, int p) {
  int all;
  return __match_all_sync(mask, p != 0, &all), all;
}

#define KERNGRAD_REDUCE(name, combined)                                            \
  template <class T> T __reduce_##name##_sync(unsigned mask, T value) {            \
    return kerngrad::cpu::reduce_lanes(mask, value, [](T a, T b) { return combined; }); \
  }
KERNGRAD_REDUCE(add, a + b)
KERNGRAD_REDUCE(min, a < b ? a : b)
KERNGRAD_REDUCE(max, a > b ? a : b)
KERNGRAD_REDUCE(and, a & b)
KERNGRAD_REDUCE(or, a | b)
KERNGRAD_REDUCE(xor, a ^ b)

// The hardware reads five bits of the lane operand. A lane whose source is out of range reads itself.
#define KERNGRAD_SHUFFLE(name, source)                                             \
  template <class T> kerngrad::cpu::Shuffled<T> name(unsigned mask, T value, int operand, int width = 32) { \
    static_assert(sizeof(T) <= 8, "no shuffle takes this type");                   \
    int self = kerngrad::cpu::lane(), first = self & -width, n = operand & 31;     \
    return kerngrad::cpu::shuffle(mask, value, source, width);                     \
  }
KERNGRAD_SHUFFLE(__shfl_sync, first + (n & (width - 1)))
KERNGRAD_SHUFFLE(__shfl_up_sync, self - n >= first ? self - n : self)
KERNGRAD_SHUFFLE(__shfl_down_sync, self + n < first + width ? self + n : self)
KERNGRAD_SHUFFLE(__shfl_xor_sync, (self ^ n) < first + width ? self ^ n : self)
