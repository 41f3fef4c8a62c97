// What generated host code needs beyond CUDA's runtime. It then runs on the CPU unchanged.
#define KERNGRAD_LAUNCHES
// A program that watches its threads names its own function for this.
#ifndef KERNGRAD_RUN_GRID
#define KERNGRAD_RUN_GRID cpu::launch
#endif
namespace kerngrad {
inline cpu::Order launch_order;
inline long long multiprocessors() { return 2; }
template <class... P>
cudaError_t launch(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t, P... arguments) {
  if (1.0 * block.x * block.y * block.z > cpu::max_threads) return cudaErrorInvalidConfiguration;
  return KERNGRAD_RUN_GRID(grid, block, bytes, launch_order, [&] { kernel(arguments...); }), cudaSuccess;
}
template <class... P>
cudaError_t launch_cooperative(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t, P... arguments) {
  return launch(kernel, grid, block, bytes, nullptr, arguments...);
}

inline bool find_allocation(const void* address, char** start, size_t* bytes) {
  for (const cpu::Allocation* each = cpu::allocations; each; each = each->next)
    if (size_t((const char*)address - each->start) < each->bytes) return *start = each->start, *bytes = each->bytes, true;
  return false;
}
}  // namespace kerngrad
