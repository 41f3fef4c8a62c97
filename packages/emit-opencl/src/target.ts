import { UNSIGNED, type Target } from '@kerngrad/ir';

/** Devices differ, and a driver reports what a kernel needs beyond its own. The warps are those of the source. */
export const OPENCL: Target = {
  name: 'OpenCL',
  warpSize: 32,
  maskType: UNSIGNED,
  emulatesWarps: true,
  guardsPrimal: true,
  maxBlockThreads: 1024,
  staticSharedBytes: 48 * 1024,
  parameterBytes: 4096,
  localBytes: 512 * 1024,
  widestAccessBytes: 0,
  maxRegisters: 255,
  registerLimits: [{ registers: 255, maxLiveWords: Infinity }],
};
