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
inline void open_in_hardware(OpenTexture& open, const Sampled& texture) {
  const int channels = texture.channels;
  const size_t row = size_t(texture.size[0]) * channels * sizeof(float), rows = texture.size[1] ? texture.size[1] : 1;
  const cudaChannelFormatDesc format = {32, channels > 1 ? 32 : 0, channels > 2 ? 32 : 0, channels > 3 ? 32 : 0, cudaChannelFormatKindFloat};
  cudaResourceDesc resource = {};
  if (texture.layout == 2) {
    copy(open.copy = allocate(row), texture.texels, row);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {open.copy, format, row};
  } else {
    const cudaExtent extent = make_cudaExtent(texture.size[0], texture.size[1], texture.size[2]);
    must(cudaMalloc3DArray(&open.array, &format, extent, texture.layout == 1 ? cudaArrayLayered : 0));
    cudaMemcpy3DParms move = {};
    move.srcPtr = make_cudaPitchedPtr((void*)texture.texels, row, texture.size[0], rows);
    move.dstArray = open.array;
    move.extent = make_cudaExtent(extent.width, rows, extent.depth ? extent.depth : 1);
    move.kind = cudaMemcpyDeviceToDevice;
    must(cudaMemcpy3D(&move));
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
