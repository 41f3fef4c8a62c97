#include <time.h>

namespace kerngrad::harness {
inline char* allocate(size_t bytes) {
  void* memory;
  if (posix_memalign(&memory, 256, bytes)) fail("out of memory");
  return (char*)memory;
}
inline void release(char* memory) { free(memory); }
inline void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
inline void clear(void* memory, size_t bytes) { memset(memory, 0, bytes); }
template <class T> char* address_of(T& global) { return (char*)&global; }
inline void describe(const Kernel&, Word*) {}

template <class... P, size_t... I> void call_with(void (*function)(P...), void** arguments, std::index_sequence<I...>) {
  function(*(P*)arguments[I]...);
}
template <class... P> void call(void (*function)(), void** arguments) {
  call_with((void (*)(P...))function, arguments, std::index_sequence_for<P...>());
}

inline void run(const Kernel& kernel, const Shape& shape, void** arguments) {
  launch_order = shape.descending ? cpu::Order::descending : cpu::Order::ascending;
  if (kernel.host) return void(host_result = kernel.host(shape, arguments));
  if (kernel.launcher) return run_launcher(kernel, shape, arguments);
  cpu::launch(shape.grid, shape.block, shape.shared_bytes, launch_order, [&] { kernel.call(kernel.function, arguments); });
}

inline double milliseconds(const Kernel& kernel, const Shape& shape, void** arguments) {
  clock_t start = clock();
  clear_buffers();
  run(kernel, shape, arguments);
  return 1e3 * (clock() - start) / CLOCKS_PER_SEC;
}
}  // namespace kerngrad::harness
