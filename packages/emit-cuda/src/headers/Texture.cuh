#pragma once

// A texture object, with its size and how it is sampled. `texels` is a plain array with an element for each channel of
// each texel, x fastest. Only that of a shadow is used.
struct Texture {
  unsigned long long object;
  const float* texels;
  int width, height, depth, channels;
  int layout;      // 0 for an array or pitched memory, 1 for layers, 2 for linear memory
  int address[3];  // a cudaTextureAddressMode for each axis
  bool linear, normalized;
};

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// Asks the runtime for all of that. For a shadow, `texels` is the array of tangents or adjoints.
inline cudaError_t describe_texture(Texture* texture, cudaTextureObject_t object, const float* texels = nullptr) {
  cudaResourceDesc resource;
  cudaTextureDesc sampler;
  cudaError_t status = cudaGetTextureObjectResourceDesc(&resource, object);
  if (status == cudaSuccess) status = cudaGetTextureObjectTextureDesc(&sampler, object);
  if (status != cudaSuccess) return status;
  cudaChannelFormatDesc format = resource.res.linear.desc;
  cudaExtent extent = {};
  unsigned flags = 0;
  if (resource.resType == cudaResourceTypeArray) {
    status = cudaArrayGetInfo(&format, &extent, &flags, resource.res.array.array);
  } else if (resource.resType == cudaResourceTypePitch2D) {
    format = resource.res.pitch2D.desc;
    extent = {resource.res.pitch2D.width, resource.res.pitch2D.height, 0};
  } else if (resource.resType == cudaResourceTypeLinear) {
    extent.width = 8 * resource.res.linear.sizeInBytes / (format.x + format.y + format.z + format.w);
  } else {
    return cudaErrorNotSupported;
  }
  if (status != cudaSuccess) return status;
  // The hardware would blend the only row with the border, and so halve every texel.
  if (resource.resType == cudaResourceTypeArray && extent.height == 0 && sampler.filterMode == cudaFilterModeLinear &&
      sampler.addressMode[1] == cudaAddressModeBorder)
    return cudaErrorNotSupported;
  *texture = {object, texels, (int)extent.width, (int)extent.height, (int)extent.depth,
              !!format.x + !!format.y + !!format.z + !!format.w,
              resource.resType == cudaResourceTypeLinear ? 2 : flags & cudaArrayLayered ? 1 : 0,
              {sampler.addressMode[0], sampler.addressMode[1], sampler.addressMode[2]},
              sampler.filterMode == cudaFilterModeLinear, sampler.normalizedCoords != 0};
  return cudaSuccess;
}
#endif
