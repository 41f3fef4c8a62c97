// How a cold function returns several numbers. References would force the caller's variables out of registers.
#pragma once

template <int N>
struct Results {
  double values[N];
};

template <typename... T>
__device__ inline Results<sizeof...(T)> results(T... values) {
  return {{values...}};
}

template <typename... T>
__device__ inline void unpack(Results<sizeof...(T)> from, T&... to) {
  int i = 0;
  ((to = T(from.values[i++])), ...);
}
