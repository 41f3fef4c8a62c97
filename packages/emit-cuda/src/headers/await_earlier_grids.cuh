#pragma once

// The primal waits for the kernels before it. A companion does so first, as they may write its shadows too.
__device__ inline void await_earlier_grids() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}
