// Texture fetches. Coordinates are multiples of 1/16 of a texel, so that a product of two weights is exact in 8 bits.

// defaults { grid: 1, block: 32, wrt: ['image', 'x'], tolerance: 1e-4 }

// case { args: { 'image.width': 4, 'image.linear': 1, 'image.address': 1, 'image.texels': '1,3,7,15', x: '0.75,2.25,-3,9',
//   y: '[4]' }, block: 4, gradient: { 'image.texels': '1.75,0.5,0.75,1', x: '2,4,0,0' } }
// case { name: 'border', args: { 'image.width': 4, 'image.linear': 1, 'image.address': 3, 'image.texels': '1,3,7,15',
//   x: '0.25,3.75,-3,9', y: '[4]' }, block: 4, gradient: { 'image.texels': '0.75,0,0,0.75', x: '1,-15,0,0' } }
// case { name: 'wrap', args: { 'image.width': 4, 'image.linear': 1, 'image.normalized': 1, 'image.texels': '1,3,7,15',
//   x: '1/16,-11/16', y: '[2]' }, block: 2, gradient: { 'image.texels': '1,0.75,0,0.25', x: '-56,8' } }
// case { name: 'mirror', args: { 'image.width': 4, 'image.linear': 1, 'image.normalized': 1, 'image.address': 2,
//   'image.texels': '1,3,7,15', x: '19/16,-3/16', y: '[2]' }, block: 2, gradient: { 'image.texels': '0.75,0.25,0.25,0.75', x: '-32,-8' } }
__global__ void line(cudaTextureObject_t image, const float* x, float* y) {
  y[threadIdx.x] = tex1D<float>(image, x[threadIdx.x]);
}

__device__ float shade(cudaTextureObject_t image, float u, float v) {
  const float4 texel = tex2D<float4>(image, u, v);
  return texel.x * texel.y + sinf(texel.z) * texel.w;
}

// case { args: { 'image.width': 8, 'image.height': 4, 'image.channels': 4, 'image.texels': '[128]', 'image.address': 'mode',
//   'image.linear': 'linear', 'image.normalized': 'unit', x: '[64] (i*i*7%61*4-83)/(unit ? 64 : 16)', y: '[32]' },
//   each: { mode: [0, 1, 2, 3], linear: [0, 1], unit: [0, 1] }, probes: false }
// case { name: 'by the coordinates', wrt: ['x'], args: { 'image.width': 8, 'image.height': 4, 'image.channels': 4,
//   'image.texels': '[128]', 'image.linear': 1, x: '[64] (i*23%37*2+1)/16', y: '[32]' }, probes: false }
// case { name: 'anywhere', tolerance: 1e-2, args: { 'image.width': 8, 'image.height': 4, 'image.channels': 4,
//   'image.texels': '[128]', 'image.linear': 1, x: '[64] 0..4', y: '[32]' }, probes: false }
// case { name: 'pullback', modes: ['pullback'], args: { 'image.width': 8, 'image.height': 4, 'image.channels': 4,
//   'image.texels': '[128]', 'image.linear': 1, x: '[64] (i*23%37*2+1)/16', y: '[32]' }, probes: false }
// case { name: 'twice', with: { order: 2 }, args: { 'image.width': 8, 'image.height': 4, 'image.channels': 4,
//   'image.texels': '[128]', 'image.linear': 1, x: '[64] (i*23%37*2+1)/16', y: '[32]' }, probes: false }
__global__ void colours(cudaTextureObject_t image, const float* x, float* y) {
  y[threadIdx.x] = shade(image, x[2 * threadIdx.x], x[2 * threadIdx.x + 1]);
}

// case { wrt: ['image', 'rows', 'table', 'x'], args: { 'image.width': 5, 'image.height': 3, 'image.depth': 2, 'image.layout': 1,
//   'image.linear': 1, 'image.texels': '[30]', 'rows.width': 5, 'rows.depth': 3, 'rows.layout': 1, 'rows.linear': 1,
//   'rows.channels': 2, 'rows.texels': '[30]', 'table.width': 20, 'table.layout': 2, 'table.texels': '[20]',
//   x: '[32] (i*23%32*2+1)/16', y: '[32]' }, probes: false }
__global__ void layers(cudaTextureObject_t image, cudaTextureObject_t rows, cudaTextureObject_t table, const float* x, float* y) {
  const int t = threadIdx.x;
  float2 pair;
  tex1DLayered(&pair, rows, x[t], t % 4);
  y[t] = tex2DLayered<float>(image, x[t], x[31 - t], t % 3) * pair.x + pair.y * tex1Dfetch<float>(table, t);
}

// Parallel rays through a volume, each with its own start and direction.
// case { wrt: ['volume', 'rays'], tolerance: 2e-2, grid: 2, args: { steps: 24, 'volume.width': 9, 'volume.height': 7, 'volume.depth': 6,
//   'volume.linear': 1, 'volume.address': 3, 'volume.texels': '[378] 0..1', rays: '[384] -1..0, 1..6, 1..5, 0.4..0.5, -0.1..0.1, -0.1..0.1',
//   sinogram: '[64]' }, probes: false }
__global__ void projector(cudaTextureObject_t volume, int steps, const float* rays, float* sinogram) {
  const int ray = blockIdx.x * blockDim.x + threadIdx.x;
  const float* r = rays + 6 * ray;
  float sum = 0;
  for (int s = 0; s < steps; s++) sum += tex3D<float>(volume, r[0] + s * r[3], r[1] + s * r[4], r[2] + s * r[5]);
  sinogram[ray] = sum * norm3df(r[3], r[4], r[5]);
}

struct Scene {
  cudaTextureObject_t image;
};

// case { wrt: ['x'], refused: "needs the texture's size and modes" }
__global__ void in_a_struct(Scene scene, const float* x, float* y) { *y = tex1D<float>(scene.image, *x); }

// case { refused: 'cannot tell which texture' }
__global__ void chosen(cudaTextureObject_t image, cudaTextureObject_t other, const float* x, float* y) {
  y[threadIdx.x] = *x * tex1D<float>(threadIdx.x % 2 ? image : other, 0.5f);
}

// The remedy for the case above.
// case { block: 2, args: { 'image.width': 1, 'image.texels': '[1] 3', 'other.width': 1, 'other.texels': '[1] 5', x: '[1] 2', y: '[2]' },
//   gradient: { 'image.texels': 2, x: 8 } }
__global__ void chosen_by_a_branch(cudaTextureObject_t image, cudaTextureObject_t other, const float* x, float* y) {
  y[threadIdx.x] = *x * (threadIdx.x % 2 ? tex1D<float>(image, 0.5f) : tex1D<float>(other, 0.5f));
}

// case { refused: 'gives integers' }
__global__ void doubles_as_words(cudaTextureObject_t image, const double* x, double* y) {
  const int2 words = tex1Dfetch<int2>(image, threadIdx.x);
  y[threadIdx.x] = *x * __hiloint2double(words.y, words.x);
}
