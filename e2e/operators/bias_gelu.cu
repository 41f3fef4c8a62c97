__device__ __forceinline__ float gelu(float v) {
  return 0.5f * v * (1.0f + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
}

// gelu(x + bias), with one bias for each column, in a grid-stride loop.
__global__ void bias_gelu(int count, int width, const float* __restrict__ x, const float* __restrict__ bias,
                          float* __restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    y[i] = gelu(x[i] + __ldg(bias + i % width));
}
