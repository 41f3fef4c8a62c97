// Makes the texture objects that a launch's arguments describe.
namespace kerngrad::harness {
struct OpenTexture {
  Sampled *argument, given;
  char* copy;
#ifdef __CUDACC__
  cudaTextureObject_t object;
  cudaArray_t array;
#endif
};

#ifdef __CUDACC__
inline cudaChannelFormatDesc format_of(int channels) {
  return {32, channels > 1 ? 32 : 0, channels > 2 ? 32 : 0, channels > 3 ? 32 : 0, cudaChannelFormatKindFloat};
}

// Makes a CUDA array of these texels, and gives the copy that filled it.
inline cudaMemcpy3DParms upload_to_array(const void* texels, const int* size, int channels, unsigned flags) {
  const cudaChannelFormatDesc format = format_of(channels);
  const size_t rows = size[1] ? size[1] : 1;
  cudaMemcpy3DParms move = {};
  must(cudaMalloc3DArray(&move.dstArray, &format, make_cudaExtent(size[0], size[1], size[2]), flags));
  move.srcPtr = make_cudaPitchedPtr((void*)texels, size[0] * channels * sizeof(float), size[0], rows);
  move.extent = make_cudaExtent(size[0], rows, size[2] ? size[2] : 1);
  move.kind = cudaMemcpyDeviceToDevice;
  return must(cudaMemcpy3D(&move)), move;
}

inline void open_in_hardware(OpenTexture& open, const Sampled& texture) {
  cudaResourceDesc resource = {};
  if (texture.layout == 2) {
    const size_t bytes = size_t(texture.size[0]) * texture.channels * sizeof(float);
    copy(open.copy = allocate(bytes), texture.texels, bytes);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {open.copy, format_of(texture.channels), bytes};
  } else {
    open.array = upload_to_array(texture.texels, texture.size, texture.channels, texture.layout == 1 ? cudaArrayLayered : 0).dstArray;
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = open.array;
  }
  cudaTextureDesc sampler = {};
  for (int axis = 0; axis < 3; axis++)
    sampler.addressMode[axis] = texture.size[axis] ? cudaTextureAddressMode(texture.address[axis]) : cudaAddressModeClamp;
  sampler.filterMode = texture.linear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampler.normalizedCoords = texture.normalized;
  must(cudaCreateTextureObject(&open.object, &resource, &sampler, nullptr));
}
#endif

// Set on a GPU, so that the companions get the description that users would give them.
inline void (*describe_again)(Sampled&);

inline OpenTexture open_texture(Sampled& texture, bool in_software) {
  OpenTexture open = {&texture, texture};
  if (texture.channels == 0) texture.channels = 1;
#ifdef __CUDACC__
  if (!in_software) return open_in_hardware(open, texture), texture.object = open.object, describe_again(texture), open;
#endif
  copy(open.copy = allocate(sizeof texture), &texture, sizeof texture);
  texture.object = (unsigned long long)open.copy;
  return open;
}

inline void close_texture(const OpenTexture& open) {
#ifdef __CUDACC__
  if (open.object) must(cudaDestroyTextureObject(open.object));
  if (open.array) must(cudaFreeArray(open.array));
#endif
  release(open.copy);
  *open.argument = open.given;
}
}  // namespace kerngrad::harness
