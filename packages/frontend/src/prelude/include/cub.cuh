// CUB's collectives, in terms of barriers and shuffles. No storage is larger than CUB's own, so each fits where that does.
#define RANK threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)

namespace cub {
#include "cub_reduce.cuh"
#include "cub_scan.cuh"
#include "cub_transfer.cuh"
}
