import { UNSIGNED, type Target } from '@kerngrad/ir';

export const WGSL: Target = {
  name: 'WGSL',
  warpSize: 32,
  maskType: UNSIGNED,
  // A device need only allow 256 threads and 16 KB, but most allow this much on request.
  maxBlockThreads: 1024,
  staticSharedBytes: 32 * 1024,
  parameterBytes: 64 * 1024,
  localBytes: 64 * 1024,
  widestAccessBytes: 0,
  emulatesWarps: true,
  guardsPrimal: true,
  hasSubgroups: true,
  lacksDouble: true,
  // A shader cannot say how many registers it wants.
  maxRegisters: 255,
  registerLimits: [{ registers: 255, maxLiveWords: Infinity }],
};
