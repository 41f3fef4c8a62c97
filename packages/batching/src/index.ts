import { blockUniformity, isCollective } from '@kerngrad/analysis';
import { allOps, contains, invariant, mapFunctions, operandOf, refuse, regionOf } from '@kerngrad/ir';
import type { Companion, Func, Module, PackPlace, Parameter } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { createReplicator } from './replicate';
import type { Spread } from './spread';

interface Axis {
  readonly name: PackPlace['axis'];
  readonly sizeIn: (companion: Companion) => number | undefined;
  readonly isPacked: (param: Parameter, companion: Companion) => boolean;
  readonly check: (module: Module, func: Func, spread: Spread) => void;
}

function replicateAlong(module: Module, { name, sizeIn, isPacked, check }: Axis): Module {
  // The options give every companion that has this axis the same size.
  const [size] = module.functions.flatMap(({ companion }) => (companion && sizeIn(companion)) ?? []);
  if (size === undefined) return module;
  const { spreadOf, replicate, callees } = createReplicator(module, name, size);
  const changed = mapFunctions(module, (func) => {
    const { companion } = func;
    if (!companion?.public || sizeIn(companion) === undefined) return func;
    const packed = func.params.map((param) => isPacked(param, companion));
    check(module, func, spreadOf(func, packed));
    return replicate(func, packed);
  });
  return { ...changed, functions: [...changed.functions, ...callees.values()] };
}

function checkBatch(module: Module, func: Func, { values, clashes }: Spread): void {
  for (const { op, place } of clashes) {
    const { name, space } = place.root;
    refuse(
      op.location,
      `what is written to '${name}' differs between the members of the batch, but they share '${name}'`,
      space === 'global' ? 'Write to a parameter instead.' : `Name '${name}' in --batch too.`,
    );
  }
  // Threads that skip one member's barrier would meet the others at the next member's.
  const isUniform = blockUniformity(module, func);
  for (const op of allOps(func.body).filter((each) => each.regions.length > 0 && contains(each, isCollective))) {
    const conditions = op.kind === 'if' ? [operandOf(op)] : regionOf(op).yields;
    if (conditions.every((condition) => !values.has(condition) || isUniform(condition))) continue;
    refuse(
      op.location,
      'which threads cooperate here differs between the members of the batch',
      'Move the barrier or the shuffle out of this condition, or launch once for each value.',
    );
  }
}

export const batch: Pass = {
  name: 'batch',
  description: 'Repeats what depends on the parameters in --batch, and nothing else, for each of their values',
  stage: 'primal',
  needs: ['companions'],
  provides: ['batch'],
  run: (module) =>
    replicateAlong(module, {
      name: 'batch',
      sizeIn: (companion) => companion.batch?.size,
      isPacked: ({ name, shadow }, companion) =>
        !shadow?.isGlobal && companion.batch?.parameters.includes(shadow?.of ?? name) === true,
      check: checkBatch,
    }),
};

export const widen: Pass = {
  name: 'widen',
  description: 'Repeats what depends on the shadows, and nothing else, for each direction of --width',
  stage: 'derivative',
  needs: ['tangent'],
  provides: ['width'],
  run: (module) =>
    replicateAlong(module, {
      name: 'width',
      sizeIn: ({ width }) => width,
      isPacked: ({ shadow }) => shadow !== undefined,
      check: (_module, _func, { clashes }) => invariant(clashes.length === 0, 'a derivative reaches primal memory'),
    }),
};
