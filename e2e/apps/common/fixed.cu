#pragma once

// An array that has no derivative. Kernels take it by value, and such parameters are passive.
struct Fixed {
  const double* values;

  __device__ double operator[](int index) const { return values[index]; }
};
