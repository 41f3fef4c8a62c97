#pragma once
#include <atomic>
namespace cuda {
namespace std { using namespace ::std; }
enum thread_scope { thread_scope_system = 0, thread_scope_device = 1, thread_scope_block = 2, thread_scope_thread = 10 };
using ::std::memory_order, ::std::memory_order_relaxed, ::std::memory_order_acquire, ::std::memory_order_release;
using ::std::memory_order_acq_rel, ::std::memory_order_seq_cst;

#define KERNGRAD_FETCH_AND(word, function) \
  T fetch_##word(T operand, memory_order = memory_order_seq_cst) const { return function(address(), operand); }
// Held is the number itself, or its address.
template <class T, class Held> struct atomic_operations {
  mutable Held held;
  T* address() const { if constexpr (::std::is_pointer_v<Held>) return held; else return &held; }
  KERNGRAD_FETCH_AND(add, atomicAdd) KERNGRAD_FETCH_AND(sub, atomicSub) KERNGRAD_FETCH_AND(min, atomicMin)
  KERNGRAD_FETCH_AND(max, atomicMax) KERNGRAD_FETCH_AND(and, atomicAnd) KERNGRAD_FETCH_AND(or, atomicOr)
  KERNGRAD_FETCH_AND(xor, atomicXor)
  T exchange(T operand, memory_order = memory_order_seq_cst) const { return atomicExch(address(), operand); }
  template <class... Orders> bool compare_exchange_strong(T& expected, T wanted, Orders...) const {
    if (memcmp(address(), &expected, sizeof(T))) return expected = *address(), false;
    return *address() = wanted, true;
  }
  template <class... Orders> bool compare_exchange_weak(T& expected, T wanted, Orders...) const { return compare_exchange_strong(expected, wanted); }
  T load(memory_order = memory_order_seq_cst) const { return *address(); }
  void store(T operand, memory_order = memory_order_seq_cst) const { *address() = operand; }
  operator T() const { return *address(); }
  T operator+=(T operand) const { return *address() += operand; }
  T operator-=(T operand) const { return *address() -= operand; }
  T operator++() const { return ++*address(); }
  T operator--() const { return --*address(); }
  T operator++(int) const { return (*address())++; }
  T operator--(int) const { return (*address())--; }
};

template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref : atomic_operations<T, T*> {
  explicit atomic_ref(T& object) : atomic_operations<T, T*>{&object} {}
  T operator=(T operand) const { return *this->address() = operand; }
};

template <class T, thread_scope Scope = thread_scope_system> struct atomic : atomic_operations<T, T> {
  atomic() = default;
  constexpr atomic(T start) : atomic_operations<T, T>{start} {}
  atomic(const atomic&) = delete;
  T operator=(T operand) { return *this->address() = operand; }
};
}  // namespace cuda
