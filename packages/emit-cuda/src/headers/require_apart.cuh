#pragma once
#include "require_distinct.cuh"

// Traps if two arguments share any of their first bytes, unless they may start at one address and do.
__device__ inline void require_apart(const volatile void* a, unsigned a_bytes, const volatile void* b,
                                     unsigned b_bytes, bool may_be_one, const char* message) {
  const unsigned long long from = (unsigned long long)a, to = (unsigned long long)b;
  if (from == to ? !may_be_one : to - from < a_bytes || from - to < b_bytes) require_distinct(a, a, message);
}
