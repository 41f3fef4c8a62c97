#pragma once

// Names this thread's element, and returns if it is past the end.
#define THREAD(i) \
  const int i = blockIdx.x * blockDim.x + threadIdx.x; \
  if (i >= n) return
