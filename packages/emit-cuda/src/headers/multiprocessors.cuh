#pragma once
#include "host.cuh"

#ifdef KERNGRAD_LAUNCHES
// Of the current device. Only speed depends on it, so a failure is left for the launch to report.
inline long long multiprocessors() {
  int count = 2;
#ifdef __CUDACC__
  int device;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
#endif
  return count;
}
#endif
