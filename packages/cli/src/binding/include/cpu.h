// The platform that runs kernels on the CPU runner.
#undef mmap
#undef _Exit

namespace kerngrad::binding {
template <class T> cudaError_t launch_one(void (*kernel)(T), T value, cudaStream_t stream) {
  return launch(kernel, 1, 1, 0, stream, value);
}
inline cudaError_t wait_for(cudaStream_t) { return cudaSuccess; }
inline cudaError_t is_capturing(cudaStream_t, long long&) { return cudaSuccess; }

template <class Work> cudaError_t at_place(unsigned long long place, Work work) {
  stacks = (Stacks*)place;
  if (stacks->user != cpu::threads)
    for (cpu::Thread& thread : cpu::threads) thread.stack = nullptr;
  stacks->user = cpu::threads;
  if (_setjmp(before_trap) == 0) return work();
  stacks->user = nullptr;
  return cudaErrorInvalidValue;
}
}  // namespace kerngrad::binding
