import { openDevice } from '@kerngrad/check';
import { differentiate, loadTarget } from '@kerngrad/compiler';
import { loadKernel } from '@kerngrad/webgpu';

export const wgsl = await loadTarget('wgsl');

/** Undefined without Dawn, or without a driver that it can use. */
export const device = await openDevice().catch(() => undefined);

export const compile = (text, options = {}) =>
  differentiate({ path: 'k.cu', text }, { target: wgsl, verifyIr: true, ...options });

/** Gives a function that launches a kernel of the output by name. */
export function launcherOf(output, on = device) {
  return async (name, shape, args) => (await loadKernel(on, output, name)).launch(shape, args);
}

export const floats = (...values) => Float32Array.from(values.flat());
export const range = (count) => Array.from({ length: count }, (_, i) => i);
