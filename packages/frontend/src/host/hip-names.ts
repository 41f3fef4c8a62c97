const RENAMED: Readonly<Record<string, string>> = { hipHostMalloc: 'cudaHostAlloc', hipHostFree: 'cudaFreeHost' };

/** HIP's runtime mirrors CUDA's, so the tables of the runtime have only CUDA's names. */
export const cudaName = (name: string): string =>
  Object.hasOwn(RENAMED, name) ? `${RENAMED[name]}` : name.replace(/^hip(?=[A-Z])/, 'cuda');
