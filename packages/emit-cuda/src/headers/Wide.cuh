#pragma once

// Wide<T> is T with a float for each 16-bit number in it, as an adjoint that receives sums has.
template <typename T> struct Widen { using type = T; };
template <typename T> using Wide = typename Widen<T>::type;
template <typename T> struct Widen<const T> { using type = const Wide<T>; };
template <typename T> struct Widen<T*> { using type = Wide<T>*; };
template <typename T, decltype(sizeof(0)) N> struct Widen<T[N]> { using type = Wide<T>[N]; };
template <typename T, decltype(sizeof(0)) N> struct Widen<const T[N]> { using type = const Wide<T>[N]; };
