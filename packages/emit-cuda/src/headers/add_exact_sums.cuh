#pragma once
#include "exact_sums.cuh"

// Adds the exact sums of one number to it, and rounds once.
template <typename T>
__device__ inline void add_exact_sums(T* array, Sums sums, unsigned long long i) {
  using F = Format<sizeof(T)>;
  const unsigned long long elements = sums.covered / sizeof(T);
  Total<F> total;
  long long any = 0;
  for (unsigned copy = 0; copy < sums.copies; copy++) {
    const long long* words = (const long long*)(sums.memory + copy * sums.stride) + i;
#pragma unroll
    for (int word = 0; word < F::words; word++) any |= words[word * elements], total.add(word, words[word * elements]);
  }
  if (any == 0) return;
  const typename F::Real held = cast_float<typename F::Real>(array[i]), sum = total.plus(held);
  if (sum != held) array[i] = cast_float<T>(sum);
}
