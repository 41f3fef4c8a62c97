// A shadow has only its own type's alignment, whatever the primal casts it to. So each whole access tests its address.
#pragma once

// Neighbouring numbers that one instruction loads or stores.
template <typename T, int N>
struct alignas(N * sizeof(T)) Vector {
  T parts[N];
};

template <typename T, int N>
__device__ inline T part_of(Vector<T, N> vector, int index) {
  return vector.parts[index];
}

template <int N, typename T>
__device__ inline bool starts_vector(const T* first) {
  return (unsigned long long)first % (N * sizeof(T)) == 0;
}
