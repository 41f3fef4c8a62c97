#define H __nv_bfloat16
#define P __nv_bfloat162
#include "narrow_pair.cuh"
CONVERSIONS(bfloat16)
typedef __nv_bfloat162 nv_bfloat162;
