// Makes the surface objects that a launch's arguments describe, and brings back what the launch leaves in them.
namespace kerngrad::harness {
struct OpenSurface {
  Stored *argument, given;
  char* copy;
#ifdef __CUDACC__
  cudaSurfaceObject_t object;
  cudaMemcpy3DParms upload;
#endif
};

// Set in the program that has the companions.
inline void (*describe_as_users_do)(Stored&);

// `earlier` are the surfaces that are open already. Two with the same texels are one.
inline OpenSurface open_surface(Stored& surface, bool in_software, const OpenSurface* earlier, int count) {
  OpenSurface open = {&surface, surface};
  for (int i = 0; i < count; i++)
    if (surface.texels && earlier[i].given.texels == surface.texels) return surface = *earlier[i].argument, open;
  surface.channels = surface.channels ? surface.channels : 1, surface.channel_bytes = sizeof(float);
  // A pullback's backward is not given the arrays that it does not read.
  if (!surface.texels) return open;
#ifdef __CUDACC__
  if (!in_software) {
    open.upload = upload_to_array(surface.texels, surface.size, surface.channels, cudaArraySurfaceLoadStore | (surface.layout == 1 ? cudaArrayLayered : 0));
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = open.upload.dstArray;
    must(cudaCreateSurfaceObject(&open.object, &resource));
    return surface.object = open.object, describe_as_users_do(surface), open;
  }
#endif
  copy(open.copy = allocate(sizeof surface), &surface, sizeof surface);
  surface.object = (unsigned long long)open.copy;
  if (!in_software) describe_as_users_do(surface);
  return open;
}

inline void close_surface(const OpenSurface& open) {
#ifdef __CUDACC__
  if (open.object) {
    cudaMemcpy3DParms download = open.upload;
    std::swap(download.srcArray, download.dstArray), std::swap(download.srcPtr, download.dstPtr);
    must(cudaDeviceSynchronize());
    must(cudaMemcpy3D(&download));
    must(cudaDestroySurfaceObject(open.object));
    must(cudaFreeArray(download.srcArray));
  }
#endif
  release(open.copy);
  *open.argument = open.given;
}
}  // namespace kerngrad::harness
