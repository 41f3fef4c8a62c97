#define H __half
#define P __half2
#include "narrow_pair.cuh"
CONVERSIONS(half)
typedef __half2 half2;
