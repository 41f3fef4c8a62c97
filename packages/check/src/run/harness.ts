/**
 * The program that launches kernels for `Program`. It knows nothing of types or derivatives: a request holds a
 * launch's whole memory, and the reply holds that memory afterwards. Only the platform part differs by runner.
 */

import { enumeration } from './enumeration';
import common from './include/common.h';
import cpuLaunches from './include/cpu_launches.h';
import cpuPlatform from './include/cpu_platform.h';
import gpuPlatform from './include/gpu_platform.h';
import server from './include/server.h';
import surfaceObjects from './include/surface_objects.h';
import surfaces from './include/surfaces.h';
import textureObjects from './include/texture_objects.h';
import textures from './include/textures.h';

export const REQUEST = { launch: 0, readGlobal: 1, describe: 2 } as const;
export const PLACE = { device: 0, argument: 1, firstGlobal: 2 } as const;

/** In place of a link's target: a global's pointer gets back the address that it started with. */
export const AS_INITIALISED = 2 ** 32;

/** `cudaErrorMemoryAllocation`, which a pullback gives for a buffer that is too small. */
export const TOO_SMALL = 2;

export const CPU_LAUNCHES: string = cpuLaunches;
export const SOFTWARE_TEXTURES: string = textures + surfaces;
export const CPU_PLATFORM: string = cpuLaunches + cpuPlatform;
export const GPU_PLATFORM: string = gpuPlatform;

const PROTOCOL = `namespace kerngrad::harness {\n${enumeration('Request', REQUEST)}${enumeration('Place', PLACE)}}\n`;

export const harnessFor = (platform: string): string =>
  common + platform + SOFTWARE_TEXTURES + textureObjects + surfaceObjects + PROTOCOL + server;
