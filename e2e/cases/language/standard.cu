#include <algorithm>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/utility>
#include <initializer_list>

#include "../thread.cuh"

__global__ void standard_library(int n, const double* x, double* y) {
  THREAD(i);
  cuda::std::array<double, 3> v = {x[i], 2 * x[0]};
  v.back() = std::exp(v[0]);
  cuda::std::swap(v[0], v[1]);
  double top = -cuda::std::numeric_limits<double>::infinity();
  for (double each : v) top = std::fmax(top, each * v.size());
  y[i] = top * v[i % 3] + cuda::std::numeric_limits<int>::max() % 10;
}

__global__ void hints_and_lists(int n, const double* x, double* y) {
  THREAD(i);
  cudaGridDependencySynchronize();
  const double* aligned = (const double*)__builtin_assume_aligned(x, 8);
  y[i] = cuda::std::max({aligned[i], x[0] * x[i], 0.1});
}

__global__ void array_parameter(int n, const cuda::std::array<double, 2>* x, double* y) {
  THREAD(i);
  auto [a, b] = x[i];
  cuda::std::pair<double, int> best(a * b, i);
  y[i] = best.first * best.second + x[0][i % 2];
}

constexpr int widest(std::initializer_list<int> widths) {
  int most = 0;
  for (int width : widths) most = width > most ? width : most;
  return most;
}
constexpr int WIDEST = widest({2, 5, 3});

template <class T>
__device__ T product(std::initializer_list<T> factors) {
  T all = 1;
  for (const T& factor : factors) all *= factor;
  return all;
}

struct Total {
  double value = 0;
  __device__ Total(double a, double b) : value(a - b) {}
  __device__ Total(std::initializer_list<double> terms) {
    for (double term : terms) value += term * terms.size();
  }
};

__global__ void initializer_lists(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = product({x[i], x[0], 1.0 * WIDEST}) * Total{x[i], x[1]}.value + Total(x[i], x[2]).value;
}
