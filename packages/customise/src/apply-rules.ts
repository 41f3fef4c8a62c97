import { calleesFirst, isCollective } from '@kerngrad/analysis';
import { allOps, at, contains, createBuilder, functionById, makeOp, mapFunctions, mapOps } from '@kerngrad/ir';
import type { Func, Location, Module, Op } from '@kerngrad/ir';
import type { Pass, PassContext } from '@kerngrad/pipeline';

/** A function's qualified name, which all its overloads and instances share. */
export const ruleNameOf = ({ id }: Func): string => id.replace(/[<(].*/s, '');

/** Every name in the module that a rule could be for. */
export const namesIn = (module: Module): string[] =>
  module.functions.flatMap((func) => [
    ruleNameOf(func),
    ...allOps(func.body).flatMap((op) => (op.kind === 'primitive' ? op.name : 'operator' in op ? op.operator : [])),
  ]);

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
  stage: 'source',
  required: true,
  run(module, context) {
    function primitiveFor(func: Func, location: Location) {
      const name = ruleNameOf(func);
      if (!names.has(name)) return undefined;
      const reason = obstacle(module, func, context);
      if (reason === undefined)
        return { kind: 'primitive', name, spelling: func.spelling ?? name, effect: 'none' } as const;
      const message = `the rule for '${name}' is not used, since ${reason}; its body is differentiated instead`;
      context.warn({ severity: 'warning', message, location, remedy: 'Give it a tangent and an adjoint instead.' });
      return undefined;
    }

    function replaceCall(op: Op): Op {
      const primitive = op.kind === 'call' && primitiveFor(functionById(module, op.callee), op.location);
      return primitive ? makeOp({ ...primitive, operands: op.operands, results: op.results }, op.location) : op;
    }

    return mapFunctions(module, (func) => {
      const own = module.entries.includes(func.id) && primitiveFor(func, func.location);
      if (!own) return { ...func, body: mapOps(func.body, replaceCall) };
      const b = createBuilder(func.location);
      const operands = func.params.map(({ value }) => value);
      return { ...func, body: b.region(() => [b.value({ ...own, operands }, at(func.body.yields, 0).type)]) };
    });
  },
});
