// Unsigned indices that sizes known only at run time wrap round, so that two iterations or two threads reach one element.

// defaults { grid: 1, block: 4, args: { n: 3, x: '[12]', y: '[64]' } }

// case { name: 'wraps', args: { stride: '1073741824 * 2' } }
// case { name: 'kept', args: { stride: 4 }, of: ['y'], with: { keepSeeds: true } }
// case { name: 'kept and wraps', args: { stride: '1073741824 * 2' }, of: ['y'], with: { keepSeeds: true },
//   fails: 'cannot keep its seeds in this launch' }
__global__ void trips_meet(int n, unsigned stride, const double* x, double* y) {
  for (int j = 0; j < n; j++) {
    unsigned i = j * stride + threadIdx.x;
    if (i < 64) y[i] = sin(x[4 * j + threadIdx.x]);
  }
}

// case { args: { n: '1073741824 * 3', stride: 1073741824 }, fails: 'an unsigned index that wraps round' }
__global__ void scaled_counter(unsigned n, unsigned stride, const double* x, double* y) {
  int k = 0;
  for (unsigned i = threadIdx.x; i < n; i += stride) y[4 * i] = sin(x[4 * k++ + threadIdx.x]);
}

// case { args: { stride: '1073741824 * 2' } }
__global__ void updates_meet(int n, unsigned stride, const double* x, double* y) {
  unsigned i = threadIdx.x;
  for (int j = 0; j < n; j++, i += stride)
    if (i < 64) y[i] = sin(y[i]) * x[4 * j + threadIdx.x];
}

// case { name: 'ends', args: { n: '1000000000 * 2 + 5' } }
// case { name: 'wraps', args: { n: '1000000000 * 4 + 5' }, fails: 'the counter of the loop at wrapping.cu:\\d+ wraps round' }
__global__ void counter_goes_round(unsigned n, const double* x, double* y) {
  double sum = 0;
  for (unsigned i = 0; i < n; i += 1000000000u) sum += sin(x[i % 11]);
  y[threadIdx.x] = sum;
}

// case { name: 'ends', args: { range: '0, 4' } }
// case { name: 'wraps', args: { range: '0, 6' }, fails: 'wraps round in the loop at wrapping.cu' }
__global__ void range_from_memory(const unsigned* range, const double* x, double* y) {
  for (unsigned j = range[0]; j < range[1]; j++) {
    unsigned i = j * 1073741824u + threadIdx.x;
    if (i < 64) y[i] = sin(y[i]) * x[j + threadIdx.x];
  }
}

// case { name: 'ends', args: { n: 4 } }
// case { name: 'wraps', args: { n: 6 }, fails: 'wraps round in the loop at wrapping.cu' }
__global__ void several_exits(unsigned n, const double* x, double* y) {
  for (unsigned j = 0; j < n; j++) {
    if (x[j] > 2) break;
    unsigned i = j * 1073741824u + threadIdx.x;
    if (i < 64) y[i] = sin(y[i]) * x[j + threadIdx.x];
  }
}

// case { args: { start: '0, 2, 2, 5, 6' } }
__global__ void sparse_rows(const unsigned* start, const double* x, double* y) {
  for (unsigned j = start[threadIdx.x]; j < start[threadIdx.x + 1]; j++) y[3 * j] = sin(y[3 * j]) * x[j];
}

// case { args: { n: 6 }, fails: 'wraps round in the loop at wrapping.cu' }
__global__ void huge_constant_stride(int n, const double* x, double* y) {
  for (int j = 0; j < n; j++) {
    unsigned i = j * 1073741824u + threadIdx.x;
    if (i < 64) y[i] = sin(y[i]) * x[j + threadIdx.x];
  }
}
