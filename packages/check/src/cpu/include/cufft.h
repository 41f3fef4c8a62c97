// cuFFT's transforms of contiguous arrays, as plain sums along each axis.
#pragma once
#include <complex>
#include <cuComplex.h>
#include <vector>

using cufftHandle = int;
using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
enum cufftResult { CUFFT_SUCCESS, CUFFT_NOT_SUPPORTED = 16 };
using cufftResult_t = cufftResult;
enum cufftType { CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c, CUFFT_C2C = 0x29, CUFFT_D2Z = 0x6a, CUFFT_Z2D = 0x6c, CUFFT_Z2Z = 0x69 };
constexpr int CUFFT_FORWARD = -1, CUFFT_INVERSE = 1;

namespace kerngrad::cpu::fft {
using Values = std::vector<std::complex<double>>;
struct Plan {
  std::vector<int> sizes;
  size_t count;
};
inline std::vector<Plan> plans;

inline Values along(const Values& from, size_t length, size_t step, int sign) {
  Values to(from.size()), roots(length);
  for (size_t k = 0; k < length; k++) roots[k] = std::polar(1.0, sign * 2 * M_PI * k / length);
  for (size_t i = 0; i < from.size(); i++)
    for (size_t k = i / step % length, j = 0; j < length; j++) to[i] += from[i + (j - k) * step] * roots[j * k % length];
  return to;
}

// The transform along every axis but the last, whose rows have this length.
inline Values along_outer_axes(const Plan& plan, Values values, size_t step, int sign) {
  for (size_t axis = plan.sizes.size() - 1; axis-- > 0; step *= plan.sizes[axis]) values = along(values, plan.sizes[axis], step, sign);
  return values;
}

template <class Complex> cufftResult both(cufftHandle handle, Complex* in, Complex* out, int sign) {
  const Plan& plan = plans[handle];
  Values values(plan.count);
  for (size_t i = 0; i < plan.count; i++) values[i] = {in[i].x, in[i].y};
  values = along_outer_axes(plan, along(values, plan.sizes.back(), 1, sign), plan.sizes.back(), sign);
  for (size_t i = 0; i < plan.count; i++) out[i].x = values[i].real(), out[i].y = values[i].imag();
  return CUFFT_SUCCESS;
}

template <class Real, class Complex> cufftResult to_half(cufftHandle handle, Real* in, Complex* out) {
  const Plan& plan = plans[handle];
  const size_t length = plan.sizes.back(), half = length / 2 + 1;
  const Values values = along_outer_axes(plan, along(Values(in, in + plan.count), length, 1, -1), length, -1);
  for (size_t i = 0; i < plan.count / length * half; i++)
    out[i].x = values[i / half * length + i % half].real(), out[i].y = values[i / half * length + i % half].imag();
  return CUFFT_SUCCESS;
}

template <class Real, class Complex> cufftResult from_half(cufftHandle handle, Complex* in, Real* out) {
  const Plan& plan = plans[handle];
  const size_t length = plan.sizes.back(), half = length / 2 + 1;
  Values halves(plan.count / length * half), values(plan.count);
  for (size_t i = 0; i < halves.size(); i++) halves[i] = {in[i].x, in[i].y};
  halves = along_outer_axes(plan, halves, half, 1);
  for (size_t i = 0; i < plan.count; i++)
    values[i] = i % length < half ? halves[i / length * half + i % length] : conj(halves[i / length * half + length - i % length]);
  values = along(values, length, 1, 1);
  for (size_t i = 0; i < plan.count; i++) out[i] = values[i].real();
  return CUFFT_SUCCESS;
}

inline cufftResult make(cufftHandle* handle, std::vector<int> sizes, size_t count) {
  for (int size : sizes) count *= size;
  return *handle = plans.size(), plans.push_back({sizes, count}), CUFFT_SUCCESS;
}
}  // namespace kerngrad::cpu::fft

inline cufftResult cufftPlan1d(cufftHandle* plan, int n, cufftType, int batch) { return kerngrad::cpu::fft::make(plan, {n}, batch); }
inline cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType) { return kerngrad::cpu::fft::make(plan, {nx, ny}, 1); }
inline cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType) { return kerngrad::cpu::fft::make(plan, {nx, ny, nz}, 1); }
inline cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* sizes, int* in_layout, int, int, int* out_layout, int, int, cufftType, int batch) {
  return in_layout || out_layout ? CUFFT_NOT_SUPPORTED : kerngrad::cpu::fft::make(plan, {sizes, sizes + rank}, batch);
}
inline cufftResult cufftSetStream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }
// A plan that is used after this transforms nothing.
inline cufftResult cufftDestroy(cufftHandle plan) { return kerngrad::cpu::fft::plans[plan].count = 0, CUFFT_SUCCESS; }

constexpr auto cufftExecC2C = kerngrad::cpu::fft::both<float2>;
constexpr auto cufftExecZ2Z = kerngrad::cpu::fft::both<double2>;
constexpr auto cufftExecR2C = kerngrad::cpu::fft::to_half<float, float2>;
constexpr auto cufftExecD2Z = kerngrad::cpu::fft::to_half<double, double2>;
constexpr auto cufftExecC2R = kerngrad::cpu::fft::from_half<float, float2>;
constexpr auto cufftExecZ2D = kerngrad::cpu::fft::from_half<double, double2>;
