import { functionById, misuse } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { markActivity } from './mark-activity';
import { checkBatchNames, requestedOf } from './requests';
import { checkNames, rolesOf } from './roles';
import { declareCompanion } from './signature';

export const declareCompanions: Pass = {
  name: 'declare-companions',
  description: 'Gives each requested function a companion per mode, with the signature that its roles imply',
  needs: ['flat'],
  provides: ['companions'],
  run(module, { options, warn }) {
    const entries = module.entries.map((id) => functionById(module, id));
    checkNames(module, entries, options);
    checkBatchNames(entries, options);
    const companions = entries.flatMap((func) => {
      const roles = rolesOf(module, func, options);
      const lacks = !roles.some((role) => role.independent)
        ? '--wrt'
        : !roles.some((role) => role.outputs.length > 0)
          ? '--of'
          : undefined;
      if (!lacks)
        return requestedOf(func, roles, options).map((companion) =>
          declareCompanion(module, func, roles, companion, options),
        );
      const message = `'${func.name}' has no ${lacks === '--wrt' ? 'independent' : 'dependent'}`;
      const remedy = `Name one of its floating-point ${lacks === '--wrt' ? 'inputs' : 'outputs'} in ${lacks}.`;
      if (entries.length === 1) misuse(message, remedy, func.location);
      warn({ severity: 'warning', message: `${message}, and is skipped`, location: func.location, remedy });
      return [];
    });
    if (entries.length > 0 && companions.length === 0)
      misuse(
        'no function has both an independent and a dependent',
        'Name the inputs in --wrt and the outputs in --of.',
      );
    const kept = module.entries.filter((id) => companions.some(({ companion }) => companion?.primal === id));
    return { ...module, entries: kept, functions: [...module.functions, ...companions] };
  },
};

export const activity: Pass = {
  name: 'activity',
  description: 'Marks the values that are varied and useful, and gives active memory its shadow addresses',
  needs: ['companions', 'roots'],
  provides: ['activity'],
  run: markActivity,
};
