typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define LIST(...) __VA_ARGS__
#define FETCH(name, parameters, coordinates) \
  template <class T> T name(cudaTextureObject_t texture, LIST parameters) { \
    return __kerngrad_##name((T*)nullptr, texture, LIST coordinates); \
  } \
  template <class T> void name(T* to, cudaTextureObject_t texture, LIST parameters) { \
    *to = __kerngrad_##name((T*)nullptr, texture, LIST coordinates); \
  }
FETCH(tex1Dfetch, (int x), (x))
FETCH(tex1D, (float x), (x))
FETCH(tex2D, (float x, float y), (x, y))
FETCH(tex3D, (float x, float y, float z), (x, y, z))
FETCH(tex1DLayered, (float x, int layer), (x, layer))
FETCH(tex2DLayered, (float x, float y, int layer), (x, y, layer))

#define REFUSED(name, why) template <class T = float, class... A> T name(A...) { why(); return T(); }
#define LEVELS(name) REFUSED(name##Lod, __kerngrad_other_fetch) REFUSED(name##Grad, __kerngrad_other_fetch)
LEVELS(tex1D) LEVELS(tex2D) LEVELS(tex3D) LEVELS(tex1DLayered) LEVELS(tex2DLayered) LEVELS(texCubemap)
REFUSED(texCubemap, __kerngrad_other_fetch)
REFUSED(texCubemapLayered, __kerngrad_other_fetch)
REFUSED(tex2Dgather, __kerngrad_other_fetch)

#define MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define SURFACE(name, parameters, coordinates) \
  template <class T> T name##read(cudaSurfaceObject_t surface, LIST parameters, MODE) { \
    T texel; \
    __kerngrad_surface_read(&texel, surface, mode, LIST coordinates); \
    return texel; \
  } \
  template <class T> void name##read(T* to, cudaSurfaceObject_t surface, LIST parameters, MODE) { \
    T texel; \
    __kerngrad_surface_read(&texel, surface, mode, LIST coordinates); \
    *to = texel; \
  } \
  template <class T> void name##write(T value, cudaSurfaceObject_t surface, LIST parameters, MODE) { \
    T texel = value; \
    __kerngrad_surface_write(&texel, surface, mode, LIST coordinates); \
  }
SURFACE(surf1D, (int x), (x, 0, 0))
SURFACE(surf2D, (int x, int y), (x, y, 0))
SURFACE(surf3D, (int x, int y, int z), (x, y, z))
SURFACE(surf1DLayered, (int x, int layer), (x, 0, layer))
SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer))

#define CUBE(name) REFUSED(name##read, __kerngrad_cube_surface) REFUSED(name##write, __kerngrad_cube_surface)
CUBE(surfCubemap) CUBE(surfCubemapLayered)
