// std::min, std::max and std::clamp return references, which see later writes to the argument that was chosen.
#include <algorithm>

__global__ void bound_to_a_variable(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double a = x[i], b = sin(3 * a), low = -0.5, high = 0.5;
  const double& least = std::min(a, b);
  const auto& nested = std::max(std::min(a, high), low);
  auto&& clamped = std::clamp(b, low, high);
  const double copy = std::max(a, b);
  const double& converted = double(std::max(a, b));
  a *= a;
  b = cos(b);
  y[i] = least + 2 * nested + 3 * clamped + 4 * copy + 5 * converted;
}

__device__ double square_then_add(double& changed, const double& read) {
  changed *= changed;
  return changed + read;
}

__global__ void bound_to_a_parameter(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double a = x[i], b = 0.25;
  y[i] = square_then_add(a, std::max(a, b));
}
