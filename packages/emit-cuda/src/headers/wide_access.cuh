#pragma once

template <int Bytes> struct WideWord;
template <> struct WideWord<2> { using type = unsigned short; };
template <> struct WideWord<4> { using type = unsigned; };
template <> struct WideWord<8> { using type = uint2; };
template <> struct WideWord<16> { using type = uint4; };

// These move Count numbers between aligned memory and a thread's own array, with one access.
template <int Count, typename T>
__device__ inline void load_wide(T* own, const T* memory) {
  const auto word = *reinterpret_cast<const typename WideWord<Count * sizeof(T)>::type*>(memory);
  memcpy(static_cast<void*>(own), &word, sizeof word);
}

template <int Count, typename T>
__device__ inline void store_wide(T* memory, const T* own) {
  typename WideWord<Count * sizeof(T)>::type word;
  memcpy(&word, own, sizeof word);
#ifdef __CUDA_ARCH__
  // nvcc may split a plain assignment into four.
  if constexpr (sizeof word == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(memory)), "r"(word.x),
                 "r"(word.y), "r"(word.z), "r"(word.w));
    return;
  }
#endif
  *reinterpret_cast<decltype(word)*>(memory) = word;
}
