#pragma once
#include <complex>
#include <cuda/std/cmath>

namespace cuda::std {
#include <kerngrad_complex.h>
}
