#include <cub/block/block_reduce.cuh>

constexpr int THREADS = 512;

// One group of one image a block, in NCHW. The grid is (groups, images).
__global__ void __launch_bounds__(THREADS) group_norm(int channels, int pixels, const float* x, const float* gamma,
                                                      const float* beta, float* y) {
  using BlockReduce = cub::BlockReduce<float, THREADS>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ float mean, rstd;
  const int group_channels = channels / gridDim.x;
  const int first = blockIdx.x * group_channels;
  const int count = group_channels * pixels;
  const size_t start = ((size_t)blockIdx.y * channels + first) * pixels;

  float sum = 0.0f, squares = 0.0f;
  for (int i = threadIdx.x; i < count; i += THREADS) {
    const float v = x[start + i];
    sum += v;
    squares += v * v;
  }
  sum = BlockReduce(storage).Sum(sum);
  __syncthreads();
  squares = BlockReduce(storage).Sum(squares);
  if (threadIdx.x == 0) {
    mean = sum / count;
    rstd = rsqrtf(squares / count - mean * mean + 1e-5f);
  }
  __syncthreads();

  for (int i = threadIdx.x; i < count; i += THREADS) {
    const int c = first + i / pixels;
    y[start + i] = (x[start + i] - mean) * rstd * gamma[c] + beta[c];
  }
}
