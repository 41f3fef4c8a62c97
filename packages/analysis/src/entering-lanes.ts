import { allOps, fullMask, isFullMask, isValue, refuse, sameOperand } from '@kerngrad/ir';
import { isWarpCollective } from './effects';
import type { Func, Operand, Target } from '@kerngrad/ir';

/** The lanes that enter a function together: a whole warp for a kernel, else those that its collectives name. */
export function knownEnteringLanes({ kind, params, body }: Func, target: Target): Operand | undefined {
  if (kind === 'kernel') return fullMask(target);
  const [first] = body.ops;
  const active = first?.kind === 'vote' && first.mode === 'active' ? first.results : [];
  const given: readonly Operand[] = [...params.map(({ value }) => value), ...active];
  const collectives = allOps(body).filter(isWarpCollective);
  const masks = collectives.flatMap(({ operands }) => operands.slice(0, 1));
  const [mask] = masks;
  if (masks.some(isFullMask)) return fullMask(target);
  if (!mask || (isValue(mask) && !given.includes(mask))) return undefined;
  // A ballot names no lane that its own mask does not.
  const voted: readonly Operand[] = collectives.flatMap((op) => (op.kind === 'vote' ? op.results : []));
  if (!masks.every((each) => sameOperand(each, mask) || voted.includes(each))) return undefined;
  // Under a branch, a fixed mask may name only the lanes that take it.
  return isValue(mask) || body.ops.some(isWarpCollective) ? mask : undefined;
}

export const enteringLanes = (func: Func, target: Target): Operand =>
  knownEnteringLanes(func, target) ??
  refuse(
    func.location,
    `cannot tell which lanes call '${func.name}' together`,
    'Differentiate the kernel that calls it.',
  );
