#pragma once

// One of a few locks, picked by an address. Threads of a warp can wait for each other from sm_70 on.
static __device__ int address_locks[4093];

__device__ inline void lock_address(unsigned long long address) {
  while (atomicCAS(&address_locks[address / 4 % 4093], 0, 1) != 0) {
  }
  __threadfence();
}

__device__ inline void unlock_address(unsigned long long address) {
  __threadfence();
  atomicExch(&address_locks[address / 4 % 4093], 0);
}
