// The platform that nvcc builds: CUDA's runtime. A place is a device's number.
#include <cuda_runtime.h>
#define KERNGRAD_LAUNCHES

namespace kerngrad::binding {
template <class T> cudaError_t launch_one(void (*kernel)(T), T value, cudaStream_t stream) {
  void* addresses[] = {&value};
  return cudaLaunchKernel(kernel, dim3(1), dim3(1), addresses, 0, stream);
}

inline cudaError_t wait_for(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

inline cudaError_t is_capturing(cudaStream_t stream, long long& result) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaError_t status = cudaStreamIsCapturing(stream, &capture);
  result = capture != cudaStreamCaptureStatusNone;
  return status;
}

template <class Work> cudaError_t at_place(unsigned long long place, Work work) {
  const cudaError_t status = cudaSetDevice(int(place));
  return status == cudaSuccess ? work() : status;
}
}  // namespace kerngrad::binding
