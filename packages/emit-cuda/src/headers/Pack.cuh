#pragma once

// One argument for each direction, or for each member of a batch: Pack<float, 2> spots = {90.0f, 110.0f}.
template <typename T, int Size>
struct Pack {
  T items[Size];
  __host__ __device__ T& operator[](int i) { return items[i]; }
  __host__ __device__ const T& operator[](int i) const { return items[i]; }

  // Lets a pack of pointers stand for a pack of pointers to const.
  template <typename U>
  __host__ __device__ operator Pack<U, Size>() const {
    Pack<U, Size> converted;
    for (int i = 0; i < Size; i++) converted.items[i] = items[i];
    return converted;
  }
};

// The arrays that start at first, first + stride, and so on.
template <int Size, typename T>
__host__ __device__ inline Pack<T*, Size> spaced(T* first, long long stride) {
  Pack<T*, Size> arrays;
  for (int i = 0; i < Size; i++) arrays[i] = first + i * stride;
  return arrays;
}
