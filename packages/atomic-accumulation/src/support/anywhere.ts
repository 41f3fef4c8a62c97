import type { Support } from '@kerngrad/ir';
import { TAKE } from './seeds';

// A device function's pointers may lead to its caller's local arrays, on which atomics are undefined.

const BY_SPACE: Support = {
  name: 'by_space',
  code: `// Uses an atomic on memory that threads share, and a plain access on the thread's own. Inlining removes the tests.
template <typename T, typename Atomic, typename Plain>
__device__ inline auto by_space(T* address, Atomic atomic, Plain plain) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC_VER_MAJOR__)
  if (__isGlobal(address)) return atomic((T*)__cvta_global_to_generic(__cvta_generic_to_global(address)));
  if (__isShared(address)) return atomic((T*)__cvta_shared_to_generic(__cvta_generic_to_shared(address)));
  return plain(address);
#else
  return (void)plain, atomic(address);
#endif
}`,
};

export const ADD_ANYWHERE: Support = {
  name: 'add_anywhere',
  needs: [BY_SPACE],
  code: `template <typename T, typename V>
__device__ inline void add_anywhere(T* address, V value) {
  by_space(address, [=](T* common) { atomicAdd(common, T(value)); }, [=](T* own) { *own = T(V(*own) + value); });
}`,
};

export const TAKE_ANYWHERE: Support = {
  name: 'take_anywhere',
  needs: [BY_SPACE, TAKE],
  code: `template <typename T>
__device__ inline T take_anywhere(T* address) {
  const auto plainly = [](T* own) {
    const T seed = *own;
    *own = T(0.0f);
    return seed;
  };
  return by_space(address, [](T* common) { return take(common); }, plainly);
}`,
};
