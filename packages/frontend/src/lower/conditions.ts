// The conditions of branches, loops and switches.
import type { Operand } from '@kerngrad/ir';
import { simpleName, type Condition } from '../syntax/ast';
import { located, type Context } from './context';
import { condition } from './conversions';
import { lowerExpression } from './expression';
import { lowerName } from './names';
import type { Expr } from './values';
import { declareVariables } from './variables';

/** The value of a condition, which may declare a variable in the scope of `cx`. */
export function lowerConditionValue(cx: Context, syntax: Condition): Expr {
  if (syntax.kind !== 'variables') return lowerExpression(cx, syntax);
  declareVariables(cx, syntax);
  return lowerName(cx, simpleName(syntax.declarators[0]?.name ?? '', syntax.location));
}

export const lowerCondition = (cx: Context, syntax: Condition): Operand =>
  located(cx, syntax.location, () => condition(cx, lowerConditionValue(cx, syntax)));
