#pragma once

// a / b, by the steps that nvcc takes and so with its bits, and the 1 / b that those steps pass through.
__device__ inline double divide(double a, double b, double* inverse) {
#ifdef __CUDA_ARCH__
  const auto is_moderate = [](double x) { return (__double2hiint(x) & 0x7ff00000u) - 0x27000000u < 0x32000000u; };
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(b));
  y = __hiloint2double(__double2hiint(y), 1);
  const double error = fma(-b, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  *inverse = fma(y, fma(-b, y, 1.0), y);
  const double rough = __dmul_rn(a, *inverse);
  if (is_moderate(a) && is_moderate(b)) return fma(fma(-b, rough, a), *inverse, rough);
#endif
  *inverse = 1.0 / b;
  return a / b;
}
