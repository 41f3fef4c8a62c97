// Each kernel calls functions whose derivatives are declared. Where a body could be differentiated, its derivative is
// stopped, so that only the declared one can agree with finite differences.
namespace kerngrad {
template <class T> __host__ __device__ T stop_gradient(T value) { return value; }
}
using kerngrad::stop_gradient;

#pragma kerngrad derivative(wave) tangent(wave_d) adjoint(wave_b)
__device__ double wave(double a, int n, double x) { return stop_gradient(a * sin(n * x)); }
__device__ double wave_d(double a, double a_d, int n, double x, double x_d, double& result_d) {
  result_d = a_d * wave(1, n, x) + a * n * cos(n * x) * x_d;
  return wave(a, n, x);
}
__device__ void wave_b(double a, double& a_b, int n, double x, double& x_b, double result_b) {
  a_b += wave(1, n, x) * result_b;
  x_b += a * n * cos(n * x) * result_b;
}

__device__ double twice(double a, double x) { return wave(a, 1, wave(x, 2, x)); }

__global__ void in_loops(int n, const double* x, double* y) {
  double s = x[threadIdx.x];
  for (int i = 0; i < n; i++) s = s > 0 ? twice(x[i], s) : wave(0.5, i, s) + x[i];
  y[threadIdx.x] = s + wave(1.0, 1, threadIdx.x);
}

namespace geometry {
template <class T> struct Vec { T x, y; };
template <class T> __device__ Vec<T> unit(const Vec<T>& v, T& length) {
  length = stop_gradient(hypot(v.x, v.y));
  return stop_gradient(Vec<T>{v.x / length, v.y / length});
}
template <class T> __device__ void pull(const Vec<T>& v, Vec<T>& v_b, T& length, T& length_b, Vec<T> result_b) {
  Vec<T> u = unit(v, length);
  T along = length_b - (u.x * result_b.x + u.y * result_b.y) / length;
  v_b.x += result_b.x / length + along * u.x;
  v_b.y += result_b.y / length + along * u.y;
  length_b = 0;
}
#pragma kerngrad derivative(geometry::unit) adjoint(geometry::pull)
}

__global__ void only_an_adjoint(const geometry::Vec<double>* x, double* y) {
  double length = x[0].x;
  auto u = unit(x[threadIdx.x], length);
  y[threadIdx.x] = u.x * length * length + u.y;
}

#pragma kerngrad derivative(scale) tangent(scale_d)
__device__ void scale(const double* table, double& v) { v = table[1] * stop_gradient(v * v); }
__device__ void scale_d(const double* table, double& v, double& v_d) {
  v_d *= 2 * table[1] * v;
  scale(table, v);
}

__global__ void only_a_tangent_and_a_table(const double* x, double* y) {
  double v = y[threadIdx.x];
  scale(x, v);
  y[threadIdx.x] = v;
}

#pragma kerngrad derivative(cube) adjoint(cube_b)
__device__ double cube(double x) {
  asm volatile("");
  return x * x * x;
}
__device__ void cube_b(double x, double& x_b, double result_b) { x_b += 3 * x * x * result_b; }

__global__ void unreadable(const double* x, double* y) { y[threadIdx.x] = cube(x[threadIdx.x]); }
