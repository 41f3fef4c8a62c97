// What a batch's `main` needs of the CPU runner or of CUDA.
import { CPU_RUNTIME, rewriteForCpu } from '@kerngrad/check';
import { TRACED } from './oracle';
import { RACES } from './races';

export const CPU_SUPPORT = `${CPU_RUNTIME}${RACES}${TRACED}
#define LAUNCH(kernel, grid, block, bytes, ...) races::run(grid, block, bytes, descends, [] { kernel(__VA_ARGS__); })
#define ADDRESS_OF(global) (void*)global
#define EMULATED_ARCH 900
// Lanes are together only if they came by the same calls.
inline int call_path() {
  size_t path = 0;
  for (void** frame = (void**)__builtin_frame_address(0); frame; frame = (void**)*frame) path = 31 * path + (size_t)frame[1];
  return int(path);
}
#define __activemask() __activemask(call_path())
inline void* allocate(size_t bytes) { return malloc(bytes); }
inline void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
template <class T> UNWATCHED T value_at(const void* address) { return *(const T*)address; }
`;

/** Has the CPU run the device's form of each helper that needs no assembly, so that lanes really work together. */
export const emulated = (code: string) =>
  rewriteForCpu(code)
    .replace(/^#include <cuda_\w+16\.h>/gm, '')
    .replace(/^#if.*__CUDA_ARCH__[^]*?^#endif/gm, (block) =>
      /\basm\b/.test(block) ? block : block.replaceAll('__CUDA_ARCH__', 'EMULATED_ARCH'),
    );

export const GPU_SUPPORT = String.raw`
#include <stdio.h>
#include <stdlib.h>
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
`;
