#pragma once
#include "require_distinct.cuh"

// Takes two packs of a batch, one after the other. Traps if one member's first array is another member's second.
template <typename... Pointers>
__device__ inline void require_members_distinct(const char* message, Pointers... pointers) {
  constexpr int members = sizeof...(Pointers) / 2;
  const volatile void* const arrays[] = {pointers...};
  bool meet = false;
  for (int i = 0; i < members; i++)
    for (int k = 0; k < members; k++) meet |= i != k && arrays[i] && arrays[i] == arrays[members + k];
  if (meet) require_distinct(message, message, message);
}
