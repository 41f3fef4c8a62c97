// Addresses in shared memory, and asynchronous copies, which land only when they are waited for.
namespace kerngrad::cpu {
// Static shared variables lie on either side of this one.
inline thread_local char among_static_shared;
constexpr unsigned static_shared_middle = 1u << 30;
inline char* static_shared_origin() { return (char*)(uintptr_t(&among_static_shared) & ~uintptr_t(4095)); }

struct PendingCopy { char* to; const char* from; size_t bytes, given; int group; };
struct PendingCopies { PendingCopy* all; int count, groups; };
inline PendingCopies pending_copies[max_threads];

// Bytes that are on their way are poisoned, so that reading them early shows.
inline void start_copy(void* to, const void* from, size_t bytes, size_t given) {
  PendingCopies& own = pending_copies[rank];
  own.all = (PendingCopy*)realloc(own.all, (own.count + 1) * sizeof(PendingCopy));
  own.all[own.count++] = {(char*)memset(to, 0xff, bytes), (const char*)from, bytes, given, own.groups};
}
inline void forget_copies() { pending_copies[rank].count = 0; }
}  // namespace kerngrad::cpu

inline size_t __cvta_generic_to_shared(const void* pointer) {
  using namespace kerngrad::cpu;
  const size_t offset = (const unsigned char*)pointer - dynamic_shared;
  return offset < sizeof dynamic_shared ? offset : static_shared_middle + ((const char*)pointer - static_shared_origin());
}
inline void* __cvta_shared_to_generic(size_t address) {
  using namespace kerngrad::cpu;
  if (unsigned(address) < sizeof dynamic_shared) return dynamic_shared + unsigned(address);
  return static_shared_origin() + int(unsigned(address) - static_shared_middle);
}

inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  if ((uintptr_t(to) | uintptr_t(from)) % bytes) kerngrad::cpu::fail("a misaligned asynchronous copy");
  kerngrad::cpu::start_copy(to, from, bytes, bytes - zeros);
}
inline void __pipeline_commit() { kerngrad::cpu::pending_copies[kerngrad::cpu::rank].groups++; }
inline void __pipeline_wait_prior(size_t newest) {
  auto& own = kerngrad::cpu::pending_copies[kerngrad::cpu::rank];
  int left = 0;
  for (auto* copy = own.all; copy < own.all + own.count; copy++) {
    if (copy->group >= own.groups - int(newest)) own.all[left++] = *copy;
    else memcpy(memset(copy->to, 0, copy->bytes), copy->from, copy->given);
  }
  own.count = left;
}
