import { calleesFirst, isCollective } from '@kerngrad/analysis';
import { contains, functionById, makeOp, mapFunctions, mapOps, type Func, type Module, type Op } from '@kerngrad/ir';
import type { Pass, PassContext } from '@kerngrad/pipeline';

/** Why a rule cannot stand for the function, if it cannot. */
function obstacle(module: Module, func: Func, { options }: PassContext): string | undefined {
  const { params, body, spelling } = func;
  const isNumeric = [...params.map(({ value }) => value), ...body.yields].every(({ type }) => type.kind === 'scalar');
  if (!isNumeric || body.yields.length !== 1) return 'it does not map numbers to a number';
  if (spelling === undefined) return 'generated code cannot call it';
  const isFixed = (name: string) =>
    module.globals.some((global) => global.name === name && global.space === 'constant') &&
    !options.wrt?.some((each) => name.endsWith(each.replace(/^::|\..*/g, '')));
  const isHiddenInput = (op: Op) =>
    isCollective(op) || (op.kind === 'alloc' && op.space !== 'private') || (op.kind === 'global' && !isFixed(op.name));
  const depends = calleesFirst(module, [func]).some((each) => contains(each.body, isHiddenInput));
  return depends ? 'it uses more than its arguments' : undefined;
}

/** Makes a function that has a body, and also a rule of the user's, as opaque as one that is only declared. */
export const applyRules = (names: ReadonlySet<string>): Pass => ({
  name: 'apply-rules',
  description: "Lets a plugin's rule take the place of a function's body",
  run: (module, context) =>
    mapFunctions(module, (func) => ({
      ...func,
      body: mapOps(func.body, (op) => {
        if (op.kind !== 'call') return op;
        const callee = functionById(module, op.callee);
        const name = [...callee.namespace.filter(Boolean), callee.name].join('::');
        if (!names.has(name)) return op;
        const reason = obstacle(module, callee, context);
        const { operands, results, location } = op;
        if (reason === undefined) {
          const spelling = callee.spelling ?? name;
          return makeOp({ kind: 'primitive', name, spelling, effect: 'none', operands, results }, location);
        }
        const message = `the rule for '${name}' is not used, since ${reason}; its body is differentiated instead`;
        context.warn({ severity: 'warning', message, location });
        return op;
      }),
    })),
});
