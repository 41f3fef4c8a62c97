#pragma once
#include "sums.cuh"
#include "total.cuh"
#include "lane_id.cuh"
#include "cast_float.cuh"

// The words of one element's sum lie a whole array apart, so that neighbouring threads reach neighbouring words.
template <typename T>
__device__ inline unsigned long long* word_of(Sums sums, unsigned long long offset, int word) {
  return (unsigned long long*)sums.memory + word * (sums.covered / sizeof(T)) + offset / sizeof(T);
}

// Sums the amounts of the lanes that are here together with one address, and leaves the sum to the first of them.
__device__ inline long long pooled(const void* address, long long amount) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const unsigned lanes = __match_any_sync(__activemask(), (unsigned long long)address);
  const long long low = __reduce_add_sync(lanes, int(amount & 0xfffff));
  const long long middle = __reduce_add_sync(lanes, int(amount >> 20 & 0xfffff));
  const long long high = __reduce_add_sync(lanes, int(amount >> 40));
  return lane_id() + 1 == __ffs(lanes) ? low + (middle + high * 0x100000) * 0x100000 : 0;
#else
  return (void)address, amount;
#endif
}

// Adds to the exact sum that stands for an address, and returns whether there is one.
template <typename T, typename V>
__device__ inline bool add_exactly(Sums sums, const volatile void* array, const volatile T* address, V value,
                                   bool lanes_agree) {
  using F = Format<sizeof(T)>;
  const unsigned long long offset = bytes_from(array, address);
  if (offset >= sums.covered) return false;
  const unsigned flag = split<F>(cast_float<typename F::Real>(value), [=](int word, long long amount) {
    if (lanes_agree) amount = pooled(word_of<T>(sums, offset, word), amount);
    // A word that wraps round loses 2^64, which is one unit two words up.
    for (; amount != 0; word += 2) {
      const unsigned long long old = atomicAdd(word_of<T>(sums, offset, word), (unsigned long long)amount);
      const bool wraps = (long long)((old ^ (old + amount)) & (amount ^ (old + amount))) < 0;
      amount = !wraps ? 0 : amount < 0 ? -1 : 1;
    }
  });
  if (flag != 0) atomicOr(word_of<T>(sums, offset, F::words - 1), (unsigned long long)flag);
  return true;
}

template <typename T>
__device__ __noinline__ T read_exactly(Sums sums, unsigned long long offset, T held, bool clears) {
  using F = Format<sizeof(T)>;
  long long words[F::words], any = 0;
  for (int i = 0; i < F::words; i++) any |= words[i] = *(volatile unsigned long long*)word_of<T>(sums, offset, i);
  if (any == 0) return held;
  Total<F> total;
  for (int i = 0; i < F::words; i++)
    if (words[i] != 0) total.add(i, clears ? (long long)atomicExch(word_of<T>(sums, offset, i), 0ull) : words[i]);
  return cast_float<T>(total.plus(cast_float<typename F::Real>(held)));
}

// What an address holds, together with its exact sum if it has one.
template <typename T>
__device__ inline T with_sum(Sums sums, const volatile void* array, const volatile void* address, T held, bool clears) {
  const unsigned long long offset = bytes_from(array, address);
  return offset < sums.covered ? read_exactly(sums, offset, held, clears) : held;
}

// Exact sums for a small shared array, in shared memory. Every thread of the block must call it.
__device__ inline Sums sums_in_block(unsigned long long* words, unsigned count, unsigned covered) {
  const unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (unsigned i = rank; i < count; i += blockDim.x * blockDim.y * blockDim.z) words[i] = 0;
  __syncthreads();
  return {(char*)words, covered, 0, 1};
}
