// What the generated launchers need of CUDA's runtime. They then run on the CPU unchanged.
#define KERNGRAD_LAUNCHES
// A program that watches its threads names its own function for this.
#ifndef KERNGRAD_RUN_GRID
#define KERNGRAD_RUN_GRID cpu::launch
#endif
namespace kerngrad {
inline cpu::Order launch_order;
inline cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t) {
  return memset(memory, byte, bytes), cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  return memcpy(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaGetSymbolAddress(void** address, const void* variable) {
  return *address = (void*)variable, cudaSuccess;
}
template <class... P>
cudaError_t launch(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t, P... arguments) {
  return KERNGRAD_RUN_GRID(grid, block, bytes, launch_order, [&] { kernel(arguments...); }), cudaSuccess;
}
}  // namespace kerngrad
