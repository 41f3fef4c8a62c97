#pragma once
#include <atomic>
namespace cuda {
namespace std { using namespace ::std; }
enum thread_scope { thread_scope_system = 0, thread_scope_device = 1, thread_scope_block = 2, thread_scope_thread = 10 };
using ::std::memory_order, ::std::memory_order_relaxed, ::std::memory_order_acquire, ::std::memory_order_release;
using ::std::memory_order_acq_rel, ::std::memory_order_seq_cst;

#define KERNGRAD_FETCH_AND(word, function) \
  T fetch_##word(T operand, memory_order = memory_order_seq_cst) const { return function(address, operand); }
template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref {
  T* address;
  explicit atomic_ref(T& object) : address(&object) {}
  KERNGRAD_FETCH_AND(add, atomicAdd) KERNGRAD_FETCH_AND(sub, atomicSub) KERNGRAD_FETCH_AND(min, atomicMin)
  KERNGRAD_FETCH_AND(max, atomicMax) KERNGRAD_FETCH_AND(and, atomicAnd) KERNGRAD_FETCH_AND(or, atomicOr)
  KERNGRAD_FETCH_AND(xor, atomicXor)
  T exchange(T operand, memory_order = memory_order_seq_cst) const { return atomicExch(address, operand); }
  T load(memory_order = memory_order_seq_cst) const { return *address; }
  void store(T operand, memory_order = memory_order_seq_cst) const { *address = operand; }
  T operator+=(T operand) const { return *address += operand; }
  T operator-=(T operand) const { return *address -= operand; }
};
}  // namespace cuda
