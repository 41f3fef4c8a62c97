#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// Launches a kernel whose blocks meet at a barrier. If the card cannot hold them all at once, nothing runs, and the
// status is cudaErrorCooperativeLaunchTooLarge.
template <typename... Parameters>
inline cudaError_t launch_cooperative(void (*kernel)(Parameters...), dim3 grid, dim3 block, unsigned bytes,
                                      cudaStream_t stream, Parameters... arguments) {
  cudaFuncAttributes attributes;
  cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
  if (status == cudaSuccess && bytes > (unsigned)attributes.maxDynamicSharedSizeBytes)
    status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
  void* addresses[] = {(void*)&arguments..., nullptr};
  return status != cudaSuccess ? status : cudaLaunchCooperativeKernel(kernel, grid, block, addresses, bytes, stream);
}
#endif
