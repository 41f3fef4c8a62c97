template <typename Pointer, Pointer function>
__device__ inline Pointer address_of() {
  return function;
}
