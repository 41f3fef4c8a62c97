#pragma once
#include <ATen/ATen.h>
namespace at {
template <class T, class Standard = std::numeric_limits<T>> struct numeric_limits {
  __device__ static T lowest() { return Standard::lowest(); }
  __device__ static T max() { return Standard::max(); }
  __device__ static T lower_bound() { return Standard::has_infinity ? T(-Standard::infinity()) : lowest(); }
  __device__ static T upper_bound() { return Standard::has_infinity ? Standard::infinity() : max(); }
};
}
