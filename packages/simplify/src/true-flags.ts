import { TRUE, at, carriedBy, isBool, isConstant, outlineOf, substitute } from '@kerngrad/ir';
import type { Func, Op, Operand, Value } from '@kerngrad/ir';

/** Finds the carried flags that start true and can only be set from one another, which `fold` cannot see. */
export function foldTrueFlags(func: Func): Func {
  const flags = new Map<Value, Op>();
  outlineOf(func.body).forEach((op) => {
    if (op.kind === 'binary' ? op.operator !== 'and' && op.operator !== 'or' : op.regions.length === 0) return;
    for (const value of op.params) if (isBool(value.type)) flags.set(value, op);
    for (const value of op.results) if (isBool(value.type)) flags.set(value, op);
  });
  const holds = (operand: Operand) => (operand.kind === 'value' ? flags.has(operand) : isConstant(operand, true));

  function follows(flag: Value, op: Op): boolean {
    if (op.kind === 'binary')
      return op.operator === 'or' ? op.operands.some(holds) : op.operator === 'and' && op.operands.every(holds);
    if (op.kind === 'if') return op.regions.every(({ yields }) => holds(at(yields, op.results.indexOf(flag))));
    return carriedBy(op).some(
      ({ param, init, next, result }) => (param === flag || result === flag) && holds(init) && holds(next),
    );
  }

  for (let size = 0; size !== flags.size;) {
    size = flags.size;
    for (const [flag, op] of flags) if (!follows(flag, op)) flags.delete(flag);
  }
  return flags.size
    ? { ...func, body: substitute(func.body, new Map([...flags.keys()].map((flag) => [flag, TRUE]))) }
    : func;
}
