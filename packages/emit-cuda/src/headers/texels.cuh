#pragma once
#include "Surface.cuh"

struct SurfaceView {
  unsigned long long object;
  int id, row_bytes, height, depth, layout;
};

__host__ __device__ inline SurfaceView view_of_surface(unsigned long long object, int id, int row_bytes, int height,
                                                       int depth, int layout) {
  return {object, id, row_bytes, height, depth, layout};
}

// Where in a surface an address leads. x counts bytes.
struct Texel {
  int x, y, z;
  bool is_inside;
};

__device__ inline Texel texel_at(const void* address, const SurfaceView& view) {
  const unsigned long long offset = (unsigned long long)address & ((1ull << texel_offset_bits) - 1);
  if ((unsigned long long)address >> texel_offset_bits != (1u << (63 - texel_offset_bits) | view.id)) return {};
  const unsigned row = (unsigned)(offset / (unsigned)view.row_bytes), rows = view.height > 0 ? view.height : 1;
  return {(int)(offset - (unsigned long long)row * view.row_bytes), (int)(row % rows), (int)(row / rows), true};
}

// An address that is in none of the surfaces is that of a pullback's copy.
template <typename T>
__device__ inline T load_texel(const T* address) {
  return *address;
}

template <typename T, typename... Views>
__device__ inline T load_texel(const T* address, const SurfaceView& view, const Views&... others) {
  const Texel at = texel_at(address, view);
  if (!at.is_inside) return load_texel(address, others...);
  if (view.layout == 1 && view.height == 0) return surf1DLayeredread<T>(view.object, at.x, at.z);
  if (view.layout == 1) return surf2DLayeredread<T>(view.object, at.x, at.y, at.z);
  if (view.depth > 0) return surf3Dread<T>(view.object, at.x, at.y, at.z);
  return view.height > 0 ? surf2Dread<T>(view.object, at.x, at.y) : surf1Dread<T>(view.object, at.x);
}

template <typename T, typename U>
__device__ inline void store_texel(T* address, U value) {
  *address = value;
}

template <typename T, typename U, typename... Views>
__device__ inline void store_texel(T* address, U value, const SurfaceView& view, const Views&... others) {
  const Texel at = texel_at(address, view);
  if (!at.is_inside) store_texel(address, value, others...);
  else if (view.layout == 1 && view.height == 0) surf1DLayeredwrite((T)value, view.object, at.x, at.z);
  else if (view.layout == 1) surf2DLayeredwrite((T)value, view.object, at.x, at.y, at.z);
  else if (view.depth > 0) surf3Dwrite((T)value, view.object, at.x, at.y, at.z);
  else if (view.height > 0) surf2Dwrite((T)value, view.object, at.x, at.y);
  else surf1Dwrite((T)value, view.object, at.x);
}
