// What a proof that threads keep to their own elements needs of the launch.
import { builtinUnknown, calleesFirst, isPosition, type Ownership, type Unknown } from '@kerngrad/analysis';
import { TRUE, allOps, createBuilder, functionById } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

/** Traps on a launch for which the proofs do not hold. */
export function launchGuard(
  func: Func,
  proofs: readonly Pick<Ownership, 'condition'>[],
  message: string,
): readonly Op[] {
  const b = createBuilder(func.location);
  return b.block(() => {
    const holds = proofs.reduce<Operand>((all, { condition }) => b.and(all, condition(b)), TRUE);
    if (holds !== TRUE) b.when(b.not(holds), () => b.add({ kind: 'trap', message }));
  }).ops;
}

/** The indices of threads and blocks that a kernel reads. A launch may have any extent along their axes. */
export function threadIndicesIn(module: Module, func: Func): Unknown[] {
  if (func.kind !== 'kernel') return [];
  return calleesFirst(module, [functionById(module, func.companion?.primal ?? '')])
    .flatMap(({ body }) => allOps(body))
    .flatMap((op) => (op.kind === 'builtin' ? builtinUnknown(op.variable, op.axis) : []))
    .filter(isPosition);
}
