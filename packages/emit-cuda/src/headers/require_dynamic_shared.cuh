#pragma once

// Traps if the launch gave the block too little dynamic shared memory.
__device__ inline void require_dynamic_shared(unsigned bytes, const char* kernel) {
  unsigned given = bytes;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(given));
#endif
  if (given >= bytes) return;
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
    printf("kerngrad: launch %s with %s_shared_bytes(shared_bytes) = %u bytes, not %u\n", kernel, kernel,
           bytes, given);
  __trap();
}
