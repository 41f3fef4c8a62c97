// Fits Gaussians to a picture. The kernel and its adjoint run on WebGPU, and the optimiser runs here.
import { loadKernel, type Output } from '@kerngrad/webgpu';
import { adam } from './adam';
import { SIZE } from './pictures';

const PER_SIDE = 24;
export const COUNT = PER_SIDE ** 2;

/** For the fields of the source's `Gaussian`: its centre, the logarithms of its radii, its angle and its colour. */
const RATES = [0.25, 0.25, 0.03, 0.03, 0.05, 0.01, 0.01, 0.01];

/** A grid of faint grey spots, turned every way. */
function firstGaussians(): Float32Array {
  const gap = SIZE / PER_SIDE;
  const spot = (i: number) => {
    const centre = [i % PER_SIDE, Math.floor(i / PER_SIDE)].map((place) => (place + 0.5) * gap);
    return [...centre, Math.log(0.6 * gap), Math.log(0.4 * gap), 2.4 * i, 0.15, 0.15, 0.15];
  };
  return Float32Array.from(Array.from({ length: COUNT }, (_, i) => spot(i)).flat());
}

export interface Step {
  readonly image: Float32Array;
  /** The mean squared difference from the picture. */
  readonly loss: number;
}

/** Gives the function that draws the Gaussians, and then improves them. */
export async function startFit(device: GPUDevice, output: Output, picture: Float32Array): Promise<() => Promise<Step>> {
  const splat = await loadKernel(device, output, 'splat');
  const adjoint = await loadKernel(device, output, 'splat_b');
  const shape = { grid: COUNT, block: 32 };
  const gaussians = firstGaussians();
  const descend = adam(gaussians, RATES);

  return async () => {
    const image = new Float32Array(picture.length);
    await splat.launch(shape, { size: SIZE, gaussians, image });
    const errors = image.map((value, i) => value - (picture[i] ?? 0));
    const seeds = errors.map((error) => (2 * error) / errors.length);
    const gradient = new Float32Array(gaussians.length);
    // An adjoint takes the arrays as they were before the kernel ran.
    const blank = new Float32Array(picture.length);
    await adjoint.launch(shape, { size: SIZE, gaussians, gaussians_b: gradient, image: blank, image_b: seeds });
    descend(gradient);
    return { image, loss: errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length };
  };
}
