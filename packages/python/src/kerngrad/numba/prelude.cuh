// Python's meaning of the operators, as Numba has it on a GPU.
namespace python {
__device__ inline long long index(long long i, long long size) { return i < 0 ? i + size : i; }

__device__ inline long long mod(long long a, long long b) {
  if (b == 0 || b == -1) return 0;
  const long long rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

__device__ inline long long floordiv(long long a, long long b) {
  if (b == 0) return 0;
  return a % b != 0 && (a < 0) != (b < 0) ? a / b - 1 : a / b;
}

template <class T> __device__ inline T real_mod(T a, T b) {
  const T rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T> __device__ inline T real_floordiv(T a, T b) { return rint((a - real_mod(a, b)) / b); }

template <class T> __device__ inline T integer_power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != T(-1)) return 0;
  T result = 1;
  for (; exponent != 0; exponent /= 2, base *= base)
    if (exponent % 2 != 0) result *= base;
  return result;
}
}  // namespace python
