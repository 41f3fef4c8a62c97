#pragma once
#include "vector.cuh"

template <int N, typename T>
__device__ inline Vector<T, N> load_aligned(const T* first) {
  return *(const Vector<T, N>*)first;
}

template <int N, typename T>
__device__ inline Vector<T, N> load_vector(const T* first) {
  if (starts_vector<N>(first)) return load_aligned<N>(first);
  Vector<T, N> vector;
#pragma unroll
  for (int i = 0; i < N; i++) vector.parts[i] = first[i];
  return vector;
}
