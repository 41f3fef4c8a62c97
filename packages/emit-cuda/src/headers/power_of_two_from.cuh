#pragma once
#include "host.cuh"

#ifdef KERNGRAD_LAUNCHES
// The least power of two that is no less than count.
inline long long power_of_two_from(long long count) {
  long long power = 1;
  while (power < count) power *= 2;
  return power;
}
#endif
