import { mapFunctions } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { convergeAdjoint, convergePrimal, convergeTangent } from './converge';
import { moveProductsToSums } from './products';

export const converge: Pass = {
  name: 'converge',
  description: 'Makes the threads of an adjoint reach its barriers and shuffles together, even after an early return',
  stage: 'primal',
  required: true,
  provides: ['converged'],
  run: (module, { target }) =>
    mapFunctions(module, (func) => {
      if (target.emulatesWarps && func.kind === 'kernel' && !func.companion)
        return convergePrimal(module, func, target);
      if (!func.companion?.public) return func;
      return func.companion.mode === 'reverse'
        ? convergeAdjoint(module, moveProductsToSums(func), target)
        : convergeTangent(module, moveProductsToSums(func), target);
    }),
};
