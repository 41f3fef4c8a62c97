import type { Support } from '@kerngrad/ir';
import { CAST_FLOAT } from './cast-float';
import { TAKE } from './seeds';

// A device function's pointers may lead to its caller's local arrays, on which atomics are undefined.
// Converting the pointer to each space in turn would be faster, but nvcc 13.0 then takes it to be in that space throughout.

const BY_SPACE: Support = {
  name: 'by_space',
  code: `// Uses an atomic on memory that threads share, and a plain access on the thread's own.
template <typename T, typename Atomic, typename Plain>
__device__ inline auto by_space(T* address, Atomic atomic, Plain plain) {
#ifdef __CUDA_ARCH__
  if (__isLocal(address)) return plain(address);
  // Hides where it points, or nvcc warns of an atomic on local memory even here.
  asm("" : "+l"(address));
  return atomic(address);
#else
  return (void)plain, atomic(address);
#endif
}`,
};

export const ADD_ANYWHERE: Support = {
  name: 'add_anywhere',
  needs: [BY_SPACE, CAST_FLOAT],
  code: `template <typename T, typename V>
__device__ inline void add_anywhere(T* address, V value) {
  const auto plainly = [=](T* own) {
    if constexpr (sizeof(T) == 2) *own = cast_float<T>(cast_float<float>(*own) + cast_float<float>(value));
    else *own += value;
  };
  by_space(address, [=](T* common) { atomicAdd(common, cast_float<T>(value)); }, plainly);
}`,
};

export const TAKE_ANYWHERE: Support = {
  name: 'take_anywhere',
  needs: [BY_SPACE, TAKE],
  code: `template <typename T>
__device__ inline T take_anywhere(T* address) {
  const auto plainly = [](T* own) {
    const T seed = *own;
    *own = T();
    return seed;
  };
  return by_space(address, [](T* common) { return take(common); }, plainly);
}`,
};
