#pragma once
#include "add_vector.cuh"
#include "vector.cuh"

// The one thread that owns N neighbouring sums reads them at once, ahead of add_own_vector.
template <int N, typename T>
__device__ inline Vector<T, N> read_own_vector(const T* first, bool is_owner) {
  if (is_owner && starts_vector<N>(first)) return *(const Vector<T, N>*)first;
  return {};
}

// The owner adds to the sums that it read, and stores them at once. Any other thread adds atomically.
template <typename T, int N, typename... Values>
__device__ inline void add_own_vector(T* first, bool is_owner, Vector<T, N> sums, Values... values) {
  if (!is_owner || !starts_vector<N>(first)) return add_vector(first, values...);
  int i = 0;
  ((sums.parts[i++] += values), ...);
  *(Vector<T, N>*)first = sums;
}
