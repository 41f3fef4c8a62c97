import { STOP_GRADIENT, allOps, mapFunctions, mapOps } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { runPasses, type Pass, type PassContext } from '@kerngrad/pipeline';
import { forSecondDerivatives } from './roots';

const innerId = (id: string) => `${id}.inner`;

/** A second derivative, whose body is still the primal's, as a request for a plain tangent. */
function asTangent(func: Func): Func[] {
  const { companion } = func;
  if (!companion) return [func];
  if (companion.order !== 2) return [];
  const params = func.params.filter(({ shadow }) => !shadow || shadow.kind === 'tangent');
  return [{ ...func, params, companion: { mode: 'forward', primal: companion.primal, public: true } }];
}

/** A Newton step from a stopped value has a root's first derivative, but not its second. */
function warnOfStops(func: Func, warn: PassContext['warn']): void {
  const ops = allOps(func.body);
  // The stops that passes add go with a `linear` or an equation, which has the derivatives of every order.
  const ours = ops.flatMap((op) => (op.kind === 'linear' || op.kind === 'implicit' ? [op.location] : []));
  for (const op of ops) {
    if (op.kind !== 'primitive' || op.name !== STOP_GRADIENT || ours.includes(op.location)) continue;
    warn({
      severity: 'warning',
      message: 'the second derivative also takes this value for a constant',
      location: op.location,
      remedy: 'If a Newton step from it stands for a root, take two steps.',
    });
  }
}

function addInnerTangents(module: Module, passes: readonly Pass[], context: PassContext): Module {
  if (!module.functions.some(({ companion }) => companion?.order === 2)) return module;
  const requests = mapFunctions({ ...module, functions: module.functions.flatMap(asTangent) }, forSecondDerivatives);
  for (const func of module.functions) if (!func.companion) warnOfStops(func, context.warn);
  // The first derivatives give the same warnings.
  const quiet = { ...context, warn: () => undefined };
  const made = runPasses(requests, passes, quiet).functions;

  // The callees' tangents are ordinary functions from here on, apart from those that the first derivatives will get.
  const helpers = made.filter(({ companion }) => companion && !companion.public);
  const bodyOf = ({ body }: Func) =>
    mapOps(body, (op) =>
      op.kind === 'call' && helpers.some(({ id }) => id === op.callee) ? { ...op, callee: innerId(op.callee) } : op,
    );
  const changed = mapFunctions(module, (func) => {
    const tangent = func.companion?.order === 2 && made.find(({ id }) => id === func.id);
    return tangent ? { ...func, body: bodyOf(tangent) } : func;
  });
  const added = helpers.map((func) => ({ ...func, id: innerId(func.id), body: bodyOf(func), companion: undefined }));
  return { ...changed, functions: [...changed.functions, ...added] };
}

/**
 * A Hessian is symmetric, so the tangent of `f_b` is also the adjoint of `f_d`, with `y_b` as the seed of `y_d` and
 * `y_b_d` as that of `y`. Built that way, it gets tapes, checkpoints and sums as any other adjoint does. This pass gives
 * each second derivative the body of `f_d`, by running `passes`, which are those of forward mode.
 */
export const innerTangents = (passes: readonly Pass[]): Pass => ({
  name: 'inner-tangents',
  description: 'For --order 2: writes the tangents whose adjoints are the second derivatives',
  stage: 'primal',
  needs: ['companions', 'roots'],
  provides: ['inner-tangents'],
  run: (module, context) => addInnerTangents(module, passes, context),
});
