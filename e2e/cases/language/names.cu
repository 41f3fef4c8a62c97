// Names whose meaning depends on where they are looked up.
#include <type_traits>

template <class T> struct Ring { T value; static constexpr int size = 3; };
template <class T> using Pair = T[2];
struct Base { typedef double Number; };

// An alias is not yet declared inside its own definition.
template <class T> struct Holder : Base {
  using Number = Number;
  Ring<T> ring;
  __device__ Number scaled() const { return ring.size * ring.value; }
};
namespace inner { using Pair = Pair<double>; }

__global__ void alias_of_own_name(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Holder<double> holder;
  holder.ring.value = x[i];
  using Ring = Ring<double>;
  Ring local = {sin(x[i])};
  inner::Pair pair = {holder.scaled(), local.value};
  y[i] = pair[0] * pair[1];
}

struct Doubler {
  typedef double Number;
  static constexpr int factor = 2;
  static __device__ double twice(double v) { return factor * v; }
  template <int N> static __device__ double times(double v) { return N * v; }
};
constexpr Doubler DOUBLER = {};
constexpr int FACTOR = decltype(DOUBLER)::factor;

template <class Flag, class Policy> __device__ typename decltype(Policy())::Number apply(Flag t, Policy p, double v) {
  static_assert(decltype(t)::value);
  typename decltype(p)::Number result = decltype(p)::twice(v);
  using Number = typename decltype(p)::Number;
  if constexpr (decltype(t)::value) result *= Number(decltype(p)::template times<decltype(p)::factor + 1>(v));
  return decltype(p)::factor < 3 ? result : 0;
}

__global__ void members_through_decltype(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Doubler doubler;
  decltype(doubler)::Number scale = FACTOR;
  if (i < n) y[i] = scale * apply(std::true_type(), doubler, x[i]);
}

namespace { namespace device {
__device__ double cube(double v) { return v * v * v; }

__global__ void in_nested_unnamed_namespace(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = cube(x[i]) * cube(i);
}
} }

struct Scaling {
  __device__ virtual double of(double v) const { return v; }
};
struct Doubling final : Scaling {
  double override;
  __device__ auto of(double final) const noexcept -> double final override { return override * final; }
};

// `override` and `final` are names wherever they are no specifiers.
// case { grid: 1, block: 2, args: { x: '3, -1', y: '[2]' }, gradient: { x: '6, 1' } }
__global__ void contextual_words(const double* x, double* y) {
  double final{x[threadIdx.x]}, override = 1;
  Doubling doubling;
  if (final > 0) override = 0;
  doubling.override = final;
  const Scaling& scaling = doubling;
  y[threadIdx.x] = override ? final : scaling.of(final);
}
