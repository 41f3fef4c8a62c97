// Lets the CPU runner live in a library: a trap returns to the caller, and all libraries share the threads' stacks.
#ifdef __linux__
#include <link.h>
#endif
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>

namespace kerngrad::binding {
// Python owns it, and runs one library at a time.
struct Stacks {
  const void* user;
  void* of_thread[1024];
};

inline Stacks* stacks;
inline jmp_buf before_trap;

inline void* stack_for(int thread, size_t bytes, int protection, int flags) {
  void*& stack = stacks->of_thread[thread];
  if (!stack || stack == MAP_FAILED) stack = mmap(nullptr, bytes, protection, flags, -1, 0);
  return stack;
}
}  // namespace kerngrad::binding

#define mmap(address, bytes, protection, flags, ...) binding::stack_for(rank, bytes, protection, flags)
#define _Exit(status) _longjmp(binding::before_trap, 1)
// The runner would poison the program's thread-local storage, which here is Python's.
#define dl_iterate_phdr(...)
