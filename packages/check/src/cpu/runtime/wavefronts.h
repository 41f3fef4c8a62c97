// AMD's wavefronts, whose lanes run in step. A collective has no mask: it takes the lanes that are at it.
//
// A lane stops at each collective and at the end of each iteration of a loop, and those that are least far through the
// program go on first. So lanes that part at a branch meet again after it. Without optimisation the code lies in the
// order of the source, and -fsanitize-coverage=trace-pc shows the jumps backwards.
#if !__has_attribute(no_sanitize_coverage)
#error "running HIP on the CPU needs g++ 12 or later"
#endif
#define KERNGRAD_WAVEFRONTS
#define KERNGRAD_UNTRACED __attribute__((no_sanitize_coverage, no_sanitize("thread"), optimize("O2", "no-omit-frame-pointer")))

namespace kerngrad::cpu {
struct Frame {
  Frame* caller;
  char* return_address;
};

constexpr int max_depth = 256;

struct Lane {
  struct { Frame* frame; char *return_address, *block; } calls[max_depth];  // where each open call has got to
  int depth;
  char* place[max_depth];  // where it has stopped: the calls, outermost first, and the instruction
  int place_length;
  char* goes_to;           // the start of the next iteration, or null at a collective
  uint64_t present, votes;
};

inline Lane lanes[max_threads];
inline uint64_t exchanged[64];
inline bool is_in_lane;

KERNGRAD_UNTRACED inline void stop_at(Frame* frame, char* instruction, char* goes_to, State state, uint64_t offered) {
  Lane& own = lanes[rank];
  int length = 1;
  for (Frame* each = frame; each->caller; each = each->caller) length++;
  if (length > max_depth) is_in_lane = false, fail("calls nest too deeply");
  own.place_length = length, own.goes_to = goes_to;
  own.place[--length] = instruction;
  for (Frame* each = frame; each->caller; each = each->caller) own.place[--length] = each->return_address;
  Thread& self = threads[rank];
  self.state = state, self.offered = offered;
  is_in_lane = false;
  switch_context(self.context, scheduler);
  is_in_lane = true;
}

// Negative if the first lane is behind the second. Lanes that are about to start one iteration are level.
KERNGRAD_UNTRACED inline long distance(const Lane& a, const Lane& b) {
  for (int i = 0; i < a.place_length && i < b.place_length; i++) {
    const bool is_last = i + 1 == a.place_length && i + 1 == b.place_length;
    if (is_last && a.goes_to && a.goes_to == b.goes_to) return 0;
    if (a.place[i] != b.place[i]) return a.place[i] - b.place[i];
  }
  return a.place_length - b.place_length;
}

// Lets the lanes go on that are furthest behind, if any has stopped.
KERNGRAD_UNTRACED inline bool release_hindmost(int first, int count) {
  uint64_t group = 0, votes = 0;
  for (int lane = 0, hindmost = 0; lane < count; lane++) {
    if (threads[first + lane].state <= State::barrier) continue;
    const long ahead = group ? distance(lanes[first + lane], lanes[first + hindmost]) : -1;
    if (ahead < 0) group = 0, hindmost = lane;
    if (ahead <= 0) group |= 1ull << lane;
  }
  for (uint64_t rest = group; rest; rest &= rest - 1) {
    const int lane = __builtin_ctzll(rest);
    if (lanes[first + lane].goes_to) break;
    exchanged[lane] = threads[first + lane].offered;
    votes |= uint64_t(exchanged[lane] != 0) << lane;
  }
  for (uint64_t rest = group; rest; rest &= rest - 1) {
    const int which = first + __builtin_ctzll(rest);
    lanes[which].present = group, lanes[which].votes = votes, threads[which].state = State::ready;
  }
  return group != 0;
}

KERNGRAD_UNTRACED inline void run_warp(int first) {
  const int count = thread_count - first < warpSize ? thread_count - first : warpSize;
  do {
    for (int i = 0; i < count; i++) {
      const int which = first + (order == Order::ascending ? i : count - 1 - i);
      if (threads[which].state != State::ready) continue;
      is_in_lane = true;
      resume(which);
      is_in_lane = false;
      if (threads[which].state == State::finished) lanes[which].depth = 0;
    }
  } while (release_hindmost(first, count));
  for (int lane = 0, line = -1; lane < count; lane++) {
    const Thread& thread = threads[first + lane];
    if (thread.state == State::finished) continue;
    threadIdx = thread.index;
    if (line >= 0 && thread.line != line) fail("deadlock: lanes of one wavefront wait at different barriers");
    line = thread.line;
  }
}

KERNGRAD_UNTRACED __attribute__((noinline)) inline Lane& meet(uint64_t offered) {
  Frame* frame = (Frame*)__builtin_frame_address(0);
  stop_at(frame->caller, frame->return_address, nullptr, State::vote, offered);
  return lanes[rank];
}

template <class T> T shuffle(T value, int source, int width) {
  static_assert(sizeof(T) <= 8, "no shuffle takes this type");
  if (width < 1 || width > warpSize || (width & (width - 1))) fail("a shuffle's width is not a power of two up to the wavefront's");
  // What an absent lane gives is undefined, so it is a NaN here.
  const bool is_present = meet(bits_as<uint64_t>(value)).present >> (source & 63) & 1;
  return bits_as<T>(is_present ? exchanged[source & 63] : ~uint64_t(0));
}

// A loop's test. With it, every iteration ends in one place.
constexpr bool always() { return true; }
}  // namespace kerngrad::cpu

extern "C" KERNGRAD_UNTRACED __attribute__((used)) inline void __sanitizer_cov_trace_pc() {
  using namespace kerngrad::cpu;
  if (!is_in_lane) return;
  Frame* own = (Frame*)__builtin_frame_address(0);
  Frame* frame = own->caller;
  Lane& lane = lanes[rank];
  if (size_t((char*)frame - threads[rank].stack) >= stack_bytes) return;
  char* const block = own->return_address;
  while (lane.depth > 0 && lane.calls[lane.depth - 1].frame < frame) lane.depth--;
  auto* last = lane.calls + lane.depth - 1;
  if (lane.depth == 0 || last->frame != frame) last = lane.calls + lane.depth++;
  else if (last->return_address == frame->return_address && block <= last->block) stop_at(frame, last->block, block, State::vote, 0);
  if (lane.depth == max_depth) is_in_lane = false, fail("calls nest too deeply");
  *last = {frame, frame->return_address, block};
}

inline unsigned __lane_id() { return kerngrad::cpu::rank % warpSize; }
inline unsigned long long __ballot(int vote) { return kerngrad::cpu::meet(vote != 0).votes; }
inline unsigned long long __ballot64(int vote) { return __ballot(vote); }
inline int __any(int vote) { return __ballot(vote) != 0; }
inline int __all(int vote) { return __ballot(!vote) == 0; }
inline void __builtin_amdgcn_wave_barrier() { kerngrad::cpu::meet(0); }
#define __builtin_amdgcn_fence(...) ((void)0)
#define __builtin_trap __trap

#define KERNGRAD_SHUFFLE(name, source)                                                              \
  template <class T> kerngrad::cpu::Shuffled<T> name(T value, int n, int width = warpSize) {        \
    const int self = __lane_id(), first = self & -width;                                            \
    return kerngrad::cpu::shuffle<kerngrad::cpu::Shuffled<T>>(value, source, width);                \
  }                                                                                                 \
  template <class Mask, class T> auto name##_sync(Mask, T value, int n, int width = warpSize) {     \
    static_assert(sizeof(Mask) == 8, "HIP's masks have 64 bits");                                   \
    return name(value, n, width);                                                                   \
  }
KERNGRAD_SHUFFLE(__shfl, first + (n & (width - 1)))
KERNGRAD_SHUFFLE(__shfl_up, self - n >= first ? self - n : self)
KERNGRAD_SHUFFLE(__shfl_down, self + n < first + width ? self + n : self)
KERNGRAD_SHUFFLE(__shfl_xor, (self ^ n) < first + width ? self ^ n : self)
#undef KERNGRAD_SHUFFLE

// These came with ROCm 6.2.
#define KERNGRAD_VOTE(name, result)                                   \
  template <class Mask> auto name(Mask mask, int vote) {              \
    static_assert(sizeof(Mask) == 8, "HIP's masks have 64 bits");     \
    return result;                                                    \
  }
KERNGRAD_VOTE(__ballot_sync, __ballot(vote) & mask)
KERNGRAD_VOTE(__any_sync, int((__ballot(vote) & mask) != 0))
KERNGRAD_VOTE(__all_sync, int((__ballot(!vote) & mask) == 0))
template <class Mask, class T> unsigned long long __match_any_sync(Mask mask, T value) {
  static_assert(sizeof(Mask) == 8, "HIP's masks have 64 bits");
  const unsigned long long bits = kerngrad::cpu::bits_as<uint64_t>(value);
  unsigned long long same = 0;
  for (int lane = 0; lane < warpSize; lane++) same |= uint64_t(__shfl(bits, lane) == bits) << lane;
  return same & __ballot_sync(mask, 1);
}
#define KERNGRAD_REDUCE(name, combined)                                                     \
  template <class Mask, class T> T __reduce_##name##_sync(Mask mask, T own) {               \
    const unsigned long long others = __ballot_sync(mask, 1) & ~(1ull << __lane_id());      \
    T a = own;                                                                              \
    for (int lane = 0; lane < warpSize; lane++) {                                           \
      const T b = __shfl(own, lane);                                                        \
      if (others >> lane & 1) a = combined;                                                 \
    }                                                                                       \
    return a;                                                                               \
  }
KERNGRAD_REDUCE(add, a + b)
KERNGRAD_REDUCE(min, a < b ? a : b)
KERNGRAD_REDUCE(max, a > b ? a : b)
KERNGRAD_REDUCE(and, a & b)
KERNGRAD_REDUCE(or, a | b)
KERNGRAD_REDUCE(xor, a ^ b)
#undef KERNGRAD_REDUCE
inline unsigned long long __activemask() { return __ballot(1); }
inline void __syncwarp(unsigned long long = 0) { __builtin_amdgcn_wave_barrier(); }
