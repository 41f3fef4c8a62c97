// What a batch's `main` needs of the CPU runner or of CUDA.
import {
  CPU_HEADERS,
  CPU_LAUNCHES,
  CPU_RUNTIME,
  SOFTWARE_TEXTURES,
  hipRuntime,
  rewriteForCpu,
  rewriteForWavefronts,
} from '@kerngrad/check';
import { readModule } from '@kerngrad/frontend';
import { TRACED } from './oracle';
import { RACES } from './races';

/** Pieces of memory that start as all ones, which is not a number, and that have guards of the same on both sides. */
const PULLBACK_SUPPORT = String.raw`
namespace pullbacks {
inline void stop(const char* why) { fprintf(stderr, "%s\n", why), exit(3); }
inline void succeed(cudaError_t status) { if (status != cudaSuccess) stop("the pullback gives an error"); }

struct Pieces {
  static constexpr size_t guard = 256;
  char *next, *end;
  struct Piece { char* start; size_t bytes; void* home; } pieces[64];
  int count;

  void* take(size_t bytes, size_t shift = 0, void* home = nullptr) {
    char* start = next + (256 - (size_t)next % 256) % 256 + guard + shift;
    next = start + bytes + guard;
    if (next > end) stop("the campaign has no room for this pullback's buffers");
    fill(start - guard, 0xff, bytes + 2 * guard);
    return pieces[count++] = {start, bytes, home}, start;
  }
  // A place for an array of the record. Two parameters that are one array get one place.
  template <class T> T* array(void* home, size_t length, bool is_misaligned, bool is_filled) {
    for (int i = 0; i < count; i++)
      if (pieces[i].home == home && pieces[i].bytes == length * sizeof(T)) return (T*)pieces[i].start;
    void* start = take(length * sizeof(T), is_misaligned ? alignof(T) : 0, home);
    if (is_filled) copy(start, home, length * sizeof(T));
    return (T*)start;
  }
  void finish() {
    for (const Piece* piece = pieces; piece < pieces + count; piece++) {
      unsigned char guards[2 * guard];
      copy(guards, piece->start - guard, guard), copy(guards + guard, piece->start + piece->bytes, guard);
      for (unsigned char byte : guards)
        if (byte != 0xff) stop("the pullback writes outside a buffer or a gradient");
      if (piece->home) copy(piece->home, piece->start, piece->bytes);
    }
  }
};
}  // namespace pullbacks
`;

const cpuSupport = (runtime: string) => `${runtime}${RACES}${TRACED}
#define KERNGRAD_RUN_GRID races::run
${CPU_LAUNCHES}
#define LAUNCH(kernel, grid, block, bytes, ...) races::run(grid, block, bytes, kerngrad::launch_order, [] { kernel(__VA_ARGS__); })
#define LAUNCH_COOPERATIVE LAUNCH
#define ADDRESS_OF(global) (void*)global
inline void* allocate(size_t bytes) { return aligned_alloc(256, bytes); }
inline void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
inline void fill(void* to, int byte, size_t bytes) { memset(to, byte, bytes); }
inline void bring_back() {}
inline void set_order(bool descends) {
  kerngrad::launch_order = descends ? kerngrad::cpu::Order::descending : kerngrad::cpu::Order::ascending;
}
template <class T> UNWATCHED T value_at(const void* address) { return *(const T*)address; }
${PULLBACK_SUPPORT}`;

/** Becomes the oracle's array, or a description with the layout of `kerngrad::Texture`. `open` makes the object. */
const imageSupport = (open: string) => `
struct Image {
  void* texels;
  int size[3], layout, address;
  bool linear, normalized;
  struct Description { unsigned long long object; void* texels; int size[3], channels, layout, address[3]; bool linear, normalized; };
  template <class T> operator T() const {
    if constexpr (std::is_pointer_v<T>) return (T)texels;
    else {
      Description own = {0, texels, {size[0], size[1], size[2]}, 1, layout, {address, address, address}, linear, normalized};
      ${open}
      T texture;
      return memcpy(&texture, &own, sizeof texture), texture;
    }
  }
};
`;

/** Likewise for `kerngrad::Surface`. `open` makes the object. */
const canvasSupport = (open: string) => `
struct Canvas {
  void* texels;
  int size[3], layout;
  bool is_shadow;
  struct Description { unsigned long long object; void* texels; int size[3], channels, layout, channel_bytes, id; };
  template <class T> operator T() const {
    if constexpr (std::is_pointer_v<T>) return (T)texels;
    else {
      Description own = {0, texels, {size[0], size[1], size[2]}, 1, layout, 4};
      if (!is_shadow) { ${open} }
      T surface;
      memcpy(&surface, &own, sizeof surface);
      if constexpr (std::is_class_v<T>) if (!is_shadow) identify(&surface, texels);
      return surface;
    }
  }
};
`;

const GRID_BARRIER = `
namespace cooperative_groups {
struct grid_group { static void sync() { kerngrad::cpu::sync_grid(), races::barriers[races::rank] = 0; } };
inline grid_group this_grid() { return {}; }
}
`;

const IN_SOFTWARE = 'own.object = (unsigned long long)new Description(own);';

const TEXTURE_IN_HARDWARE = `cudaResourceDesc resource = {cudaResourceTypeArray};
      resource.res.array.array = upload(texels, size, layout ? cudaArrayLayered : 0).dstArray;
      const auto mode = cudaTextureAddressMode(address);
      cudaTextureDesc sampler = {{mode, size[1] ? mode : cudaAddressModeClamp, mode}};
      sampler.filterMode = cudaTextureFilterMode(linear), sampler.normalizedCoords = normalized;
      require(cudaCreateTextureObject(&own.object, &resource, &sampler, nullptr));`;

/** One array serves all the calls of a statement. `bring_back` then copies it to the record. */
const SURFACE_IN_HARDWARE = `cudaResourceDesc resource = {cudaResourceTypeArray};
      if (!canvas_upload.dstArray) canvas_upload = upload(texels, size, cudaArraySurfaceLoadStore | (layout ? cudaArrayLayered : 0));
      resource.res.array.array = canvas_upload.dstArray;
      require(cudaCreateSurfaceObject(&own.object, &resource));`;

export const CPU_SUPPORT = `${cpuSupport(CPU_RUNTIME)}${SOFTWARE_TEXTURES}${imageSupport(IN_SOFTWARE)}${canvasSupport(IN_SOFTWARE)}
${CPU_HEADERS['kerngrad_grid.h']?.replace('#pragma once', '')}${GRID_BARRIER}
#define EMULATED_ARCH 900
// Lanes are together only if they came by the same calls.
inline int call_path() {
  size_t path = 0;
  for (void** frame = (void**)__builtin_frame_address(0); frame; frame = (void**)*frame) path = 31 * path + (size_t)frame[1];
  return int(path);
}
#define __activemask() __activemask(call_path())
`;

/** For wavefronts of 64 lanes. A program that is left in CUDA gets its warp functions as a standalone output has them. */
export function wavefrontSupport(): string {
  const text = '__device__ void f(float* x) { __syncwarp(); }';
  const copy = readModule({ path: 'f.cu', text }, { arch: 'gfx90a' }).standalone();
  return cpuSupport(hipRuntime(64)) + copy.slice(copy.indexOf('#ifndef'), copy.lastIndexOf('__device__'));
}

export const inWavefronts = (code: string) => rewriteForWavefronts(code).replace(/^#include <(cuda_|hip\/).*/gm, '');

/** Has the CPU run the device's form of each helper that needs no assembly, so that lanes really work together. */
export const emulated = (code: string) =>
  rewriteForCpu(
    code.replace(/^#if.*__CUDA_ARCH__[^]*?^#endif/gm, (block) =>
      /\basm\b/.test(block) ? block : block.replaceAll('__CUDA_ARCH__', 'EMULATED_ARCH'),
    ),
  ).replace(/^#include <cuda_\w+16\.h>/gm, '');

export const GPU_SUPPORT = String.raw`
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>
#define LAUNCH(kernel, grid, block, bytes, ...) kernel<<<grid, block, bytes>>>(__VA_ARGS__)
#define ADDRESS_OF(global) ({ void* address; require(cudaGetSymbolAddress(&address, global)); address; })
namespace races { inline bool is_lenient; inline void begin(void*, size_t) {} }
inline void require(cudaError_t error) {
  if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(3);
}
inline void* allocate(size_t bytes) {
  void* memory;
  return require(cudaMalloc(&memory, bytes)), memory;
}
inline void copy(void* to, const void* from, size_t bytes) {
  require(cudaGetLastError()), require(cudaDeviceSynchronize()), require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
template <class T> T value_at(const void* address) {
  T value;
  return copy(&value, address, sizeof value), value;
}
inline void fill(void* to, int byte, size_t bytes) { require(cudaMemset(to, byte, bytes)); }
inline void set_order(bool) {}
inline cudaMemcpy3DParms upload(void* texels, const int* size, unsigned flags) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms move = {};
  require(cudaMalloc3DArray(&move.dstArray, &format, make_cudaExtent(size[0], size[1], size[2]), flags));
  move.extent = make_cudaExtent(size[0], size[1] ? size[1] : 1, size[2] ? size[2] : 1);
  move.srcPtr = make_cudaPitchedPtr(texels, 4 * size[0], size[0], move.extent.height), move.kind = cudaMemcpyDefault;
  return require(cudaMemcpy3D(&move)), move;
}
inline cudaMemcpy3DParms canvas_upload;
inline void bring_back() {
  cudaMemcpy3DParms move = canvas_upload;
  move.srcArray = move.dstArray, move.dstPtr = move.srcPtr, move.dstArray = nullptr, move.srcPtr = {}, canvas_upload = {};
  if (move.srcArray) require(cudaDeviceSynchronize()), require(cudaMemcpy3D(&move));
}
template <class T> struct Converted { using type = T; };
template <class... P> void launch_together(void (*kernel)(P...), dim3 grid, dim3 block, size_t bytes, typename Converted<P>::type... arguments) {
  void* addresses[] = {(void*)&arguments...};
  require(cudaLaunchCooperativeKernel(kernel, grid, block, addresses, bytes));
}
#define LAUNCH_COOPERATIVE launch_together
${imageSupport(TEXTURE_IN_HARDWARE)}${canvasSupport(SURFACE_IN_HARDWARE)}${PULLBACK_SUPPORT}`;
