import { WORDS_IN_LARGEST_BLOCK, floatPressure, isBlockBarrier } from '@kerngrad/analysis';
import { LARGEST_BLOCK, allOps, functionById, mapFunctions } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';

/** With 64 registers a thread, 1024 threads fit on a multiprocessor, with 128 half as many, and with 168 three blocks of 128. */
const LIMITS = [
  { registers: 64, mostWords: WORDS_IN_LARGEST_BLOCK },
  { registers: 128, mostWords: 2 * WORDS_IN_LARGEST_BLOCK },
  { registers: 168, mostWords: 200 },
] as const;

export const boundLaunches: Pass = {
  name: 'bound-launches',
  description: 'Limits the registers of a companion, where that spills little or the block size is fixed',
  stage: 'lowered',
  run: (module) =>
    mapFunctions(module, (func) => {
      if (func.kind !== 'kernel' || !func.companion || func.launchBounds) return func;
      // The caller of a kernel with barriers cannot choose smaller blocks.
      if (allOps(functionById(module, func.companion.primal).body).some(isBlockBarrier))
        return { ...func, launchBounds: [LARGEST_BLOCK] };
      const words = floatPressure(module, func);
      return { ...func, registers: LIMITS.find(({ mostWords }) => words <= mostWords)?.registers };
    }),
};
