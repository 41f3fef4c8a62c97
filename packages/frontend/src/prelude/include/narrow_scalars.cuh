#define H __half
#include "narrow_scalar.cuh"
#undef H

#define H __nv_bfloat16
#include "narrow_scalar.cuh"
