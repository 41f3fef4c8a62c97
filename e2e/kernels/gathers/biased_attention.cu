// Attention with a bias. A whole tile's scores come first, and rescale the sums once.
__global__ void biased_attention(int length, const float* q, const float* k, const float* v, const float* bias, float* y) {
  constexpr int KEYS = 32, DIM = 32;
  __shared__ float keys[KEYS * DIM], values[KEYS * DIM];
  const int head = blockIdx.y * length * DIM, row = blockIdx.x * blockDim.x + threadIdx.x;
  float mixed[DIM] = {}, top = -INFINITY, sum = 0;
  float query[DIM];
  for (int d = 0; d < DIM; d++) query[d] = row < length ? q[head + row * DIM + d] : 0.0f;
  for (int start = 0; start < length; start += KEYS) {
    for (int e = threadIdx.x; e < KEYS * DIM; e += blockDim.x) {
      const bool exists = start + e / DIM < length;
      keys[e] = exists ? k[head + start * DIM + e] : 0.0f;
      values[e] = exists ? v[head + start * DIM + e] : 0.0f;
    }
    __syncthreads();
    if (row < length) {
      float scores[KEYS], next = top;
      for (int j = 0; j < KEYS; j++) {
        float score = 0;
        for (int d = 0; d < DIM; d++) score += query[d] * keys[j * DIM + d];
        scores[j] = start + j < length ? score + bias[row * length + start + j] : -INFINITY;
        next = fmaxf(next, scores[j]);
      }
      const float decay = __expf(top - next);
      sum *= decay;
      for (int d = 0; d < DIM; d++) mixed[d] *= decay;
      for (int j = 0; j < KEYS; j++) {
        const float weight = __expf(scores[j] - next);
        sum += weight;
        for (int d = 0; d < DIM; d++) mixed[d] += weight * values[j * DIM + d];
      }
      top = next;
    }
    __syncthreads();
  }
  if (row < length)
    for (int d = 0; d < DIM; d++) y[head + row * DIM + d] = mixed[d] / sum;
}
