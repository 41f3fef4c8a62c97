// Enough for the host code that shares a file with kernels to compile. It never runs.
enum cudaError {
  cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInvalidConfiguration = 9, cudaErrorNoDevice = 100
};
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}
inline const char* cudaGetErrorString(cudaError_t) { return "no device"; }

#define KERNGRAD_HOST_CALL(name) template <class... A> cudaError_t cuda##name(A&&...) { return cudaErrorNoDevice; }
KERNGRAD_HOST_CALL(Malloc) KERNGRAD_HOST_CALL(MallocManaged) KERNGRAD_HOST_CALL(MallocHost)
KERNGRAD_HOST_CALL(MallocAsync) KERNGRAD_HOST_CALL(HostAlloc) KERNGRAD_HOST_CALL(Free) KERNGRAD_HOST_CALL(FreeHost)
KERNGRAD_HOST_CALL(FreeAsync) KERNGRAD_HOST_CALL(Memcpy) KERNGRAD_HOST_CALL(MemcpyAsync) KERNGRAD_HOST_CALL(Memset)
KERNGRAD_HOST_CALL(MemsetAsync) KERNGRAD_HOST_CALL(MemcpyToSymbol) KERNGRAD_HOST_CALL(MemcpyFromSymbol)
KERNGRAD_HOST_CALL(DeviceSynchronize) KERNGRAD_HOST_CALL(DeviceReset) KERNGRAD_HOST_CALL(SetDevice)
KERNGRAD_HOST_CALL(GetDevice) KERNGRAD_HOST_CALL(GetDeviceCount) KERNGRAD_HOST_CALL(GetLastError)
KERNGRAD_HOST_CALL(PeekAtLastError) KERNGRAD_HOST_CALL(StreamCreate) KERNGRAD_HOST_CALL(StreamDestroy)
KERNGRAD_HOST_CALL(StreamSynchronize) KERNGRAD_HOST_CALL(EventCreate) KERNGRAD_HOST_CALL(EventDestroy)
KERNGRAD_HOST_CALL(EventRecord) KERNGRAD_HOST_CALL(EventSynchronize) KERNGRAD_HOST_CALL(EventElapsedTime)
