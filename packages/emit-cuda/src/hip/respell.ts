// Turns the CUDA that kerngrad writes into HIP. The user's own text never comes here.

const RENAMED = new Map([
  ['__CUDACC__', '__HIPCC__'],
  ['__CUDACC_RTC__', '__HIPCC_RTC__'],
  ['__trap', '__builtin_trap'],
  ['__double2half', 'kerngrad::double_to_half'],
  ['cudaMallocHost', 'hipHostMalloc'],
  ['cudaFreeHost', 'hipHostFree'],
  ['cudaDevAttrMultiProcessorCount', 'hipDeviceAttributeMultiprocessorCount'],
]);

const STRING_OR_WORD = /"(?:\\.|[^"\\\n])*"|\w+/g;

/** HIP's runtime has CUDA's names with its own prefix. `runtime` matches those to change, and captures the rest. */
const respeller = (runtime: RegExp) => (code: string) =>
  code.replace(STRING_OR_WORD, (word) => RENAMED.get(word) ?? word.replace(runtime, 'hip$1'));

export const supportInHip: (code: string) => string = respeller(/^cuda([A-Z]\w*)$/);

/** A generated function has the source's names too, which may start as the runtime's do. */
export const inHip: (code: string) => string = respeller(
  /^cuda(Error(_t|InvalidValue|MemoryAllocation|InvalidConfiguration)|Success|Stream_t|Malloc)$/,
);

/** Settles each conditional on NVIDIA's architecture. None of them has another inside it. */
export const withBranches = (code: string, wanted: 'device' | 'portable'): string =>
  code.replace(
    /^#if.*__CUDA_ARCH__.*\n([^]*?)(?:^#else\n([^]*?))?^#endif\n?/gm,
    (_, device: string, portable: string | undefined) => (wanted === 'device' ? device : (portable ?? '')),
  );
