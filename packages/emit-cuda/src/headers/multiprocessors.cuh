#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// Of the current device. If there is none, the launch will say so.
inline long long multiprocessors() {
  int device, count = 1;
  if (cudaGetDevice(&device) == cudaSuccess)
    (void)cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  return count;
}
#endif
