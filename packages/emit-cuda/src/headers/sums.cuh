#pragma once

// The part of a workspace that collects what a launch adds to one array.
struct Sums {
  char* memory;
  unsigned long long covered;  // bytes of the array
  unsigned long long stride;   // bytes from one copy to the next
  unsigned copies;             // a power of two, or 0 where the additions go straight to the array
};

__device__ inline unsigned long long block_rank() {
  return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// The copy that this block shares with a few others. Its neighbours along each axis have other copies.
__device__ inline Sums shared_copy(Sums sums) {
  if (sums.copies > 1) sums.memory += ((blockIdx.x + blockIdx.y + blockIdx.z) & (sums.copies - 1)) * sums.stride;
  return sums;
}

// The copy of a shared array's sums, of which each block has one.
__device__ inline Sums own_copy(Sums sums) {
  if (sums.copies > 0) sums.memory += block_rank() * sums.stride;
  return sums;
}

__device__ inline bool is_in_use(Sums sums) { return sums.copies > 0; }

__device__ inline unsigned long long bytes_from(const volatile void* array, const volatile void* address) {
  return (unsigned long long)address - (unsigned long long)array;
}

// Where to add in place of an address. One that the replica does not cover stays as it is.
template <typename T>
__device__ inline T* in_replica(Sums sums, const void* array, T* address) {
  const unsigned long long offset = bytes_from(array, address);
  return offset < sums.covered ? (T*)(sums.memory + offset) : address;
}
