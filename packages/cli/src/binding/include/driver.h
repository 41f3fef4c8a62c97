// The platform that needs no toolkit. A C++ compiler builds the host functions, with the CPU runner's declarations of
// CUDA, and they launch what NVRTC built through the driver. Here a kernel's or a global's address only identifies it.
#define KERNGRAD_DRIVER
#define KERNGRAD_LAUNCHES

namespace kerngrad::binding {
// nvrtc.py fills it in for each device. The handles are in the order of `launched()` and `variables()`.
struct Place {
  int (*cuGetErrorString)(int status, const char** text);
  int (*cuCtxGetCurrent)(void** context);
  int (*cuCtxSetCurrent)(void* context);
  int (*cuFuncGetAttribute)(int* value, int attribute, void* function);
  int (*cuFuncSetAttribute)(void* function, int attribute, int value);
  int (*cuLaunchKernel)(void* function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned shared_bytes,
                        cudaStream_t stream, void** arguments, void** extra);
  int (*cuLaunchCooperativeKernel)(void* function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned shared_bytes, cudaStream_t stream, void** arguments);
  int (*cuMemsetD8Async)(void* to, unsigned char byte, size_t bytes, cudaStream_t stream);
  int (*cuMemcpyAsync)(void* to, const void* from, size_t bytes, cudaStream_t stream);
  int (*cuStreamSynchronize)(cudaStream_t stream);
  int (*cuStreamIsCapturing)(cudaStream_t stream, int* status);
  void* context;
  void** functions;
  void** addresses;
  int multiprocessors;
};

constexpr int max_dynamic_shared_size_bytes = 8;
inline thread_local const Place* place;

// Each list ends with null.
const void* const* launched();
const void* const* variables();

inline cudaError_t status_of(int result) {
  if (result == 0) return cudaSuccess;
  const char* text = nullptr;
  place->cuGetErrorString(result, &text);
  note("%s (driver error %d)", text ? text : "unknown error", result);
  return cudaErrorInvalidValue;
}

inline void* handle_of(const void* key, const void* const* keys, void** handles) {
  for (int i = 0; keys[i]; i++)
    if (keys[i] == key) return handles[i];
  return nullptr;
}
}  // namespace kerngrad::binding

// In place of the CPU runner's.
#define cudaMemsetAsync kerngrad_memset
#define cudaMemcpyAsync kerngrad_memcpy
#define cudaGetSymbolAddress kerngrad_symbol_address

namespace kerngrad {
inline long long multiprocessors() { return binding::place->multiprocessors; }

inline cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t stream) {
  return binding::status_of(binding::place->cuMemsetD8Async(memory, (unsigned char)byte, bytes, stream));
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  return binding::status_of(binding::place->cuMemcpyAsync(to, from, bytes, stream));
}

inline cudaError_t cudaGetSymbolAddress(void** address, const void* variable) {
  *address = binding::handle_of(variable, binding::variables(), binding::place->addresses);
  return *address ? cudaSuccess : (binding::note("a global is not in the module"), cudaErrorInvalidValue);
}

inline cudaError_t enqueue(const void* kernel, bool is_cooperative, dim3 grid, dim3 block, unsigned bytes,
                           cudaStream_t stream, void** addresses) {
  using namespace binding;
  void* function = handle_of(kernel, launched(), place->functions);
  if (!function) return note("a kernel is not in the module"), cudaErrorInvalidValue;
  if (bytes > 0) {
    int allowed = 0;
    int result = place->cuFuncGetAttribute(&allowed, max_dynamic_shared_size_bytes, function);
    if (result == 0 && bytes > unsigned(allowed))
      result = place->cuFuncSetAttribute(function, max_dynamic_shared_size_bytes, int(bytes));
    if (result != 0) return status_of(result);
  }
  if (is_cooperative)
    return status_of(place->cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, bytes,
                                                      stream, addresses));
  return status_of(place->cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, bytes, stream,
                                         addresses, nullptr));
}

template <class... P>
cudaError_t launch(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t stream, P... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  return enqueue((const void*)kernel, false, grid, block, bytes, stream, addresses);
}

template <class... P>
cudaError_t launch_cooperative(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t stream,
                               P... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  return enqueue((const void*)kernel, true, grid, block, bytes, stream, addresses);
}
}  // namespace kerngrad

namespace kerngrad::binding {
template <class T> cudaError_t launch_one(void (*kernel)(T), T value, cudaStream_t stream) {
  return launch(kernel, 1, 1, 0, stream, value);
}

inline cudaError_t wait_for(cudaStream_t stream) { return status_of(place->cuStreamSynchronize(stream)); }

inline cudaError_t is_capturing(cudaStream_t stream, long long& result) {
  int capture = 0;
  const cudaError_t status = status_of(place->cuStreamIsCapturing(stream, &capture));
  result = capture != 0;
  return status;
}

// The framework has chosen the device, but a new thread has no context yet.
template <class Work> cudaError_t at_place(unsigned long long address, Work work) {
  place = (const Place*)address;
  void* current = nullptr;
  int result = place->cuCtxGetCurrent(&current);
  if (result == 0 && current != place->context) result = place->cuCtxSetCurrent(place->context);
  return result == 0 ? work() : status_of(result);
}
}  // namespace kerngrad::binding
