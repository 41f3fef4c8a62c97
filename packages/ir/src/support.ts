import type { OpSpec, Primitive, Support } from './ops';
import type { Operand } from './values';

export const HOST_COMPILER = '#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)';

/** The macro under which workspace launchers are compiled: for nvcc's host, and for the CPU runner, which imitates it. */
export const WORKSPACE_HOST = 'KERNGRAD_LAUNCHES';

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
