// The arguments of a call or an initializer, which may be braced lists and packs.
import { expand } from '../semantics/packs';
import type { Expression } from '../syntax/ast';
import type { Context } from './context';
import { settle, type Argument } from './values';

export function lowerArgument(cx: Context, expression: Expression): Argument {
  if (expression.kind !== 'list') return cx.lower.expression(cx, expression);
  const items = expression.items
    .flatMap((item) => expand(item, cx.scope))
    .map((item) => settle(cx, lowerArgument(cx, item)));
  return { kind: 'list', items, designators: expression.designators };
}

export const lowerArguments = (cx: Context, expressions: readonly Expression[]): Argument[] =>
  expressions.flatMap((each) => expand(each, cx.scope)).map((each) => lowerArgument(cx, each));
