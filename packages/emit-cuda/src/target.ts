import { UNSIGNED, type Target } from '@kerngrad/ir';

/** What holds on every NVIDIA card from compute capability 7.0 on. */
export const CUDA: Target = {
  name: 'CUDA',
  warpSize: 32,
  maskType: UNSIGNED,
  maxBlockThreads: 1024,
  staticSharedBytes: 48 * 1024,
  // Since CUDA 12.1.
  parameterBytes: 32764,
  localBytes: 512 * 1024,
  widestAccessBytes: 16,
  hasGridBarrier: true,
  hasSurfaces: true,
  hasTensorCores: true,
  maxRegisters: 255,
  // A multiprocessor then holds 1024 threads, half as many, and three blocks of 128.
  registerLimits: [
    { registers: 64, maxLiveWords: 72 },
    { registers: 128, maxLiveWords: 144 },
    { registers: 168, maxLiveWords: 200 },
  ],
};
