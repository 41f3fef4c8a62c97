/**
 * Differences would see through `stop_gradient`. In the reference it therefore records its values at the point itself,
 * and gives those back when the inputs have moved.
 */
import { scalar, type GlobalVariable } from '@kerngrad/ir';

export const RECORD_WORDS = 2 ** 18;

/** Indices into the record. Each thread has a count of its words, and the words follow those. */
export const RECORD_LAYOUT = { replays: 0, overflowed: 1, counts: 2 } as const;

export const RECORD: GlobalVariable = {
  name: 'kerngrad_record',
  type: { kind: 'array', element: scalar('unsigned'), length: RECORD_WORDS },
  space: 'device',
  location: { file: '<harness>', line: 1, column: 1 },
};

const FREEZE = `
__device__ unsigned ${RECORD.name}[${RECORD_WORDS}];
template <class T> __host__ __device__ T kerngrad_freeze(T value) {
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
  unsigned* record = ${RECORD.name};
  size_t per_block = blockDim.x * blockDim.y * blockDim.z, threads = per_block * gridDim.x * gridDim.y * gridDim.z;
  size_t block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * size_t(blockIdx.z));
  size_t count = ${RECORD_LAYOUT.counts} + block * per_block + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (size_t byte = 0; byte + 4 <= sizeof(T); byte += 4) {
    size_t word = count < ${RECORD_WORDS} ? count + threads * ++record[count] : count;
    if (word >= ${RECORD_WORDS}) record[${RECORD_LAYOUT.overflowed}] = 1;
    else if (record[${RECORD_LAYOUT.replays}]) memcpy((char*)&value + byte, record + word, 4);
    else memcpy(record + word, (char*)&value + byte, 4);
  }
#endif
  return value;
}
`;

const DEFINITION = /\bstop_gradient\s*\([^()]*?(\w+)\s*\)[^;{}()]*\{/g;

export const freezeStops = (cuda: string): string =>
  FREEZE + cuda.replace(DEFINITION, '$& return ::kerngrad_freeze($1);');
