import { scalar, type Target } from '@kerngrad/ir';
import type { Backend } from '../backend';
import { emitCuda } from '../emit';
import { manifestOf, type Manifest } from '../manifest';
import { emitProgram } from '../program';
import { inHip } from './respell';
import { AMD } from './vendor';

/** What holds on AMD's cards from gfx9 on. */
const HIP: Target = {
  name: 'HIP',
  warpSize: 64,
  leastWarpSize: 32,
  maskType: scalar('unsigned long long'),
  maxBlockThreads: 1024,
  staticSharedBytes: 64 * 1024,
  parameterBytes: 4096,
  // What a wavefront of 64 can have is a little under 8 MiB.
  localBytes: 127 * 1024,
  widestAccessBytes: 16,
  maxRegisters: 256,
  // The limit under which a compute unit of gfx90a holds a block of 1024 threads.
  registerLimits: [{ registers: 128, maxLiveWords: 144 }],
};

const withHipTypes = (manifest: Manifest): Manifest =>
  JSON.parse(JSON.stringify(manifest), (key, value: unknown) =>
    key === 'type' && typeof value === 'string' ? inHip(value) : value,
  ) as Manifest;

export const hipBackend: Backend = {
  name: 'hip',
  target: HIP,
  architecture: 'gfx90a',
  emit: (module, options) => ({ code: emitCuda(module, options, AMD), manifest: withHipTypes(manifestOf(module)) }),
  emitProgram: (program, options) => emitProgram(program, options, AMD),
};
