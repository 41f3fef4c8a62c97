// What a proof that threads keep to their own elements needs of the launch.
import { type Ownership } from '@kerngrad/analysis';
import { TRUE, createBuilder } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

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
