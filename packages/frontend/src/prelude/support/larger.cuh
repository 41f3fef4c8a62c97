template <typename T>
__device__ inline T larger(T a, T b) {
  return a < b ? b : a;
}
