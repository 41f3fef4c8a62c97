import type { DerivativeOperator, Support } from '@kerngrad/ir';

const SCALE: Support = {
  name: 'scale',
  code: `// slope * adjoint, which is zero for a zero adjoint whatever the slope.
template <typename T>
__device__ inline T scale(T slope, T adjoint) {
  return adjoint == 0 ? T(0) : slope * adjoint;
}`,
};

const TIMES: Support = {
  name: 'times',
  code: `// a * b, where zero times infinity or NaN is zero.
template <typename T>
__device__ inline T times(T a, T b) {
  return a == 0 || b == 0 ? T(0) : a * b;
}`,
};

const STRICTLY_OVER: Support = {
  name: 'strictly_over',
  code: `// a / b, where zero over anything is zero. Several quotients can share the reciprocal, unless it overflows.
template <typename T>
__device__ inline T strictly_over(T a, T b) {
  const T quotient = a * (1 / b);
  if (quotient - quotient == 0) return quotient;
  return a == 0 ? T(0) : a / b;
}`,
};

const OVER: Support = {
  name: 'over',
  needs: [STRICTLY_OVER],
  code: `// The same, where anything over infinity is zero too.
template <typename T>
__device__ inline T over(T a, T b) {
  return 1 / b == 0 ? T(0) : strictly_over(a, b);
}`,
};

export const DERIVATIVE_HELPERS: Readonly<Record<DerivativeOperator, Support>> = {
  scale: SCALE,
  times: TIMES,
  over: OVER,
  strictly_over: STRICTLY_OVER,
};
