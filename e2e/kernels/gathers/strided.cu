// A 3 x 3 convolution with channels, a stride of 2 and a padding of 1.
__global__ void strided(int inputs, int outputs, int size, const float* x, const float* w, float* y) {
  const int half = (size + 1) / 2, image = blockIdx.z / outputs, out = blockIdx.z % outputs;
  const int ox = blockIdx.x * blockDim.x + threadIdx.x, oy = blockIdx.y * blockDim.y + threadIdx.y;
  if (ox >= half || oy >= half) return;
  float sum = 0;
  for (int in = 0; in < inputs; in++)
    for (int ky = 0; ky < 3; ky++)
      for (int kx = 0; kx < 3; kx++) {
        const int iy = 2 * oy + ky - 1, ix = 2 * ox + kx - 1;
        if (iy >= 0 && iy < size && ix >= 0 && ix < size)
          sum += x[((image * inputs + in) * size + iy) * size + ix] * w[((out * inputs + in) * 3 + ky) * 3 + kx];
      }
  y[((image * outputs + out) * half + oy) * half + ox] = sum;
}
