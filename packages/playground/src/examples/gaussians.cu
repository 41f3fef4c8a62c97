struct Gaussian {
  float x, y, log_width, log_height, angle;
  float red, green, blue;
};

// Each block adds one Gaussian to the pixels near it.
__global__ void splat(int size, const Gaussian* gaussians, float* image) {
  const Gaussian g = gaussians[blockIdx.x];
  const float width = expf(g.log_width), height = expf(g.log_height);
  const float c = cosf(g.angle), s = sinf(g.angle);

  const int reach = min(int(3 * fmaxf(width, height)) + 1, size);
  const int side = 2 * reach + 1;
  for (int i = threadIdx.x; i < side * side; i += blockDim.x) {
    const int column = int(g.x) - reach + i % side;
    const int row = int(g.y) - reach + i / side;
    if (column < 0 || column >= size || row < 0 || row >= size) continue;

    const float dx = column + 0.5f - g.x, dy = row + 0.5f - g.y;
    const float u = (c * dx + s * dy) / width;
    const float v = (c * dy - s * dx) / height;
    const float weight = expf(-0.5f * (u * u + v * v));

    float* pixel = image + 3 * (row * size + column);
    atomicAdd(&pixel[0], weight * g.red);
    atomicAdd(&pixel[1], weight * g.green);
    atomicAdd(&pixel[2], weight * g.blue);
  }
}
