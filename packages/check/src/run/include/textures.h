// Texture fetches in software, by the formulas of the CUDA Programming Guide's appendix on texture fetching.
namespace kerngrad::harness {
// It has the layout of kerngrad::Texture. In software, a texture object is the address of one.
struct Sampled {
  unsigned long long object;
  const void* texels;
  int size[3], channels, layout, address[3];
  bool linear, normalized;
};

// The texel that an index stands for, or -1 for the border.
__device__ inline long long addressed(const Sampled& texture, int axis, long long i) {
  const long long n = texture.size[axis];
  const int mode = texture.address[axis];
  if (i >= 0 && i < n) return i;
  if (mode == 3) return -1;
  if (mode == 1 || !texture.normalized) return i < 0 ? 0 : n - 1;
  const long long turn = i >= 0 ? i / n : -((n - 1 - i) / n), rest = i - turn * n;
  return mode == 2 && turn % 2 ? n - 1 - rest : rest;
}

// The hardware also rounds the product of two weights to eight bits, which the guide does not say.
__device__ inline double rounding_of_product(double a, double b) { return floor(a * b * 256 + 0.5) / 256 - a * b; }

// In float the weights have eight bits, as in the hardware. In double they are exact, so that differences can be taken.
template <class Real> __device__ Real sample(const Sampled& texture, int channel, int axes, const Real* at, int layer) {
  double sum = 0;
  for (int corner = 0; corner < (texture.linear ? 1 << axes : 1); corner++) {
    long long index = texture.layout == 1 ? max(0, min(layer, texture.size[2] - 1)) : 0;
    double weight = 1, fractions[3];
    bool is_border = false;
    for (int axis = axes - 1; axis >= 0; axis--) {
      const double x = Real(texture.normalized ? at[axis] * texture.size[axis] : at[axis]) - (texture.linear ? 0.5 : 0);
      const double fraction = fractions[axis] = sizeof(Real) == 4 ? rint((x - floor(x)) * 256) / 256 : x - floor(x);
      const int is_upper = corner >> axis & 1;
      const long long i = addressed(texture, axis, (long long)floor(x) + is_upper);
      is_border |= i < 0;
      weight *= !texture.linear ? 1 : is_upper ? fraction : 1 - fraction;
      index = index * texture.size[axis] + i;
    }
    if (sizeof(Real) == 4 && texture.linear && axes == 2)
      weight += (corner % 3 ? -1 : 1) * rounding_of_product(fractions[0], fractions[1]);
    if (weight != 0 && !is_border) sum += weight * ((const Real*)texture.texels)[index * texture.channels + channel];
  }
  return Real(sum);
}

// T is Real, or a vector of it. With no axes, `layer` is an index into linear memory.
template <class Real, class T> __device__ T fetch(unsigned long long object, int axes, Real x, Real y, Real z, int layer) {
  const Sampled& texture = *(const Sampled*)object;
  const Real at[] = {x, y, z};
  T result = {};
  for (int channel = 0; channel < int(sizeof(T) / sizeof(Real)) && channel < texture.channels; channel++) {
    if (axes > 0) ((Real*)&result)[channel] = sample(texture, channel, axes, at, layer);
    else if (layer >= 0 && layer < texture.size[0])
      ((Real*)&result)[channel] = ((const Real*)texture.texels)[1ll * layer * texture.channels + channel];
  }
  return result;
}
}  // namespace kerngrad::harness

#define KERNGRAD_LIST(...) __VA_ARGS__
#define KERNGRAD_FETCH(name, Real, parameters, arguments) \
  template <class T> __device__ T name(unsigned long long object, KERNGRAD_LIST parameters) { \
    return kerngrad::harness::fetch<Real, T>(object, KERNGRAD_LIST arguments); \
  } \
  template <class T> __device__ void name(T* to, unsigned long long object, KERNGRAD_LIST parameters) { \
    *to = kerngrad::harness::fetch<Real, T>(object, KERNGRAD_LIST arguments); \
  }
#define KERNGRAD_FETCHES(prefix, Real) \
  KERNGRAD_FETCH(prefix##1Dfetch, Real, (int i), (0, 0, 0, 0, i)) \
  KERNGRAD_FETCH(prefix##1D, Real, (Real x), (1, x, 0, 0, 0)) \
  KERNGRAD_FETCH(prefix##2D, Real, (Real x, Real y), (2, x, y, 0, 0)) \
  KERNGRAD_FETCH(prefix##3D, Real, (Real x, Real y, Real z), (3, x, y, z, 0)) \
  KERNGRAD_FETCH(prefix##1DLayered, Real, (Real x, int layer), (1, x, 0, 0, layer)) \
  KERNGRAD_FETCH(prefix##2DLayered, Real, (Real x, Real y, int layer), (2, x, y, 0, layer))
KERNGRAD_FETCHES(kerngrad_tex, double)

#ifndef __CUDACC__
using cudaTextureObject_t = unsigned long long;
KERNGRAD_FETCHES(tex, float)
#endif
