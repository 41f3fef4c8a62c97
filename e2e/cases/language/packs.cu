#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "../thread.cuh"

template <class... Unused>
__device__ void ignore(Unused&&...) {}

__device__ double product() { return 1; }

template <class First, class... Rest>
__device__ double product(First first, const Rest&... rest) {
  return first * product(rest...);
}

template <class T>
__device__ T last(T only) {
  return 2 * only;
}

template <class T, class... Rest>
__device__ T last(T, Rest... rest) {
  return last(rest...);
}

__global__ void recursion_over_a_pack(int n, const double* x, double* y) {
  THREAD(i);
  ignore(n, x, i);
  y[i] = product(x[i], 3, x[0], sin(x[i])) + last(x[0], x[1], x[i]);
}

template <class... T>
__device__ double folds(double& out, T... v) {
  ((out = out * v + 1), ...);
  double halves[] = {v / sizeof...(v)...};
  return (v - ...) * (... - v) + (sizeof...(T) - ... - (v * v)) + (v - ... - product(v...)) * halves[1] +
         product((v + product(v...))...) + ((v > 0) && ...);
}

__global__ void fold_expressions(int n, const double* x, double* y) {
  THREAD(i);
  double out = x[1];
  double sum = folds(out, x[i], x[0], x[2] * x[i]);
  y[i] = sum * out;
}

template <int... Powers>
struct Polynomial {
  template <cuda::std::size_t... I>
  __device__ static double terms(const double* c, double t, cuda::std::index_sequence<I...>) {
    return ((c[I] * pow(t, Powers)) + ...);
  }
  __device__ double operator()(const double* c, double t) const {
    return terms(c, t, cuda::std::make_index_sequence<sizeof...(Powers)>());
  }
};

// case { kernel: 'pack_of_arrays<const double*, const double*>' }
template <class... Arrays>
__global__ void pack_of_arrays(int n, double* y, Arrays... x) {
  THREAD(i);
  y[i] = (Polynomial<3, 1, 2>()(x, x[i]) * ...);
}

__device__ cuda::std::tuple<double, int, double2> split(double v) {
  return cuda::std::make_tuple(v * v, v > 0, double2{sin(v), 3 * v});
}

__global__ void tuples(int n, const double* x, double* y) {
  THREAD(i);
  auto [square, sign, pair] = split(x[i]);
  double other;
  cuda::std::tie(other, cuda::std::ignore, pair) = split(x[0] + pair.x);
  cuda::std::tuple<double, double> both{other, square};
  cuda::std::get<1>(both) *= pair.y;
  y[i] = cuda::std::get<0>(both) * cuda::std::get<1>(both) + sign;
}
