#include <cuda_bf16.h>

// Rotary position embeddings, which turn each element of a head's first half with its partner in the second.
// x is (sequences, positions, heads, dim) and the tables are (positions, dim / 2). One token a block.
__global__ void rotary(int positions, int heads, int dim, const __nv_bfloat16* x, const float* cosine, const float* sine,
                       __nv_bfloat16* y) {
  const int half = dim / 2;
  const int position = blockIdx.x % positions;
  const size_t token = (size_t)blockIdx.x * heads * dim;
  for (int i = threadIdx.x; i < heads * half; i += blockDim.x) {
    const int head = i / half, d = i % half;
    const size_t at = token + head * dim + d;
    const float c = cosine[position * half + d], s = sine[position * half + d];
    const float a = __bfloat162float(x[at]), b = __bfloat162float(x[at + half]);
    y[at] = __float2bfloat16(a * c - b * s);
    y[at + half] = __float2bfloat16(b * c + a * s);
  }
}
