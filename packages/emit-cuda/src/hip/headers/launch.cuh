#pragma once

#if defined(__HIPCC__) && !defined(__HIPCC_RTC__)
template <typename... Parameters>
inline hipError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, unsigned bytes,
                         hipStream_t stream, Parameters... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  return hipLaunchKernel((const void*)kernel, grid, block, addresses, bytes, stream);
}
#endif
