import { contains, createBuilder, isActive, mapFunctions, mapRegions, resultOf, valueParameter } from '@kerngrad/ir';
import type { Func, Linear, Module, Op, Operand, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { forwardThroughLoop } from './jacobian';
import { expandRoots } from './roots';
import { createTransform, tangentOrZero, tangentValue, type Direction } from './transform';

export { innerTangents } from './inner-tangents';

function differentiateForward(module: Module): Module {
  const callees = new Map<Func, Func>();
  const contextFor = (func: Func) => ({ b: createBuilder(func.location), module, tangentOf });

  function differentiate(func: Func): Func {
    const context = contextFor(func);
    const direction: Direction = { suffix: '_d', tangents: new Map(), reaches: () => true };
    const transform = createTransform(context, [direction]);
    const params = func.params.flatMap((param) => {
      if (!param.value.active) return [param];
      const tangent = tangentValue(param.value, direction.suffix);
      direction.tangents.set(param.value, tangent);
      return [{ ...param, value: transform.define(param.value) }, valueParameter(tangent)];
    });
    const returned = func.companion?.public ? [] : func.body.yields.filter(isActive);
    const body = context.b.region(() => [
      ...transform.visit(func.body),
      ...returned.map((value) => tangentOrZero(direction, value)),
    ]);
    return { ...func, params, body };
  }

  function tangentOf(callee: Func): string {
    const companion = { mode: 'forward', primal: callee.companion?.primal ?? callee.id, public: false } as const;
    const made = callees.get(callee) ?? {
      ...differentiate(callee),
      id: `${callee.id}_d`,
      name: `${callee.name}_d`,
      companion,
    };
    callees.set(callee, made);
    return made.id;
  }

  function inMarkedLoops(func: Func): Func {
    if (!contains(func.body, (op) => op.kind === 'loop' && op.hints.forward === true)) return func;
    const context = contextFor(func);
    const linears = new Map<Operand, Linear>();
    function visitOp(op: Op): readonly Op[] {
      const ops =
        op.kind === 'loop' && op.hints.forward
          ? context.b.block(() => forwardThroughLoop(context, op, linears)).ops
          : [mapRegions(op, visit)];
      for (const each of ops) if (each.kind === 'linear') linears.set(resultOf(each), each);
      return ops;
    }
    const visit = ({ ops, yields }: Region): Region => ({ ops: ops.flatMap(visitOp), yields });
    return { ...func, body: visit(func.body) };
  }

  const changed = mapFunctions(module, (func) => {
    if (func.companion?.mode === 'reverse') return inMarkedLoops(func);
    return func.companion?.public ? differentiate(func) : func;
  });
  return { ...changed, functions: [...changed.functions, ...callees.values()] };
}

export const tangent: Pass = {
  name: 'tangent',
  description: 'Forward mode: writes the tangents, and the loops of adjoints that were planned to run forward',
  stage: 'active',
  needs: ['linear'],
  provides: ['tangent'],
  run: (module, { warn }) => differentiateForward(expandRoots(module, warn)),
};
