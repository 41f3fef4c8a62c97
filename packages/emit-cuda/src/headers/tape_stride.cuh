#pragma once

// A global tape holds one entry of every thread, then the next, so that a warp's accesses coalesce. Blocks are padded
// to whole warps, which also keeps every column aligned.
__device__ inline long long tape_block() { return (blockDim.x * blockDim.y * blockDim.z + 31u) / 32u * 32u; }

__device__ inline long long tape_stride() { return tape_block() * gridDim.x * gridDim.y * gridDim.z; }

__device__ inline long long tape_lane() {
  const long long block = ((long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return block * tape_block() + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline int tape_entries(unsigned long long bytes, int entry_bytes) {
  const unsigned long long entries = bytes / tape_stride() / entry_bytes;
  return entries < 0x7fffffff ? int(entries) : 0x7fffffff;
}
