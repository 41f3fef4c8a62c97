// As for CUDA, a GPU reads more than any cache holds before each timed launch. The launch then neither finds its inputs
// in the cache nor pays to write a refill back.
import code from './empty_cache.wgsl';

export const EMPTY_CACHE = { code, entryPoint: 'empty_cache', binding: 2, blocks: 2 ** 15, bytes: 2 ** 28 } as const;
