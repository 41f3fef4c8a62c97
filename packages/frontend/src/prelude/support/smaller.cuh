template <typename T>
__device__ inline T smaller(T a, T b) {
  return b < a ? b : a;
}
