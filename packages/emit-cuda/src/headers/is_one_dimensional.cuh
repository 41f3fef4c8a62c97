#pragma once

// Whether the block and the grid extend along x alone.
__device__ inline bool is_one_dimensional() {
  return blockDim.y == 1 && blockDim.z == 1 && gridDim.y == 1 && gridDim.z == 1;
}
