#pragma once
#include "host.cuh"
#include "launch.cuh"
#include "texels.cuh"

#ifdef KERNGRAD_LAUNCHES
template <typename T>
__global__ void copy_channels(T* to, const T* from, unsigned long long count, SurfaceView view) {
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    to[i] = load_texel(from + i, view);
}

template <typename T>
inline cudaError_t copy_channels_of(const Surface& surface, void* to, unsigned long long bytes, cudaStream_t stream) {
  const int row_bytes = surface.width * surface.channels * surface.channel_bytes;
  const unsigned long long all = 1ull * row_bytes * (surface.height ? surface.height : 1) * (surface.depth ? surface.depth : 1);
  if (bytes < all) return failure(cudaErrorInvalidValue, "the length of a surface must cover all its texels");
  const unsigned long long count = all / sizeof(T);
  const SurfaceView view = {surface.object, surface.id, row_bytes, surface.height, surface.depth, surface.layout};
  const unsigned blocks = count < 1 << 20 ? (unsigned)count / 256 + 1 : 4096;
  return launch(copy_channels<T>, dim3(blocks), dim3(256), 0, stream, (T*)to, (const T*)surface.texels, count, view);
}

// `from` stands for the surface, or is an earlier copy of it.
inline cudaError_t copy_texels(void* to, const void* from, unsigned long long bytes, cudaStream_t stream,
                               const Surface* surface) {
  if (from != surface->texels) return copy_memory(to, from, bytes, stream);
  if (bytes == 0) return cudaSuccess;
  if (surface->channel_bytes == 1) return copy_channels_of<unsigned char>(*surface, to, bytes, stream);
  if (surface->channel_bytes == 2) return copy_channels_of<unsigned short>(*surface, to, bytes, stream);
  return copy_channels_of<unsigned>(*surface, to, bytes, stream);
}
#endif
