import { HOST_COMPILER, type Support } from '@kerngrad/ir';
import { toIdentifier } from '../text/names';

export const DYNAMIC_SHARED = 'kerngrad_dynamic_shared';

/** NVRTC has no macros for these values. */
const specialFloat = (name: string, bits: string, portable: string): Support => ({
  name,
  code: `__device__ inline float ${name}() {
#ifdef __CUDA_ARCH__
  return __int_as_float(${bits});
#else
  return ${portable};
#endif
}`,
});

export const INFINITY = specialFloat('infinity', '0x7f800000', '__builtin_huge_valf()');
export const NOT_A_NUMBER = specialFloat('not_a_number', '0x7fc00000', '__builtin_nanf("")');

export const FIELD: Support = {
  name: 'field',
  code: `// A member that appended code cannot name, by its place in the object.
template <typename Field, unsigned Offset, unsigned Size, typename Object>
__device__ inline Field& field(const volatile Object& object) {
  static_assert(sizeof(Object) == Size, "kerngrad assumed another layout for this class");
  return *(Field*)((char*)&object + Offset);
}`,
};

/** How a cold function returns several numbers. References would force the caller's variables out of registers. */
export const RESULTS: Support = {
  name: 'results',
  code: `template <int N>
struct Results {
  double values[N];
};

template <typename... T>
__device__ inline Results<sizeof...(T)> results(T... values) {
  return {{values...}};
}

template <typename... T>
__device__ inline void unpack(Results<sizeof...(T)> from, T&... to) {
  int i = 0;
  ((to = T(from.values[i++])), ...);
}`,
};

export const REQUIRE_DYNAMIC_SHARED: Support = {
  name: 'require_dynamic_shared',
  code: `// Traps if the launch gave the block too little dynamic shared memory.
__device__ inline void require_dynamic_shared(unsigned bytes, const char* kernel) {
  unsigned given = bytes;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(given));
#endif
  if (given >= bytes) return;
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
    printf("kerngrad: launch %s with %s_shared_bytes(shared_bytes) = %u bytes, not %u\\n", kernel, kernel,
           bytes, given);
  __trap();
}`,
};

/** With `-rdc=true -G` nothing is inlined, and a callee is compiled without regard to its kernel's limit. */
const CALLS_KEEP_THEIR_REGISTERS = '(defined(__CUDACC_RDC__) && defined(__CUDACC_DEBUG__))';

export const REGISTERS: Support = {
  name: 'registers',
  code: `// Limits a kernel's registers. Launch bounds do too, but make the compiler aim lower than it needs to.
#if !defined(__CUDACC__) || ${CALLS_KEEP_THEIR_REGISTERS}
#define KERNGRAD_REGISTERS(most)
#elif defined(__CUDACC_VER_MAJOR__) && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1204
#define KERNGRAD_REGISTERS(most) __maxnreg__(most)
#else
#define KERNGRAD_REGISTERS(most) __launch_bounds__(most > 64 ? 65536 / most : 1024)
#endif`,
};

export const LAUNCH_BOUNDS: Support = {
  name: 'launch_bounds',
  code: `// In a relocatable debug build, the linker rejects bounds that a callee exceeds.
#if ${CALLS_KEEP_THEIR_REGISTERS}
#define KERNGRAD_LAUNCH_BOUNDS(threads)
#else
#define KERNGRAD_LAUNCH_BOUNDS(threads) __launch_bounds__(threads)
#endif`,
};

export const AWAIT_EARLIER_GRIDS: Support = {
  name: 'await_earlier_grids',
  code: `// The primal waits for the kernels before it. A companion does so first, as they may write its shadows too.
__device__ inline void await_earlier_grids() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}`,
};

export const LAUNCH: Support = {
  name: 'launch',
  code: `${HOST_COMPILER}
// Launches a kernel, and first opts in to more dynamic shared memory than the default allows.
template <typename... Parameters>
inline cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, unsigned bytes,
                          cudaStream_t stream, Parameters... arguments) {
  if (bytes > 0) {
    cudaFuncAttributes attributes;
    cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    if (status == cudaSuccess && bytes > (unsigned)attributes.maxDynamicSharedSizeBytes)
      status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
    if (status != cudaSuccess) return status;
  }
  void* addresses[] = {(void*)&arguments..., nullptr};
  return cudaLaunchKernel(kernel, grid, block, addresses, bytes, stream);
}
#endif`,
};

/** Lets several outputs in one translation unit hold the same text. */
export const guarded = (key: string, text: string): string => {
  const macro = toIdentifier(`KERNGRAD_${key}`);
  return `#ifndef ${macro}\n#define ${macro}\n${text}\n#endif`;
};

export const printSupport = ({ name, code }: Support): string => guarded(`HAS_${name}`, code.trim());

const codeOf = (texts: readonly string[]): string => texts.join('\n').replace(/"(?:\\.|[^"\\\n])*"|\/\/.*/g, '');

/** Every name in our helpers, but those that they only call, which stay the source's choice. */
export const NAMES_IN_HELPERS = /\b[A-Za-z]\w*\b(?!\(|::)|(?<=__device__ [^(\n]*)\b[A-Za-z]\w*(?=\()/g;

export const NAMES_OF_HELPERS = /(?<=\bkerngrad::)\w+/g;

/** Keeps the source's macros, such as `#define T 256`, away from the names that `pattern` finds. */
export function hiddenFromMacros(
  texts: readonly string[],
  pattern: RegExp,
  sourceNames: ReadonlySet<string>,
): string[] {
  const names = [...new Set(codeOf(texts).match(pattern))].filter(
    // A source may include an earlier output, whose guards must go on guarding.
    (name) => sourceNames.has(name) && !name.startsWith('KERNGRAD_'),
  );
  if (names.length === 0) return [...texts];
  const forEach = (lines: (name: string) => string) => names.map(lines).join('\n');
  return [
    forEach((name) => `#pragma push_macro("${name}")\n#undef ${name}`),
    ...texts,
    forEach((name) => `#pragma pop_macro("${name}")`),
  ];
}
