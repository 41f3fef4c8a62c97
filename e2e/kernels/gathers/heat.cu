// A step of conduction in a cube, which is periodic along two axes and insulated along the third.
__global__ void heat(int n, const float* kappa, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z;
  if (i >= n || j >= n) return;
  auto at = [&](int a, int b, int c) { return x[(c * n + b) * n + a]; };
  const float around = at((i + 1) % n, j, k) + at((i + n - 1) % n, j, k) + at(i, (j + 1) % n, k) +
                       at(i, (j + n - 1) % n, k) + at(i, j, max(k - 1, 0)) + at(i, j, min(k + 1, n - 1));
  y[(k * n + j) * n + i] = at(i, j, k) + kappa[(k * n + j) * n + i] * (around - 6 * at(i, j, k));
}
