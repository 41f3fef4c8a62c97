// The operands of `sizeof` and `decltype`, which are lowered into a scratch function for their types alone.
import type { Scope } from '../semantics/scope';
import { referenceType, type CType } from '../semantics/types';
import type { Expression } from '../syntax/ast';
import { scratchContext } from './constants';
import { declaredTypeOf } from './names';
import type { Expr } from './values';

export const unevaluated = (expression: Expression, scope: Scope): Expr =>
  scope.program.lower.expression(scratchContext(scope, expression.location), expression);

/** `decltype(expression)`. */
export function typeOfExpression(expression: Expression, scope: Scope): CType {
  const declared = declaredTypeOf(scratchContext(scope, expression.location), expression);
  if (declared) return declared;
  const expr = unevaluated(expression, scope);
  return expr.kind === 'object' && expr.category !== 'temporary'
    ? referenceType(expr.type, expr.category === 'expiring')
    : expr.type;
}
