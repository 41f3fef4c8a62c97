import { floatPressure, isBlockBarrier } from '@kerngrad/analysis';
import { LARGEST_BLOCK, contains, functionById, mapFunctions } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';

/** A block of 1024 threads leaves each 64 registers. Past this estimate, holding a kernel to that spills heavily. */
const MOST_WORDS = 72;

export const boundLaunches: Pass = {
  name: 'bound-launches',
  description:
    'Holds a companion to the registers of the largest block, where that is cheap or the block size is fixed',
  run: (module) =>
    mapFunctions(module, (func) => {
      if (func.kind !== 'kernel' || !func.companion || func.launchBounds) return func;
      // The caller of a kernel with barriers cannot choose smaller blocks.
      const hasFixedBlock = contains(functionById(module, func.companion.primal).body, isBlockBarrier);
      return hasFixedBlock || floatPressure(module, func) <= MOST_WORDS
        ? { ...func, launchBounds: [LARGEST_BLOCK] }
        : func;
    }),
};
