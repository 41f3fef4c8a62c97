#pragma once

// The lanes are in step already. This keeps the compiler from moving their accesses past it.
__device__ inline void sync_warp(unsigned long long) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
