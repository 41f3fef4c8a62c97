// The CPU runner as an AMD card.
import { CPU_HEADERS, rewriteForCpu, runtimeWith } from '.';
import cooperativeGroups from './include/cooperative_groups.h';
import hipApi from './runtime/hip_api.h';
import hostApi from './runtime/host_api.h';
import wavefronts from './runtime/wavefronts.h';

/** HIP's runtime has CUDA's names with another prefix. */
function aliases(): string[] {
  const pasted = [...hostApi.matchAll(/KERNGRAD_HOST_CALL\(([A-Z]\w+)\)/g)].map(([, name]) => name);
  const spelled = [...hostApi.matchAll(/\bcuda([A-Z]\w*)/g)].map(([, name]) => name);
  const names = new Set([...spelled, ...pasted, 'MemcpyToSymbolAsync', 'MemcpyFromSymbolAsync']);
  const indices = ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'].flatMap((name) =>
    [...'xyz'].map((axis) => `#define hip${name.replace(/^./, (c) => c.toUpperCase())}_${axis} ${name}.${axis}\n`),
  );
  return [...Array.from(names, (name) => `#define hip${name} cuda${name}\n`), ...indices];
}

/** As `CPU_RUNTIME`, for wavefronts of 32 or 64 lanes. What follows it must be built with `WAVEFRONT_FLAGS`. */
export const hipRuntime = (lanes: number): string =>
  [
    `#define KERNGRAD_LANES ${lanes}\n#define KERNGRAD_BIT_COUNT unsigned\n`,
    runtimeWith(wavefronts),
    ...aliases(),
    hipApi,
  ].join('');

export const WAVEFRONT_FLAGS: readonly string[] = ['-O0', '-fsanitize-coverage=trace-pc'];

/** The groups that come before the tiles, which are made of CUDA's warps. */
const blockGroups = cooperativeGroups.slice(0, cooperativeGroups.indexOf('template <unsigned Size'));

export const hipHeaders = (): Record<string, string> => ({
  ...CPU_HEADERS,
  'kerngrad_ptx.h': '',
  'hip/hip_runtime.h': '',
  'hip/hip_runtime_api.h': '',
  'hip/hip_vector_types.h': '',
  'hip/hip_cooperative_groups.h': `${blockGroups}}\n`,
  'hip/hip_fp16.h': '#include <cuda_fp16.h>\n',
});

const ENDLESS = /\b(while\s*\(\s*(true|1)\s*\)|for\s*\(\s*;\s*;\s*\))/g;

export const rewriteForWavefronts = (hip: string): string =>
  rewriteForCpu(hip).replace(ENDLESS, 'while (kerngrad::cpu::always())');
