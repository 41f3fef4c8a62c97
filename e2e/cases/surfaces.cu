// Reads and writes of surfaces. Their derivatives are in plain arrays.

// defaults { grid: 1, block: 32, probes: false }

// case { wrt: ['line'], of: ['y'], block: 6, args: { 'line.width': 4, 'line.texels': '1,3,7,15', y: '[6]' },
//   gradient: { 'line.texels': '3,6,14,31' } }
__global__ void edges(cudaSurfaceObject_t line, float* y) {
  const int x = 4 * ((int)threadIdx.x - 1);
  y[threadIdx.x] = surf1Dread<float>(line, x, cudaBoundaryModeZero) * surf1Dread<float>(line, x, cudaBoundaryModeClamp);
  if (x < 0 || x >= 16) y[threadIdx.x] = surf1Dread<float>(line, x, cudaBoundaryModeClamp);
}

__device__ float4 texel(cudaSurfaceObject_t image, int x, int y) {
  float4 value;
  surf2Dread(&value, image, x * sizeof(float4), y, cudaBoundaryModeClamp);
  return value;
}

// case { wrt: ['from', 'k'], of: ['to'], block: [8, 5], args: { k: 0.7,
//   'from.width': 7, 'from.height': 4, 'from.channels': 4, 'from.texels': '[112]', 'to.width': 7, 'to.height': 4,
//   'to.channels': 2, 'to.texels': '[56]', 'mask.width': 8, 'mask.height': 5, 'mask.texels': '[40]' } }
__global__ void blur(float k, cudaSurfaceObject_t from, cudaSurfaceObject_t to, cudaSurfaceObject_t mask) {
  const int x = threadIdx.x, y = threadIdx.y;
  const float4 left = texel(from, x - 1, y), above = texel(from, x, y - 1);
  surf2Dwrite(make_float2(k * left.x * above.w, sinf(left.y + above.z)), to, 8 * x, y, cudaBoundaryModeZero);
  surf2Dwrite(make_uchar4(x, y, left.x > 0, 63), mask, 4 * x, y);
}

// Each slice is updated in place, from the one before it.
// case { wrt: ['volume', 'rows', 'x'], of: ['volume', 'layers'], block: [4, 3], each: { modes: [['forward', 'reverse'], ['pullback']] },
//   args: { x: '[12]', 'volume.width': 4, 'volume.height': 3, 'volume.depth': 20, 'volume.texels': '[240]', 'rows.width': 4,
//   'rows.depth': 20, 'rows.layout': 1, 'rows.texels': '[80]', 'layers.width': 4, 'layers.height': 3, 'layers.depth': 20,
//   'layers.layout': 1, 'layers.texels': '[240]', depth: 20 } }
__global__ void slices(int depth, const float* x, cudaSurfaceObject_t volume, cudaSurfaceObject_t rows, cudaSurfaceObject_t layers) {
  const int i = 4 * threadIdx.x, j = threadIdx.y;
  for (int z = 1; z < depth; z++) {
    const float value = sinf(surf3Dread<float>(volume, i, j, z - 1)) * surf3Dread<float>(volume, i, j, z) + x[4 * j + threadIdx.x];
    surf3Dwrite(value, volume, i, j, z);
    surf2DLayeredwrite(value * surf1DLayeredread<float>(rows, i, z), layers, i, j, z);
  }
}

// case { wrt: ['now'], of: ['now', 'next'], block: 16,
//   args: { steps: 5, 'now.width': 16, 'now.texels': '[16]', 'next.width': 16, 'next.texels': '[16]' } }
__global__ void swapped(int steps, cudaSurfaceObject_t now, cudaSurfaceObject_t next) {
  const int x = 4 * threadIdx.x;
  for (int step = 0; step < steps; step++) {
    surf1Dwrite(sinf(surf1Dread<float>(now, 60 - x)) + 0.5f * surf1Dread<float>(now, x + 4, cudaBoundaryModeZero), next, x);
    __syncthreads();
    const cudaSurfaceObject_t old = now;
    now = next;
    next = old;
  }
}

// case { wrt: ['x'], of: ['y'], refused: "'work.texels' has no shadow" }
__global__ void through(const float* x, cudaSurfaceObject_t work, float* y) {
  surf1Dwrite(x[threadIdx.x] * x[threadIdx.x], work, 4 * threadIdx.x);
  __syncthreads();
  y[threadIdx.x] = sinf(surf1Dread<float>(work, 4 * (31 - threadIdx.x)));
}
