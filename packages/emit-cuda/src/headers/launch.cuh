#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// Launches a kernel, and first opts in to more dynamic shared memory than the default allows.
template <typename... Parameters>
inline cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, unsigned bytes,
                          cudaStream_t stream, Parameters... arguments) {
  if (bytes > 0) {
    cudaFuncAttributes attributes;
    cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    if (status == cudaSuccess && bytes > (unsigned)attributes.maxDynamicSharedSizeBytes)
      status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
    if (status != cudaSuccess) return status;
  }
  void* addresses[] = {(void*)&arguments..., nullptr};
  return cudaLaunchKernel(kernel, grid, block, addresses, bytes, stream);
}
#endif
