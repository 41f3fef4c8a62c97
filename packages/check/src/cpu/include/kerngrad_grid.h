#pragma once
// The grid's barrier. All blocks use the same stacks and shared memory, so one that waits is copied out, and later back.
namespace kerngrad::cpu {
// For each thread at the barrier, how much of its stack is in use.
inline size_t stack_in_use[max_threads];

struct Span { char* start; size_t bytes; };

inline Span static_shared() {
  Span found = {&among_static_shared, 0};
#ifdef __linux__
  (dl_iterate_phdr)([](dl_phdr_info* program, size_t, void* data) {
    Span& span = *(Span*)data;
    for (int i = 0; i < program->dlpi_phnum && program->dlpi_tls_data; i++) {
      const Span own = {(char*)program->dlpi_tls_data, program->dlpi_phdr[i].p_memsz};
      if (program->dlpi_phdr[i].p_type == PT_TLS && size_t(span.start - own.start) < own.bytes) return span = own, 1;
    }
    return 0;
  }, &found);
#endif
  if (found.bytes == 0) fail("the CPU runner has the grid's barrier only on Linux");
  return found;
}

// Calls `visit` for each piece of the running block's state. A piece may say which ones follow.
template <class Visit> void for_state_of_block(Visit visit) {
  visit(static_shared());
  visit(Span{(char*)dynamic_shared, dynamic_shared_bytes});
  for (int t = 0; t < thread_count; t++) {
    visit(Span{(char*)&threads[t].state, sizeof(State)});
    if (threads[t].state == State::finished) continue;
    visit(Span{(char*)&threads[t].context, sizeof(Context)});
    visit(Span{(char*)&stack_in_use[t], sizeof(size_t)});
    visit(Span{threads[t].stack + stack_top(t) - stack_in_use[t], stack_in_use[t]});
    visit(Span{(char*)&pending_copies[t], sizeof(PendingCopies)});
  }
}

// Not memcpy, which a sanitizer would stop at the gaps that it leaves in a stack.
__attribute__((no_sanitize("address", "thread"))) inline void copy_unwatched(char* to, const char* from, size_t bytes) {
  using Word __attribute__((aligned(1), may_alias)) = uint64_t;
  size_t at = 0;
  for (; at + sizeof(Word) <= bytes; at += sizeof(Word)) *(volatile Word*)(to + at) = *(const Word*)(from + at);
  for (; at < bytes; at++) ((volatile char*)to)[at] = from[at];
}

inline char* suspend_block() {
  size_t bytes = 0;
  for_state_of_block([&](Span span) { bytes += span.bytes; });
  char *const saved = (char*)malloc(bytes), *next = saved;
  if (!saved) fail("no memory for a block that waits");
  for_state_of_block([&](Span span) { copy_unwatched(next, span.start, span.bytes), next += span.bytes; });
  for (int t = 0; t < thread_count; t++) {
    make_context(threads[t].context, threads[t].stack, stack_top(t), fiber_main);
    if (threads[t].state != State::finished) pending_copies[t] = {};
  }
  return saved;
}

inline bool resume_block(int turn, char* saved) {
  enter_block(turn);
  const char* next = saved;
  for_state_of_block([&](Span span) { copy_unwatched(span.start, next, span.bytes), next += span.bytes; });
  free(saved);
  return run_block();
}

inline void run_blocks_in_turn(int blocks) {
  char** saved = (char**)calloc(blocks, sizeof(char*));
  saved[0] = suspend_block();
  for (int first = 1;; first = 0, grid_barriers++) {
    for (int turn = first; turn < blocks; turn++) {
      const bool waits = first ? start_block(turn) : resume_block(turn, saved[turn]);
      saved[turn] = waits ? suspend_block() : nullptr;
      if (waits != (saved[0] != nullptr)) fail("deadlock: a block never reaches the grid's barrier");
    }
    if (!saved[0]) return free(saved);
  }
}

__attribute__((noinline)) inline void sync_grid() {
  // The margin holds this function's frame and those of the switch.
  stack_in_use[rank] = threads[rank].stack + stack_top(rank) - (char*)__builtin_frame_address(0) + 512;
  run_cooperatively = run_blocks_in_turn;
  wait(State::barrier, 0, 0, grid_line);
}
}  // namespace kerngrad::cpu
