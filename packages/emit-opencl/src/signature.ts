// A host sets a kernel's arguments by position, so they must not depend on what an optimisation has removed.
import { EMPTY_REGION, makeOp, newValue, pointerTo, scalar, sharedCopiesIn, type Parameter } from '@kerngrad/ir';
import { isDynamicShared, type LegalKernel } from '@kerngrad/portable';

/** The kernel with all the globals of its primal, in their order, and with every copy of the dynamic shared memory. */
export function withFullSignature(kernel: LegalKernel, primal: LegalKernel): LegalKernel {
  const { func, origin } = kernel;
  const globalsOf = ({ func, sources }: LegalKernel) =>
    func.params.flatMap((param) => {
      const source = sources.get(param.value);
      return source && source.parameter === undefined ? [[source.variable, { param, source }] as const] : [];
    });
  // A later entry keeps the place of an earlier one with its key.
  const globals = [...new Map([...globalsOf(primal), ...globalsOf(kernel)]).values()];
  const isGlobal = (param: Parameter) => globals.some((each) => each.param === param);
  const params = func.params.filter((param) => !isGlobal(param)).toSpliced(-1, 0, ...globals.map(({ param }) => param));
  const sources = new Map([...kernel.sources, ...globals.map(({ param, source }) => [param.value, source] as const)]);

  const copies = origin.companion ? sharedCopiesIn({ ...origin, body: EMPTY_REGION }) : 1;
  const missing = origin.usesDynamicShared ? copies - func.body.ops.filter(isDynamicShared).length : 0;
  const unused = Array.from({ length: missing }, () =>
    makeOp(
      { kind: 'alloc', space: 'dynamic-shared', results: [newValue(pointerTo(scalar('char')), 'unused')] },
      func.location,
    ),
  );
  return { ...kernel, sources, func: { ...func, params, body: { ...func.body, ops: [...func.body.ops, ...unused] } } };
}
