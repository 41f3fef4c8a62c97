template <class Real>
__device__ inline int quotient(Real x, Real y) {
  int bits;
  remquo(x, y, &bits);
  return bits;
}
