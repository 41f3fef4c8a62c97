namespace kerngrad::harness {
inline void must(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
inline char* allocate(size_t bytes) {
  // It sleeps while it waits for the device, since other checks and their compilers may need the core.
  [[maybe_unused]] static const cudaError_t sleeps = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes ? bytes : 1));
  return (char*)memory;
}
inline void release(char* memory) { must(cudaFree(memory)); }
inline void copy(void* to, const void* from, size_t bytes) {
  if (bytes) must(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
inline void clear(void* memory, size_t bytes) { must(cudaMemsetAsync(memory, 0, bytes)); }
template <class T> char* address_of(T& global) {
  void* address = nullptr;
  must(cudaGetSymbolAddress(&address, (const void*)&global));
  return (char*)address;
}
inline void describe(const Kernel& kernel, Word* facts) {
  if (kernel.host) return;
  cudaFuncAttributes attributes;
  must(cudaFuncGetAttributes(&attributes, (const void*)kernel.function));
  facts[0] = attributes.numRegs, facts[1] = attributes.localSizeBytes, facts[2] = attributes.sharedSizeBytes;
}

template <class... P> void call(void (*)(), void**) {}

inline void opt_in(const Kernel& kernel, const Shape& shape) {
  if (shape.shared_bytes && !kernel.host)
    must(cudaFuncSetAttribute((const void*)kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes));
}
inline void enqueue(const Kernel& kernel, const Shape& shape, void** arguments) {
  if (kernel.host) return void(host_result = kernel.host(shape, arguments));
  if (kernel.launcher) return run_launcher(kernel, shape, arguments);
  const void* function = (const void*)kernel.function;
  if (kernel.is_cooperative) must(cudaLaunchCooperativeKernel(function, shape.grid, shape.block, arguments, shape.shared_bytes, 0));
  else must(cudaLaunchKernel(function, shape.grid, shape.block, arguments, shape.shared_bytes, 0));
}
inline void run(const Kernel& kernel, const Shape& shape, void** arguments) {
  opt_in(kernel, shape);
  enqueue(kernel, shape, arguments);
  must(cudaDeviceSynchronize());
}

// Reads more than any cache holds, so that a timed launch neither finds its inputs there nor pays to write a refill back.
static __global__ void empty_cache(int4* zeros) {
  int4& mine = zeros[blockIdx.x * blockDim.x + threadIdx.x];
  if (mine.x | mine.y | mine.z | mine.w) mine.x = 0;
}

inline double milliseconds(const Kernel& kernel, const Shape& shape, void** arguments) {
  constexpr size_t zero_bytes = 256 << 20;
  static char* zeros;
  static cudaEvent_t start, stop;
  if (!zeros) {
    must(cudaMemset(zeros = allocate(zero_bytes), 0, zero_bytes));
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
  }
  opt_in(kernel, shape);
  empty_cache<<<zero_bytes / sizeof(int4) / 256, 256>>>((int4*)zeros);
  must(cudaEventRecord(start));
  clear_buffers();
  enqueue(kernel, shape, arguments);
  must(cudaEventRecord(stop));
  must(cudaEventSynchronize(stop));
  float elapsed = 0;
  must(cudaEventElapsedTime(&elapsed, start, stop));
  return elapsed;
}
}  // namespace kerngrad::harness
