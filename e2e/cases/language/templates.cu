#include <type_traits>

#include "../thread.cuh"

__device__ double pick(int) { return 1; }
__device__ double pick(double) { return 2; }
__device__ double pick(const double*) { return 3; }
__device__ double pick(double*) { return 4; }
__device__ double pick(bool) { return 5; }
template <class T>
__device__ double pick(T*) {
  return 6;
}
template <class T>
__device__ double pick(T) {
  return 7;
}
__device__ double late(double v) { return v; }
__device__ double before_the_overload(double v) { return v * late(3); }
__device__ double late(int) { return 100; }

__global__ void overloads(int n, const double* x, double* y) {
  THREAD(i);
  double digits = 0;
  for (double each : {pick(i), pick(1.0), pick(x), pick(y), pick(i < 3), pick(&n), pick(2u)}) digits = digits * 8 + each;
  y[i] = x[i] * digits * 1e-5 + before_the_overload(x[i]) + late(1) * x[0];
}

template <class T, int N>
struct Vec {
  using Element = T;
  T at[N];
  template <class U>
  __device__ T dot(const Vec<U, N>& other) const;
  __device__ static constexpr int size() { return N; }
};
template <class T, int N>
template <class U>
__device__ T Vec<T, N>::dot(const Vec<U, N>& other) const {
  T sum{};
  for (int k = 0; k < size(); k++) sum += at[k] * other.at[k];
  return sum;
}
template <class T>
using Pair = Vec<T, 2>;
template <class T, int N>
__device__ Vec<T, N> operator*(typename Vec<T, N>::Element k, Vec<T, N> v) {
  for (auto& each : v.at) each *= k;
  return v;
}
template <class T>
__device__ auto second(const Pair<T>& pair) -> decltype(pair.at[0] + 0) {
  return pair.at[1];
}
template <class T, int N>
__device__ T last(const T (&array)[N]) {
  return array[N - 1];
}

__global__ void class_templates(int n, const double* x, double* y) {
  THREAD(i);
  Pair<double> v{{x[i], x[0]}};
  Vec<Vec<int, 2>, (3 > 2)> whole = {{{{2, i}}}};
  y[i] = (3 * v).dot(whole.at[0]) * second(v) + last(v.at) + v.template dot<double>(v);
}

template <class T, int N = 1>
struct Scale {
  static constexpr double value = 1;
};
template <class T, int N>
struct Scale<T*, N> {
  static constexpr double value = 2 * N;
};
template <class T, int N>
struct Scale<const T*, N> {
  static constexpr double value = 3 * N;
};
template <>
struct Scale<int> {
  static constexpr double value = 5;
};
template <class T>
constexpr T kThird = T(1) / 3;

template <int N>
__device__ double power(double v) {
  return v * power<N - 1>(v);
}
template <>
__device__ double power<0>(double) {
  return 1;
}
template <int N, class T>
__device__ auto horner(T v) {
  if constexpr (N == 0) return T(1);
  else return 1 + v * horner<N - 1>(v) / N;
}
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
__device__ double halve(T v) {
  return v / 2;
}
template <class T>
__device__ typename std::enable_if<std::is_floating_point<T>::value, T>::type halve(T v) {
  return v / 4;
}
template <template <class, int> class Holder, class T, int N>
__device__ T first_of(const Holder<T, N>& holder) {
  return holder.at[0] * N;
}

__global__ void specializations(int n, const double* x, double* y) {
  THREAD(i);
  double scale = Scale<char>::value + 10 * Scale<int*, 2>::value + 100 * Scale<const int*>::value + Scale<int>::value;
  double v = x[i];
  y[i] = scale * 0.01 * power<3>(v) + horner<4>(v) * kThird<double> + kThird<int> + halve(i) * halve(v) +
         first_of(Pair<double>{v, 1});
}

namespace outer {
constexpr double k = 2;
inline namespace v1 {
struct Metre {
  double length;
};
__device__ double area(Metre m) { return k * m.length * m.length; }
}  // namespace v1
namespace inner::most {
constexpr double k = 3;
__device__ double scaled(double v, double by = k + outer::k);
}  // namespace inner::most
}  // namespace outer
__device__ double outer::inner::most::scaled(double v, double by) { return v * by * k; }
namespace {
constexpr double k = 7;
}
namespace deep = outer::inner::most;
using Length = outer::Metre;

extern "C" __global__ void __launch_bounds__(64) namespaces(int n, const double* __restrict__ x, double* y) {
  THREAD(i);
  using deep::scaled;
  y[i] = area(Length{x[i]}) + scaled(x[i]) * ::k;
  {
    using namespace outer;
    Metre m = {y[i]};
    y[i] = m.length * outer::k;
  }
}

// case { kernel: 'templated_kernel<double,2>' }
template <class T, int N>
__global__ void templated_kernel(int n, const T* x, T* y) {
  THREAD(i);
  y[i] = horner<N>(x[i]);
}

// case { kernel: 'array_parameters<double,2>', args: { rows: '[n]', out: '[n]' } }
template <class T, int N>
__global__ void array_parameters(int n, const T rows[][N], T const weights[N], T (*const out)[N]) {
  THREAD(i);
  for (int k = 0; k < N; k++) out[i][k] = rows[i][k] * weights[k];
}

__device__ double softplus(double v) { return log1p(exp(v)); }

// case { kernel: 'mapped<softplus,double>' }
template <double (*apply)(double), class T>
__global__ void mapped(int n, const T* x, T* y) {
  THREAD(i);
  y[i] = apply(x[i]);
}

template <class T>
__constant__ T taps[3];

// case { name: 'passive', args: { 'taps<int>': '1..3' } }
// case { name: 'active', wrt: ['x', 'taps<double>'], args: { 'taps<int>': '1..3' } }
__global__ void variable_templates(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = sin(x[i] * taps<double>[i % 3]) * taps<int>[i % 2];
}
