// CUDA's runtime, on the CPU. Device memory is host memory whose allocations are known, and every stream is synchronous.
enum cudaError {
  cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInvalidConfiguration = 9, cudaErrorNoDevice = 100
};
enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
constexpr unsigned cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaEventDefault = 0, cudaEventDisableTiming = 2;
constexpr unsigned cudaHostAllocDefault = 0, cudaMemAttachGlobal = 1;
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}

namespace kerngrad::cpu {
struct Allocation {
  char* start;
  size_t bytes;
  Allocation* next;
};
inline Allocation* allocations;
inline size_t allocated_bytes, device_bytes = size_t(4) << 30;
inline cudaError_t last_error;
inline cudaError_t raised(cudaError_t status) { return last_error = status; }

// The launch `kernel<<<...>>>`, which its arguments then start.
template <class Kernel> auto chevrons(Kernel kernel, dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t = 0) {
  return [=](auto&&... arguments) {
    const double threads = 1.0 * block.x * block.y * block.z;
    if (threads * grid.x * grid.y * grid.z == 0 || threads > max_threads) raised(cudaErrorInvalidConfiguration);
    else launch(grid, block, shared_bytes, Order::ascending, [&] { kernel(arguments...); });
  };
}
}  // namespace kerngrad::cpu

inline const char* cudaGetErrorString(cudaError_t status) {
  const char* const first[] = {"no error", "invalid argument", "out of memory"};
  return status < 3 ? first[status] : status == cudaErrorNoDevice ? "no device" : "invalid configuration argument";
}
inline const char* cudaGetErrorName(cudaError_t status) { return cudaGetErrorString(status); }
inline cudaError_t cudaPeekAtLastError() { return kerngrad::cpu::last_error; }
inline cudaError_t cudaGetLastError() {
  const cudaError_t status = cudaPeekAtLastError();
  return kerngrad::cpu::last_error = cudaSuccess, status;
}

// New memory holds NaNs.
template <class T> cudaError_t cudaMalloc(T** result, size_t bytes) {
  using namespace kerngrad::cpu;
  void* memory = nullptr;
  if (bytes > device_bytes - allocated_bytes || (bytes > 0 && posix_memalign(&memory, 256, bytes)))
    return raised(cudaErrorMemoryAllocation);
  if (bytes > 0) allocations = new Allocation{(char*)memset(memory, 0xff, bytes), bytes, allocations};
  allocated_bytes += bytes;
  return *result = (T*)memory, cudaSuccess;
}
inline cudaError_t cudaFree(const void* memory) {
  using namespace kerngrad::cpu;
  for (Allocation** link = &allocations; *link; link = &(*link)->next) {
    Allocation* found = *link;
    if (found->start != memory) continue;
    *link = found->next, allocated_bytes -= found->bytes;
    return free(found->start), delete found, cudaSuccess;
  }
  return memory ? raised(cudaErrorInvalidValue) : cudaSuccess;
}
inline cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return *total = kerngrad::cpu::device_bytes, *available = *total - kerngrad::cpu::allocated_bytes, cudaSuccess;
}
template <class T> cudaError_t cudaMallocManaged(T** result, size_t bytes, unsigned = 1) { return cudaMalloc(result, bytes); }
template <class T> cudaError_t cudaMallocAsync(T** result, size_t bytes, cudaStream_t) { return cudaMalloc(result, bytes); }
inline cudaError_t cudaFreeAsync(void* memory, cudaStream_t) { return cudaFree(memory); }
template <class T> cudaError_t cudaMallocHost(T** result, size_t bytes, unsigned = 0) { return *result = (T*)malloc(bytes), cudaSuccess; }
template <class T> cudaError_t cudaHostAlloc(T** result, size_t bytes, unsigned) { return cudaMallocHost(result, bytes); }
inline cudaError_t cudaFreeHost(void* memory) { return free(memory), cudaSuccess; }

inline cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t = 0) { return memset(memory, byte, bytes), cudaSuccess; }
inline cudaError_t cudaMemset(void* memory, int byte, size_t bytes) { return cudaMemsetAsync(memory, byte, bytes); }
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t = 0) {
  return memmove(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) { return cudaMemcpyAsync(to, from, bytes, kind); }

inline cudaError_t cudaGetSymbolAddress(void** address, const void* variable) { return *address = (void*)variable, cudaSuccess; }
template <class T> cudaError_t cudaGetSymbolAddress(void** address, T& variable) { return *address = (void*)&variable, cudaSuccess; }
#define KERNGRAD_SYMBOL_COPIES(suffix)                                                                              \
  template <class T, class... A>                                                                                    \
  cudaError_t cudaMemcpyToSymbol##suffix(const T& variable, const void* from, size_t bytes, size_t at = 0, A...) {  \
    return memmove((char*)&variable + at, from, bytes), cudaSuccess;                                                \
  }                                                                                                                 \
  template <class T, class... A>                                                                                    \
  cudaError_t cudaMemcpyFromSymbol##suffix(void* to, const T& variable, size_t bytes, size_t at = 0, A...) {        \
    return memmove(to, (const char*)&variable + at, bytes), cudaSuccess;                                            \
  }
KERNGRAD_SYMBOL_COPIES() KERNGRAD_SYMBOL_COPIES(Async)

inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) { return *milliseconds = 0, cudaSuccess; }

struct cudaDeviceProp {
  char name[256] = "the CPU runner";
  size_t totalGlobalMem = kerngrad::cpu::device_bytes, sharedMemPerBlock = 48 << 10;
  int major = 8, minor = 0, multiProcessorCount = 1, warpSize = KERNGRAD_LANES, maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 2048;
};
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) { return *properties = {}, cudaSuccess; }

// These have nothing to do.
#define KERNGRAD_HOST_CALL(name) template <class... A> cudaError_t cuda##name(A&&...) { return cudaSuccess; }
KERNGRAD_HOST_CALL(DeviceSynchronize) KERNGRAD_HOST_CALL(DeviceReset) KERNGRAD_HOST_CALL(SetDevice)
KERNGRAD_HOST_CALL(StreamCreate) KERNGRAD_HOST_CALL(StreamCreateWithFlags) KERNGRAD_HOST_CALL(StreamDestroy)
KERNGRAD_HOST_CALL(StreamSynchronize) KERNGRAD_HOST_CALL(StreamWaitEvent) KERNGRAD_HOST_CALL(EventCreate)
KERNGRAD_HOST_CALL(EventCreateWithFlags) KERNGRAD_HOST_CALL(EventDestroy) KERNGRAD_HOST_CALL(EventRecord)
KERNGRAD_HOST_CALL(EventSynchronize) KERNGRAD_HOST_CALL(MemPrefetchAsync) KERNGRAD_HOST_CALL(ThreadSynchronize)
#define cudaFuncSetCacheConfig(...) cudaSuccess
#define cudaFuncSetAttribute(...) cudaSuccess
