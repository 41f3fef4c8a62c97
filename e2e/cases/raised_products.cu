// Products of matrices and convolutions with channels. Their pullbacks see through the tiles, and tile afresh.

// defaults { modes: ['pullback'], path: 'raised', of: ['c'], block: [16, 16], args: { m: 21, n: 37, k: 19, b: '[k * n]' } }

// case { wrt: ['a', 'b', 'bias'], grid: [3, 2, 2], args: { a: '[2 * m * k]', bias: '[n]', c: '[2 * m * n]' } }
__global__ void layer(int m, int n, int k, const double* a, const double* b, const double* bias, double* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  double sum = bias[column];
  for (int i = 0; i < k; i++) sum += a[(blockIdx.z * m + row) * k + i] * b[column * k + i];
  c[(blockIdx.z * m + row) * n + column] = sum / (1 + exp(-sum));
}

// defaults { modes: ['pullback'], path: 'raised', wrt: ['x', 'w'], of: ['y'] }

// case { source: '../kernels/gathers/strided.cu', modes: ['pullback'], path: 'raised', each: { size: [7, 8] } }

// case { grid: 'ceil(6 * count * count / 32)', each: { stride: [1, 2, 3], pad: [0, 1] },
//   args: { images: 2, inputs: 2, outputs: 3, size: 9, window: 3, count: 'floor((size + 2 * pad - window) / stride) + 1',
//   x: '[4 * size * size]', w: '[54]', y: '[6 * count * count]' } }
__global__ void any_stride(int images, int inputs, int outputs, int size, int count, int window, int stride, int pad,
                           const double* x, const double* w, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= images * outputs * count * count) return;
  const int ox = i % count, oy = i / count % count, out = i / (count * count) % outputs;
  const int image = i / (count * count * outputs);
  double sum = 0;
  for (int in = 0; in < inputs; in++)
    for (int ky = 0; ky < window; ky++)
      for (int kx = 0; kx < window; kx++) {
        const int iy = oy * stride + ky - pad, ix = ox * stride + kx - pad;
        if (iy < 0 || iy >= size || ix < 0 || ix >= size) continue;
        sum += x[((image * inputs + in) * size + iy) * size + ix] * w[((out * inputs + in) * window + ky) * window + kx];
      }
  y[i] = fmax(sum, 0.1 * sum);
}

// defaults { modes: ['pullback'], path: 'raised' }

// case { source: '../kernels/gathers/naive_product.cu' }
// case { source: '../kernels/gathers/naive_product.cu', name: 'in large tiles, and in chunks', args: { m: 66, n: 270, k: 65 } }
// case { source: '../kernels/gathers/tiled_product.cu', probes: false }
// case { source: '../kernels/gathers/register_product.cu', wrt: ['a', 'b', 'c', 'alpha', 'beta'], probes: false }
