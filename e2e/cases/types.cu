#include "thread.cuh"

struct Atom {
  double3 position;
  int kind;
  double mass;
  double charges[2];
};

// case { args: { 'atoms.kind': '0..1' } }
// case { name: 'picked', wrt: ['atoms.position'], of: ['energy'], args: { 'atoms.kind': '0..1' } }
__global__ void structs(int n, const Atom* atoms, double* energy) {
  THREAD(i);
  Atom a = atoms[i];
  const Atom& b = atoms[(i + 1) % n];
  a.position.x -= b.position.x;
  energy[i] = a.mass * (a.position.x * a.position.y + sin(b.position.z)) + a.charges[a.kind] * b.charges[b.kind];
}

__global__ void vectors(int n, const float4* x, float2* y) {
  THREAD(i);
  float4 v = x[i];
  y[i] = make_float2(v.x * v.y + v.w, expf(v.z) * x[0].x);
}

struct Complex {
  double re, im;
  __device__ Complex operator*(const Complex& o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
  __device__ void scale(double k) { re *= k, im *= k; }
  __device__ double norm() const { return re * re + im * im; }
};

// case
// case { kernel: 'Complex::scale' }
// case { kernel: 'Complex::norm' }
// case { kernel: 'Complex::operator*' }
__device__ Complex cube(Complex z) { return z * z * z; }

__global__ void methods(int n, Complex* z) {
  THREAD(i);
  Complex w = cube(z[i]);
  w.scale(z[i].norm());
  z[i] = w;
}

struct Spring {
  double stiffness, rest;
  int power;
};

// case { wrt: ['spring', 'x'], args: { 'spring.power': 3 } }
__global__ void struct_by_value(int n, Spring spring, const double* x, double* y) {
  THREAD(i);
  y[i] = spring.stiffness * pow(x[i] - spring.rest, spring.power);
}

struct View {
  double* data;
  int stride;
};

// case { wrt: ['in'], of: ['out'], args: { 'in.data': '[2 * n]', 'in.stride': 2, 'out.stride': 1 } }
__global__ void views(int n, View in, View out) {
  THREAD(i);
  out.data[i * out.stride] = in.data[i * in.stride] * in.data[1];
}

// case { args: { rows: '[2]', 'rows[]': '[n]' }, adjointOnly: true }
__global__ void pointer_table(int n, const double* const* rows, double* y) {
  THREAD(i);
  y[i] = rows[0][i] * sin(rows[i % 2][0]);
}

__constant__ double coefficients[3];
__constant__ double gravity = 9.81;
__device__ double total;

// case { wrt: ['x', 'coefficients', 'gravity'], of: ['y', 'total'] }
// case { name: 'passive', wrt: ['x'], of: ['y'] }
__global__ void globals(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = gravity * (coefficients[0] + x[i] * coefficients[1 + i % 2]);
  atomicAdd(&total, x[i] * x[i]);
}

namespace physics {
// case { kernel: 'physics::length<double,3>' }
template <typename T, int N> __device__ T length(const T (&v)[N]) {
  T squares = 0;
  for (int k = 0; k < N; k++) squares += v[k] * v[k];
  return sqrt(squares);
}

// case { kernel: 'physics::pull<double,3>' }
// case { kernel: 'physics::pull<float,2>' }
template <typename T, int N> __global__ void pull(int n, const T* x, T* y) {
  THREAD(i);
  T v[N];
  for (int k = 0; k < N; k++) v[k] = x[(i + k) % n];
  y[i] = length(v) * v[0];
}
}  // namespace physics

enum class Shape { round, sharp };

// case { each: { shape: [0, 1] }, args: { flip: true } }
__global__ void enumeration(size_t n, Shape shape, bool flip, const double* x, double* y) {
  THREAD(i);
  y[i] = (flip ? -1 : 1) * (shape == Shape::round ? x[i] * x[i] : fabs(x[i]));
}
