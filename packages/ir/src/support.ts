import type { Builder } from './builder';
import type { OpSpec, Primitive, Support } from './ops';
import type { Type } from './types';
import type { Operand, Value } from './values';

/** A call of one of our C++ helpers: the function that `support` is named after, unless `name` picks another in it. */
export const supportCall = (
  support: Support,
  effect: Primitive['effect'],
  operands: readonly Operand[],
  name = support.name,
): OpSpec => ({
  kind: 'primitive',
  name,
  spelling: `kerngrad::${name}`,
  effect,
  support,
  operands,
});

export const callSupport = (
  b: Builder,
  support: Support,
  effect: Primitive['effect'],
  operands: readonly Operand[],
  type: Type,
): Value => b.value(supportCall(support, effect, operands), type);
