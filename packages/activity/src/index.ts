import { mapFunctions, usageError, type Func } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { guardAliases } from './alias-guard';
import { markActivity } from './mark-activity';
import { passiveByDefault } from './passive-defaults';
import { checkBatchNames, requestedOf, servedAmong } from './requests';
import { checkNames, entriesOf, returnsAddress, rolesOf } from './roles';
import { declareCompanion } from './signature';

export { optionsForPart } from './roles';

export const declareCompanions: Pass = {
  name: 'declare-companions',
  description: 'Gives each requested function a companion per mode, with the signature that its roles imply',
  stage: 'primal',
  needs: ['flat'],
  provides: ['companions'],
  run(module, { options, warn }) {
    const entries = servedAmong(entriesOf(module), options);
    checkNames(module, options);
    checkBatchNames(entries, options);
    const companions = entries.flatMap((func) => {
      const roles = rolesOf(module, func, options);
      const lacks = !roles.some((role) => role.independent)
        ? '--wrt'
        : !roles.some((role) => role.outputs.length > 0)
          ? '--of'
          : undefined;
      if (!lacks) {
        passiveByDefault(module, func, roles, options).forEach(warn);
        return requestedOf(func, roles, options).map((companion) =>
          declareCompanion(module, func, roles, companion, options),
        );
      }
      const side = lacks === '--wrt' ? 'input' : 'output';
      const message = `'${func.name}' has no ${side} to differentiate`;
      const remedy =
        lacks === '--of' && returnsAddress(func)
          ? 'A result that is a pointer or a reference gets no shadow. Return the value, or differentiate the caller.'
          : `Name one of its floating-point ${side}s in ${lacks}, or a void* that points at some, as in ${lacks} params.data.`;
      if (entries.length === 1) usageError(message, remedy, func.location);
      warn({ severity: 'warning', message: `${message}, and is skipped`, location: func.location, remedy });
      return [];
    });
    if (entries.length > 0 && companions.length === 0)
      usageError(
        'no function has both an input and an output to differentiate',
        'Name the inputs in --wrt and the outputs in --of.',
      );
    const kept = module.entries.filter((id) => companions.some(({ companion }) => companion?.primal === id));
    return { ...module, entries: kept, functions: [...module.functions, ...companions] };
  },
};

export const activity: Pass = {
  name: 'activity',
  description: 'Marks the values that are varied and useful, and gives active memory its shadow addresses',
  stage: 'primal',
  needs: ['companions', 'roots'],
  provides: ['activity'],
  run: markActivity,
};

export const guardArguments: Pass = {
  name: 'guard-arguments',
  description: 'Traps where an input and an output are one array, unless the companion is right for that',
  stage: 'lowered',
  required: true,
  run(module, { target }) {
    const checkers: Func[] = [];
    const guarded = mapFunctions(module, (func) => {
      const { companion } = func;
      // The passes took its arrays to be distinct too, and so it is right wherever its tangent is.
      if (target.guardsPrimal && module.entries.includes(func.id))
        return guardAliases(module, func, { mode: 'forward', primal: func.id, public: false }, checkers);
      if (!companion?.public) return func;
      return guardAliases(module, func, companion, checkers);
    });
    return { ...guarded, functions: [...checkers, ...guarded.functions] };
  },
};
