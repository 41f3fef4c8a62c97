// An integer in fixed point stands for a real number, so the derivative of 0 that a conversion has would be wrong.
import { appendTo, refuse } from '@kerngrad/ir';
import type { Facts } from './context';
import { find, type Node } from './graph';

/** A literal factor from here on makes fixed point of an integer of any width, as in a kernel. */
export const FINE_SCALE = 65536;

const isWide = (type = '') => /\blong\b|int64_t/.test(type);

/** Refuses a product that becomes a wide or a finely scaled integer, if an output depends on that as a number. */
export function checkFixedPoint(
  { integers, scaled }: Facts,
  isVaried: (node: Node) => boolean,
  isInfluential: (node: Node) => boolean,
): void {
  const successors = new Map<Node, Node[]>();
  for (const { from, to } of integers) appendTo(successors, find(from), find(to.node));
  for (const { from, to, location } of integers) {
    const scale = scaled.get(from);
    if (!scale || !isVaried(from) || (scale === 'unknown' && !isWide(to.type.text))) continue;
    const reached = new Set([find(to.node)]);
    for (const node of reached) for (const next of successors.get(node) ?? []) reached.add(next);
    if ([...reached].some(isInfluential))
      refuse(
        location,
        'an active number becomes an integer in fixed point, where no derivative can follow it',
        'Keep it in floating point. If a derivative of 0 is meant, convert kerngrad::stop_gradient of it.',
      );
  }
}
