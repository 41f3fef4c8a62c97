import { floatPressure, isBlockBarrier } from '@kerngrad/analysis';
import { allOps, functionById, mapFunctions } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';

export const boundLaunches: Pass = {
  name: 'bound-launches',
  description: 'Limits the registers of a companion, where that spills little or the block size is fixed',
  stage: 'lowered',
  run: (module, { target }) =>
    mapFunctions(module, (func) => {
      if (func.kind !== 'kernel' || !func.companion || func.launchBounds) return func;
      // The caller of a kernel with barriers cannot choose smaller blocks.
      if (allOps(functionById(module, func.companion.primal).body).some(isBlockBarrier))
        return { ...func, launchBounds: [target.maxBlockThreads] };
      const words = floatPressure(module, func);
      return { ...func, registers: target.registerLimits.find(({ maxLiveWords }) => words <= maxLiveWords)?.registers };
    }),
};
