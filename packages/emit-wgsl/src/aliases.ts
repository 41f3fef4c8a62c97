import { countUses, type Func, type Op, type Value } from '@kerngrad/ir';
import { cleanUp, lowerOps } from '@kerngrad/portable';

const isAliasTest = (op: Op) =>
  op.kind === 'intrinsic' && (op.name === 'require_distinct' || op.name === 'require_members_distinct');

/** Whether a kernel has a use for a parameter, beyond testing that it is not another one. */
export function needsOf(kernel: Func): (parameter: Value) => boolean {
  const uses = countUses(cleanUp(lowerOps(kernel, (_, op) => (isAliasTest(op) ? [] : undefined))).body);
  return (parameter) => uses.has(parameter);
}
