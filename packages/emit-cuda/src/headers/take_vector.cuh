#pragma once
#include "take.cuh"
#include "vector.cuh"

// The one thread that owns N neighbouring seeds reads them at once, and calls clear_vector later. Any other takes them.
template <int N, typename T>
__device__ inline Vector<T, N> take_vector(T* first, bool is_owner) {
  if (is_owner && starts_vector<N>(first)) return *(const Vector<T, N>*)first;
  Vector<T, N> seeds;
#pragma unroll
  for (int i = 0; i < N; i++) seeds.parts[i] = take(first + i);
  return seeds;
}

// Testing the seeds makes the store wait for their load. A store that catches up with that load stalls the cache.
template <typename T, int N>
__device__ inline void clear_vector(T* first, bool is_owner, Vector<T, N> seeds) {
  unsigned words[sizeof(seeds) / 4], bits = 0;
  memcpy(words, (const void*)&seeds, sizeof(seeds));
#pragma unroll
  for (unsigned word : words) bits |= word;
  if (is_owner && starts_vector<N>(first) && bits != 0) *(Vector<T, N>*)first = {};
}
