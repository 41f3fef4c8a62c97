import { shortPlace, type Operand } from '@kerngrad/ir';
import { referent, type CType } from '../semantics/types';
import type { Context } from './context';
import { initialize } from './initialize';
import { NOTHING, allocate, lvalue, value, type Expr } from './values';

export interface Choice {
  readonly test: () => Operand;
  readonly call: () => Expr;
}

/** Makes the first call whose test holds, and traps with `problem` if none does. */
export function chooseAmong(cx: Context, result: CType, choices: readonly Choice[], problem: string): Expr {
  const { b } = cx;
  const address = result.kind === 'void' ? undefined : allocate(cx, result);
  function chain([first, ...rest]: readonly Choice[]): void {
    if (!first) return void b.add({ kind: 'trap', message: `kerngrad: at ${shortPlace(b.location)}, ${problem}` });
    const taken = () => (address ? initialize(cx, result, address, [first.call()], 'copy') : first.call());
    b.branch(
      first.test(),
      b.block(taken),
      b.block(() => chain(rest)),
    );
  }
  chain(choices);
  if (!address) return NOTHING;
  if (result.kind === 'reference') return lvalue(referent(result), b.load(address));
  return result.kind === 'class'
    ? { ...lvalue(result, address), category: 'temporary' }
    : value(result, b.load(address));
}
