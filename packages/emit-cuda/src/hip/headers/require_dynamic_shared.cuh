#pragma once

// Traps if the launch gave the block too little dynamic shared memory.
__device__ inline void require_dynamic_shared(unsigned bytes, const char* kernel) {
  unsigned given = bytes;
#ifdef __HIP_DEVICE_COMPILE__
  // The eighth word of the dispatch packet has the size of all the block's shared memory.
  given = ((const unsigned*)__builtin_amdgcn_dispatch_ptr())[7] - __builtin_amdgcn_groupstaticsize();
#endif
  if (given >= bytes) return;
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
    printf("kerngrad: launch %s with %s_shared_bytes(shared_bytes) = %u bytes, not %u\n", kernel, kernel,
           bytes, given);
  __builtin_trap();
}
