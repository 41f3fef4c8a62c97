// A lattice Boltzmann step on a periodic plane. Each cell collides what streams in.
__global__ void lattice(int nx, int nz, const float* x, float* y) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
  if (ix >= nx || iz >= nz) return;
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cz[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  float f[9], density = 0, u = 0, v = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = x[(q * nz + (iz - cz[q] + nz) % nz) * nx + (ix - cx[q] + nx) % nx];
    density += f[q], u += cx[q] * f[q], v += cz[q] * f[q];
  }
  u /= density, v /= density;
  for (int q = 0; q < 9; q++) {
    const float along = cx[q] * u + cz[q] * v, weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
    const float rest = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
    y[(q * nz + iz) * nx + ix] = f[q] + 1.2f * (rest - f[q]);
  }
}
