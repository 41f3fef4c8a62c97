namespace cuda {
enum thread_scope { thread_scope_system = 0, thread_scope_device = 1, thread_scope_block = 2, thread_scope_thread = 10 };
namespace std {
enum memory_order { memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release, memory_order_acq_rel, memory_order_seq_cst };
}
using std::memory_order;
using std::memory_order_relaxed;
using std::memory_order_acquire;
using std::memory_order_release;
using std::memory_order_acq_rel;
using std::memory_order_seq_cst;

// Any order but the relaxed one becomes a fence on each side.
void __fence_for(memory_order order) { if (order != memory_order_relaxed) __threadfence(); }

#define UPDATE(name, update) \
  T name(T operand, memory_order order = memory_order_seq_cst) const { \
    __fence_for(order); \
    T old = update; \
    __fence_for(order); \
    return old; \
  }

template <class T> T __fetch_extremum(T* address, T operand, bool is_max) {
  if constexpr (T(0.5) == 0) {
    return is_max ? atomicMax(address, operand) : atomicMin(address, operand);
  } else {
    static_assert(sizeof(T) >= 4);
    typedef ::std::conditional_t<sizeof(T) == 4, int, long long> Signed;
    typedef ::std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long> Unsigned;
    Signed bits = *(Signed*)&operand, old;
    if (bits >= 0) old = is_max ? atomicMax((Signed*)address, bits) : atomicMin((Signed*)address, bits);
    else old = is_max ? atomicMin((Unsigned*)address, Unsigned(bits)) : atomicMax((Unsigned*)address, Unsigned(bits));
    return *(T*)&old;
  }
}

template <class T> bool __compare_exchange(T* address, T& expected, T wanted) {
  typedef ::std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long> Bits;
  static_assert(sizeof(T) == sizeof(Bits));
  const Bits old = atomicCAS((Bits*)address, *(Bits*)&expected, *(Bits*)&wanted);
  const bool is_done = old == *(Bits*)&expected;
  expected = *(T*)&old;
  return is_done;
}

#define COMPARE_EXCHANGE(name) \
  bool name(T& expected, T wanted, memory_order order = memory_order_seq_cst, memory_order = memory_order_seq_cst) const { \
    __fence_for(order); \
    const bool is_done = __compare_exchange(address(), expected, wanted); \
    __fence_for(order); \
    return is_done; \
  }

#define OPERATIONS \
  UPDATE(fetch_add, atomicAdd(address(), operand)) \
  UPDATE(fetch_sub, atomicAdd(address(), -operand)) \
  UPDATE(fetch_min, __fetch_extremum(address(), operand, false)) \
  UPDATE(fetch_max, __fetch_extremum(address(), operand, true)) \
  UPDATE(fetch_and, atomicAnd(address(), operand)) \
  UPDATE(fetch_or, atomicOr(address(), operand)) \
  UPDATE(fetch_xor, atomicXor(address(), operand)) \
  UPDATE(exchange, atomicExch(address(), operand)) \
  COMPARE_EXCHANGE(compare_exchange_weak) \
  COMPARE_EXCHANGE(compare_exchange_strong) \
  T load(memory_order order = memory_order_seq_cst) const { T seen = *(volatile T*)address(); __fence_for(order); return seen; } \
  void store(T operand, memory_order order = memory_order_seq_cst) const { __fence_for(order); *(volatile T*)address() = operand; } \
  operator T() const { return load(); } \
  T operator=(T operand) const { return store(operand), operand; } \
  T operator+=(T operand) const { return fetch_add(operand) + operand; } \
  T operator-=(T operand) const { return fetch_sub(operand) - operand; } \
  T operator++() const { return fetch_add(1) + 1; } \
  T operator--() const { return fetch_sub(1) - 1; } \
  T operator++(int) const { return fetch_add(1); } \
  T operator--(int) const { return fetch_sub(1); }

template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref {
  T* object;
  explicit atomic_ref(T& object) : object(&object) {}
  T* address() const { return object; }
  OPERATIONS
};

template <class T, thread_scope Scope = thread_scope_system> struct atomic {
  atomic() = default;
  atomic(T start) : value(start) {}
  T* address() const { return &value; }
  OPERATIONS
 private:
  mutable T value;
};
}
