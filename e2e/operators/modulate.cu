// x * (1 + scale) + shift, with a scale and a shift for each sample and channel, as in a diffusion transformer.
// x is (samples, tokens, width), and width is a multiple of 4. The grid is (tokens, samples).
__global__ void modulate(int width, const float* x, const float* scale, const float* shift, float* y) {
  const size_t row = ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * width;
  const float4* in = reinterpret_cast<const float4*>(x + row);
  const float4* scales = reinterpret_cast<const float4*>(scale + blockIdx.y * width);
  const float4* shifts = reinterpret_cast<const float4*>(shift + blockIdx.y * width);
  float4* out = reinterpret_cast<float4*>(y + row);
  for (int i = threadIdx.x; i < width / 4; i += blockDim.x) {
    const float4 v = in[i], a = scales[i], b = shifts[i];
    out[i] = make_float4(v.x * (1.0f + a.x) + b.x, v.y * (1.0f + a.y) + b.y, v.z * (1.0f + a.z) + b.z,
                         v.w * (1.0f + a.w) + b.w);
  }
}
