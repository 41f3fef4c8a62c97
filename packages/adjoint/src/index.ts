import {
  at,
  cloneRegion,
  createBuilder,
  mapFunctions,
  suffixed,
  valueParameter,
  withActivity,
  withName,
  withOrigin,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Operand, Parameter, Region, Target, Value } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { adjointValue, always, collect, contribute, maskedValue, type Adjoints } from './contributions';
import { markForward } from './forward-sweep';
import { keepSeedsIn } from './keep-seeds';
import { checkNarrowSeeds } from './narrow-seeds';
import type { AdjointOf, CalleeAdjoint } from './reverse-call';
import { createReverser } from './reverse-sweep';
import { withPrimalWrites } from './with-primal';
import { guardWrapping } from './wrap-guard';

const isPublicAdjoint = ({ companion }: Func) => companion?.mode === 'reverse' && companion.public;

/** In a second derivative, the adjoint of `t_d` is what the user knows as `t_b`, and that of `t` is `t_b_d`. */
function secondOrderName({ name, type, origin }: Value): string | undefined {
  const isPrimal = origin !== undefined && type.kind !== 'pointer';
  return isPrimal ? name : name?.replace(/(_d)?_b$/, (_, tangent) => (tangent ? '_b' : '_b_d'));
}

/** The function with a finished body, in which nothing is marked active any more. */
function finished(func: Func, params: readonly Parameter[], body: Region): Func {
  const passive = (value: Value) => withActivity(value, undefined);
  const local = (value: Value) =>
    func.companion?.order === 2 ? withName(passive(value), secondOrderName(value)) : passive(value);
  const renewed = params.map((param) => ({ ...param, value: passive(param.value) }));
  return {
    ...func,
    params: renewed,
    body: cloneRegion(body, new Map(params.map(({ value }, i) => [value, at(renewed, i).value])), local),
  };
}

/** Numbers the primal's values, so that later passes can tell which of a loop's several copies compute the same. */
function withOrigins(func: Func): Func {
  if (func.companion?.mode !== 'reverse') return func;
  let origin = 0;
  return { ...func, body: cloneRegion(func.body, new Map(), (value) => withOrigin(value, origin++)) };
}

function differentiateInReverse(module: Module, target: Target): Module {
  const callees = new Map<string, CalleeAdjoint>();
  const added: Func[] = [];

  function bodyOf(
    func: Func,
    isSecondOrder: boolean,
    adjoints: Adjoints,
    yields: (b: Builder) => Operand[] = () => [],
  ): Region {
    const b = createBuilder(func.location);
    const ofCallee: AdjointOf = (callee, seeded) => adjointOf(callee, seeded, isSecondOrder);
    return b.region(() => {
      withPrimalWrites(b, module, func, target, (early) =>
        createReverser(b, module, ofCallee, early, isSecondOrder)(markForward(module, func, early), adjoints),
      );
      return yields(b);
    });
  }

  function adjointOf(callee: Func, seeded: readonly boolean[], isSecondOrder: boolean): CalleeAdjoint {
    const id = `${callee.id}_b${isSecondOrder ? '_d' : ''}[${seeded.map(Number).join('')}]`;
    const known = callees.get(id);
    if (known) return known;
    const adjoints: Adjoints = new Map();
    const seeds = callee.body.yields.flatMap((result, i) => {
      if (!seeded[i]) return [];
      const value = withName(adjointValue(result), (seeded.length > 1 && suffixed(result, '_b')) || 'result_b');
      contribute(adjoints, result, always(value));
      return [value];
    });
    const outputs: number[] = [];
    const body = bodyOf(callee, isSecondOrder, adjoints, (b) =>
      callee.params.flatMap(({ value }, index) => {
        const total = collect(b, adjoints, value);
        if (!total) return [];
        outputs.push(index);
        return [maskedValue(b, total)];
      }),
    );
    added.push(
      finished({ ...callee, id, name: `${callee.name}_b` }, [...callee.params, ...seeds.map(valueParameter)], body),
    );
    callees.set(id, { id, outputs });
    return { id, outputs };
  }

  const changed = mapFunctions(module, (func) =>
    isPublicAdjoint(func) ? finished(func, func.params, bodyOf(func, func.companion?.order === 2, new Map())) : func,
  );
  return { ...changed, functions: [...changed.functions, ...added] };
}

export const keepSeeds: Pass = {
  name: 'keep-seeds',
  description: 'For --keep-seeds: proves that no seed has to be cleared or added to, or refuses',
  stage: 'active',
  needs: ['activity'],
  provides: ['kept-seeds'],
  run: (module) => mapFunctions(module, (func) => (isPublicAdjoint(func) ? keepSeedsIn(module, func) : func)),
};

export const narrowSeeds: Pass = {
  name: 'narrow-seeds',
  description: 'Proves that no long sum goes into the 16-bit seeds of an output, or refuses',
  stage: 'active',
  required: true,
  run: (module) => mapFunctions(module, (func) => (isPublicAdjoint(func) ? checkNarrowSeeds(module, func) : func)),
};

export const guardIndices: Pass = {
  name: 'guard-indices',
  description: 'Traps on a launch whose sizes wrap round an index that an adjoint takes to be new on every iteration',
  stage: 'active',
  required: true,
  run: (module) => mapFunctions(module, (func) => (isPublicAdjoint(func) ? guardWrapping(module, func) : func)),
};

export const adjoint: Pass = {
  name: 'adjoint',
  description: 'Reverse mode: writes the adjoints, and leaves open what is stored and how sums reach memory',
  stage: 'active',
  needs: ['linear', 'converged', 'tangent'],
  provides: ['adjoint'],
  run: (module, { target }) => differentiateInReverse(mapFunctions(module, withOrigins), target),
};
