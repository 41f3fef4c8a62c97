#pragma once

// A surface object, with its size. In a shadow, `texels` is a plain array with a float for each channel of each texel,
// x fastest. Otherwise it is an address with no memory behind it, which stands for the surface.
struct Surface {
  unsigned long long object;
  float* texels;
  int width, height, depth, channels;
  int layout;  // 1 for layers, and otherwise 0
  int channel_bytes;
  int id;  // the same for surfaces of one CUDA array
};

// Such an address has the top bit, then the id, and then this many bits of an offset in bytes.
constexpr int texel_offset_bits = 36;

__host__ __device__ inline void identify(Surface* surface, const void* array) {
  surface->id = (int)((unsigned long long)array >> 4 & ((1 << (63 - texel_offset_bits)) - 1));
  surface->texels = (float*)(1ull << 63 | (unsigned long long)surface->id << texel_offset_bits);
}

// The shadow of a surface, whose tangents or adjoints are in `array`.
__host__ __device__ inline Surface shadow_of(Surface surface, float* array) {
  surface.texels = array;
  return surface;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// Asks the runtime for the description of a surface.
inline cudaError_t describe_surface(Surface* surface, cudaSurfaceObject_t object) {
  cudaResourceDesc resource;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  cudaError_t status = cudaGetSurfaceObjectResourceDesc(&resource, object);
  if (status == cudaSuccess) status = cudaArrayGetInfo(&format, &extent, &flags, resource.res.array.array);
  if (status != cudaSuccess) return status;
  *surface = {object, nullptr, (int)extent.width, (int)extent.height, (int)extent.depth,
              !!format.x + !!format.y + !!format.z + !!format.w, flags & cudaArrayLayered ? 1 : 0, format.x / 8, 0};
  identify(surface, resource.res.array.array);
  return cudaSuccess;
}
#endif
