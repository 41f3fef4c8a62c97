template <int Index, class Vector>
__device__ inline auto component(Vector v) {
  return (&v.x)[Index];
}
