// Surfaces in software.
namespace kerngrad::harness {
// It has the layout of kerngrad::Surface. In software, a surface object is the address of one.
struct Stored {
  unsigned long long object;
  void* texels;
  int size[3], channels, layout, channel_bytes, id;
};

// Where some bytes of a surface are, or null if they are outside and count as zeros.
__device__ inline char* bytes_at(unsigned long long object, int bytes, int x, int y, int z, int mode, int widening) {
  const Stored& surface = *(const Stored*)object;
  const int row = surface.size[0] * surface.channels * 4, rows = max(surface.size[1], 1), planes = max(surface.size[2], 1);
  const int at[] = {max(0, min(x, row - bytes)), max(0, min(y, rows - 1)), max(0, min(z, planes - 1))};
  const bool is_outside = at[0] != x || at[1] != y || at[2] != z;
  if (x % bytes || (is_outside && mode == 2)) __trap();
  return is_outside && mode == 0 ? nullptr : (char*)surface.texels + ((1ll * at[2] * rows + at[1]) * row + at[0]) * widening;
}

// In the program that computes in double, floats take twice their bytes, and there is no room for other types.
template <class T, class = void> constexpr bool is_widened = std::is_same_v<T, double>;
template <class T> constexpr bool is_widened<T, std::void_t<decltype(T::x)>> = is_widened<decltype(T::x)>;

template <class T, int Widening> __device__ char* texel_in(unsigned long long object, int x, int y, int z, int mode) {
  if (Widening > 1 && !is_widened<T>) return nullptr;
  return bytes_at(object, (sizeof(T) + Widening - 1) / Widening, x, y, z, mode, Widening);
}

template <class T, int Widening> __device__ T read_texel(unsigned long long object, int x, int y, int z, int mode) {
  const char* texel = texel_in<T, Widening>(object, x, y, z, mode);
  T value = {};
  if (texel) memcpy(&value, texel, sizeof value);
  return value;
}
}  // namespace kerngrad::harness

#define KERNGRAD_SURFACE(name, Widening, parameters, coordinates) \
  template <class T> __device__ T name##read(unsigned long long object, KERNGRAD_LIST parameters, int mode = 2) { \
    return kerngrad::harness::read_texel<T, Widening>(object, KERNGRAD_LIST coordinates, mode); \
  } \
  template <class T> __device__ void name##read(T* to, unsigned long long object, KERNGRAD_LIST parameters, int mode = 2) { \
    *to = kerngrad::harness::read_texel<T, Widening>(object, KERNGRAD_LIST coordinates, mode); \
  } \
  template <class T> __device__ void name##write(T value, unsigned long long object, KERNGRAD_LIST parameters, int mode = 2) { \
    char* texel = kerngrad::harness::texel_in<T, Widening>(object, KERNGRAD_LIST coordinates, mode); \
    if (texel) memcpy(texel, &value, sizeof value); \
  }
#define KERNGRAD_SURFACES(prefix, Widening) \
  KERNGRAD_SURFACE(prefix##1D, Widening, (int x), (x, 0, 0)) \
  KERNGRAD_SURFACE(prefix##2D, Widening, (int x, int y), (x, y, 0)) \
  KERNGRAD_SURFACE(prefix##3D, Widening, (int x, int y, int z), (x, y, z)) \
  KERNGRAD_SURFACE(prefix##1DLayered, Widening, (int x, int layer), (x, 0, layer)) \
  KERNGRAD_SURFACE(prefix##2DLayered, Widening, (int x, int y, int layer), (x, y, layer))
KERNGRAD_SURFACES(kerngrad_surf, 2)

#ifndef __CUDACC__
using cudaSurfaceObject_t = unsigned long long;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
KERNGRAD_SURFACES(surf, 1)
#endif
