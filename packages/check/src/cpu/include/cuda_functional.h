#pragma once
#include <cuda/std/functional>
namespace cuda {
#include <kerngrad_maximum.h>
template <class A, class B> std::common_type_t<A, B> ceil_div(A a, B b) { return a / b + (a % b != 0); }
}
