// Where HIP's declarations differ from CUDA's.
import { allOps, isFetch, isSurfaceAccess, refuse, type Func, type Type, type Warps } from '@kerngrad/ir';
import { isMaskedWarpFunction } from '../warps';
import { each, type Library } from './library';
import cudaWarps from './support/cuda_warps.cuh';

/** They are templates, as HIP's are, so that a source's own operators win. */
function vectorOperators(element: string, length: number): Library {
  const type = element + length;
  const fields = [...'xyzw'].slice(0, length);
  const made = (part: (field: string) => string) => `return {${fields.map(part).join(', ')}};`;
  const arithmetic = each(
    '+ - * /',
    (op) => `
template <class T = void> ${type} operator${op}(const ${type}& a, const ${type}& b) { ${made((f) => `a.${f} ${op} b.${f}`)} }
template <class T = void> ${type} operator${op}(const ${type}& a, ${element} b) { ${made((f) => `a.${f} ${op} b`)} }
template <class T = void> ${type} operator${op}(${element} a, const ${type}& b) { ${made((f) => `a ${op} b.${f}`)} }
template <class T = void> ${type}& operator${op}=(${type}& a, const ${type}& b) { ${fields.map((f) => `a.${f} ${op}= b.${f};`).join(' ')} return a; }
template <class T = void> ${type}& operator${op}=(${type}& a, ${element} b) { ${fields.map((f) => `a.${f} ${op}= b;`).join(' ')} return a; }`,
  );
  const negation = `template <class T = void> ${type} operator-(const ${type}& a) { ${made((f) => `-a.${f}`)} }`;
  return { trigger: [type, `make_${type}`], source: `${arithmetic}\n${negation}` };
}

export const hipLibraries: readonly Library[] = [
  ...['float', 'double', 'int'].flatMap((element) => [2, 3, 4].map((length) => vectorOperators(element, length))),
  {
    trigger: ['__lane_id'],
    source:
      'unsigned __lane_id() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize; }',
  },
  { trigger: ['__builtin_amdgcn_wave_barrier'], source: 'void __builtin_amdgcn_wave_barrier() { __syncwarp(); }' },
  { trigger: ['abort', '__builtin_trap'], source: 'void abort() { __trap(); } void __builtin_trap() { __trap(); }' },
  {
    trigger: /^((un)?safeAtomicAdd|atomicAddNoRet)$/,
    source: each(
      'unsafeAtomicAdd safeAtomicAdd atomicAddNoRet',
      (name) => `template <class T, class V> void ${name}(T* address, V value) { atomicAdd(address, value); }`,
    ),
  },
];

/** The prelude makes these of CUDA's warps. Those that are no templates have numbered names. */
const GROUPS = /^(coalesced|thread)_group_\d+$|^cooperative_groups::thread_block_tile<|^cub::/;

/** What HIP has no counterpart of that we could test, and what to use instead. */
function lackFor(type: Type): readonly [what: string, remedy: string] | undefined {
  if (type.kind === 'pointer') return lackFor(type.to);
  if (type.kind === 'array') return lackFor(type.element);
  if (type.kind === 'opaque' && type.role === 'random-state')
    return ['cuRAND', 'Pass random numbers in an array, or write a counter-based generator in the source.'];
  if (type.kind === 'struct' && GROUPS.test(type.name))
    return ['this group of threads', 'Use shuffles, shared memory and __syncthreads.'];
  // The halves of a `__half2` are integers in some versions of HIP, and numbers in others.
  const isNarrow =
    (type.kind === 'scalar' || type.kind === 'struct') && /^(__nv_(bfloat16|fp8)|__half2$)/.test(type.name);
  return isNarrow ? [`'${type.name}'`, 'Use __half or float.'] : undefined;
}

export function checkForHip({ params, body, location }: Func): void {
  const uses = [{ location, results: params.map(({ value }) => value) }, ...allOps(body)];
  for (const { location: place, results } of uses) {
    const lack = results.map(({ type }) => lackFor(type)).find(Boolean);
    if (lack) refuse(place, `${lack[0]} is not supported for HIP`, lack[1]);
  }
  const fetch = allOps(body).find((op) => isFetch(op) || isSurfaceAccess(op));
  if (fetch) refuse(fetch.location, 'textures and surfaces are not supported for HIP', 'Keep the texels in an array.');
}

const HEADERS: Readonly<Record<string, string>> = {
  'cuda_fp16.h': 'hip/hip_fp16.h',
  'cooperative_groups.h': 'hip/hip_cooperative_groups.h',
  'cooperative_groups/reduce.h': 'hip/hip_cooperative_groups.h',
};

export const hipHeaders = (headers: readonly string[]): string[] => [
  'hip/hip_runtime.h',
  ...headers.map((name) => HEADERS[name] ?? name),
];

/** Gives a copy of a source with these words the warps that it was read with. */
export function withWarps(copy: string, words: ReadonlySet<string>, { areWavefronts }: Warps): string {
  if (areWavefronts) return copy;
  const functions = [...words].some(isMaskedWarpFunction) ? `${cudaWarps}\n` : '';
  return functions + (words.has('warpSize') ? `#define warpSize 32\n\n${copy}\n\n#undef warpSize` : copy);
}
