// Barriers and atomics.
namespace kerngrad::cpu {
// No shuffle takes an integer narrower than int, so that is promoted.
template <class T> using Shuffled = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int, T>;

inline void sync_tile(int size) { wait(State::barrier, size, 0, 0); }

template <class T> T poisoned(T value) { return memset((void*)&value, 0xff, sizeof value), value; }

inline int barrier(bool predicate, int line) { return wait(State::barrier, 0, predicate, line), barrier_votes; }
}  // namespace kerngrad::cpu

inline void __syncthreads(int line = __builtin_LINE()) { kerngrad::cpu::barrier(false, line); }
inline int __syncthreads_count(int p, int line = __builtin_LINE()) { return kerngrad::cpu::barrier(p, line); }
inline int __syncthreads_or(int p, int line = __builtin_LINE()) { return kerngrad::cpu::barrier(p, line) != 0; }
inline int __syncthreads_and(int p, int line = __builtin_LINE()) { return kerngrad::cpu::barrier(!p, line) == 0; }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
inline void __nanosleep(unsigned) {}
[[noreturn]] inline void __trap() { kerngrad::cpu::fail("trap"); }

// Fibers switch only at collectives, so a plain update is atomic.
#define KERNGRAD_ATOMIC_AS(name, updated)                                          \
  template <class T> T name(T* address, kerngrad::cpu::Converted<T> value) {       \
    T old = *address;                                                              \
    *address = updated;                                                            \
    return old;                                                                    \
  }
#define KERNGRAD_ATOMIC(name, updated) \
  KERNGRAD_ATOMIC_AS(name, updated) KERNGRAD_ATOMIC_AS(name##_block, updated) KERNGRAD_ATOMIC_AS(name##_system, updated)
KERNGRAD_ATOMIC(atomicAdd, old + value)
KERNGRAD_ATOMIC(atomicSub, old - value)
KERNGRAD_ATOMIC(atomicExch, value)
KERNGRAD_ATOMIC(atomicMin, value < old ? value : old)
KERNGRAD_ATOMIC(atomicMax, value > old ? value : old)
KERNGRAD_ATOMIC(atomicAnd, old & value)
KERNGRAD_ATOMIC(atomicOr, old | value)
KERNGRAD_ATOMIC(atomicXor, old ^ value)
KERNGRAD_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
KERNGRAD_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
inline float2 atomicAdd(float2* to, float2 v) { return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y)}; }
inline float4 atomicAdd(float4* to, float4 v) {
  return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y), atomicAdd(&to->z, v.z), atomicAdd(&to->w, v.w)};
}
template <class T> T atomicCAS(T* address, kerngrad::cpu::Converted<T> expected, kerngrad::cpu::Converted<T> value) {
  T old = *address;
  if (old == expected) *address = value;
  return old;
}
