#pragma once

// A member that appended code cannot name, by its place in the object.
template <typename Field, unsigned Offset, unsigned Size, typename Object>
__host__ __device__ inline Field& field(const volatile Object& object) {
  static_assert(sizeof(Object) == Size, "kerngrad assumed another layout for this class");
  return *(Field*)((char*)&object + Offset);
}
