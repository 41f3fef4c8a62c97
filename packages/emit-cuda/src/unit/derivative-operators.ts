import type { DerivativeOperator, Support } from '@kerngrad/ir';

export const DERIVATIVE_OPERATORS: Readonly<Record<DerivativeOperator, Support>> = {
  times: {
    name: 'times',
    code: `// a * b, where zero times infinity or NaN is zero.
template <typename T>
__device__ inline T times(T a, T b) {
  return a == 0 || b == 0 ? T(0) : a * b;
}`,
  },
  over: {
    name: 'over',
    code: `// a / b, where zero over anything is zero. Several quotients can share the reciprocal, unless it overflows.
template <typename T>
__device__ inline T over(T a, T b) {
  const T quotient = a * (1 / b);
  if (quotient - quotient == 0) return quotient;
  return a == 0 ? T(0) : a / b;
}`,
  },
};
