import { appendTo, countUses, definitions, forEachUse, isFloat, isValue, operandOf } from '@kerngrad/ir';
import type { Func, Op, Operand, Value } from '@kerngrad/ir';
import { cachedByCode } from './cache';

export const definitionsIn = cachedByCode((func) => definitions(func.body));
export const usesIn = cachedByCode((func): ReadonlyMap<Value, number> => countUses(func.body));

/** Everything that `next` leads to, the starts included. */
export function closure<T>(starts: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const reached = new Set(starts);
  for (const item of reached) for (const other of next(item)) reached.add(other);
  return reached;
}

export const definerIn = (func: Func, operand: Operand): Op | undefined =>
  isValue(operand) ? definitionsIn(func).get(operand) : undefined;

/** The operations that take each value as an operand, or yield it from a region. */
export const usersIn = cachedByCode((func: Func): ((operand: Operand) => readonly Op[]) => {
  const users = new Map<Operand, Op[]>();
  forEachUse(func.body, (operand, user) => {
    if (isValue(operand) && user) appendTo(users, operand, user);
  });
  return (operand) => users.get(operand) ?? [];
});

/** The name of an operator or of a primitive, so that `a + b` and `__fadd_rn(a, b)` are both `add`. */
export function operationOf(op: Op | undefined): string | undefined {
  if (op?.kind === 'binary' || op?.kind === 'unary') return op.operator;
  return op?.kind === 'primitive' ? op.name : op?.kind;
}

/** The number that an operand is, even where it passes through a 16-bit type, which is never folded. */
export function numberIn(func: Func, operand: Operand): number | undefined {
  if (operand.kind === 'constant') return Number(operand.value);
  const op = definerIn(func, operand);
  return op?.kind === 'convert' && isFloat(operand.type) ? numberIn(func, operandOf(op)) : undefined;
}
