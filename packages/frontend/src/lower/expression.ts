import { alignmentOf, refuse, invalid, sizeOf } from '@kerngrad/ir';
import { irType } from '../semantics/layout';
import { packNamed, repetitionScope, unfold } from '../semantics/packs';
import { resolveType } from '../semantics/resolve-type';
import { argumentType } from '../semantics/templates';
import { SIZE, referent, spellType } from '../semantics/types';
import type { Expression, ExpressionOf } from '../syntax/ast';
import { lowerArgument } from './arguments';
import { lowerCall, lowerConstruction } from './calls';
import { lowerConditional, lowerLogical } from './conditional';
import { located, type Context } from './context';
import { cast } from './conversions';
import { lowerLambda } from './lambda';
import { constantOf, lowerLiteral } from './literals';
import { isThis, lowerMember, lowerName, selfObject } from './names';
import { assign, builtinBinary, callOperator, subscript, unary } from './operators';
import { unevaluated } from './unevaluated';
import { addressOf, settle, type Expr } from './values';

function refuseKeyword({ keyword, location }: ExpressionOf<'unsupported'>): never {
  if (keyword.includes('asm'))
    refuse(location, "'asm goto' is not supported", 'Give the condition to an output, and branch on that in C++.');
  if (keyword === '<<<')
    refuse(location, 'launching a kernel from device code is not supported', 'Launch it from the host.');
  const remedy =
    keyword === 'new' || keyword === 'delete'
      ? 'Use a local array, or pass memory in.'
      : 'Remove it from the device code.';
  refuse(location, `'${keyword}' is not supported`, remedy);
}

function lowerSize(cx: Context, { operator, of, location }: ExpressionOf<'size'>): Expr {
  const type = referent(
    argumentType(of, cx.scope) ?? (of.kind === 'value' ? unevaluated(of.value, cx.scope).type : SIZE),
  );
  if (type.kind === 'class' && irType(type).kind !== 'struct')
    invalid(location, `'${spellType(type)}' is an incomplete type`);
  cx.scope.program.measured.add(irType(type));
  return constantOf(SIZE, (operator === 'sizeof' ? sizeOf : alignmentOf)(irType(type)));
}

function lowerBinary(cx: Context, expression: ExpressionOf<'binary'>): Expr {
  // A loop over the left operands, which may be thousands.
  const isPlain = (each: Expression): each is ExpressionOf<'binary'> =>
    each.kind === 'binary' && !['&&', '||', ','].includes(each.operator);
  const chain: ExpressionOf<'binary'>[] = [];
  let first: Expression = expression;
  for (; isPlain(first); first = first.left) chain.push(first);
  return chain.reduceRight(
    (sofar, { operator, right: next, location }) => {
      return located(cx, location, () => {
        const left = settle(cx, sofar);
        const right = lowerExpression(cx, next);
        return callOperator(cx, operator, [left, right]) ?? builtinBinary(cx, operator, left, right);
      });
    },
    lowerExpression(cx, first),
  );
}

function lowerComma(cx: Context, expression: ExpressionOf<'binary'>, discarded: boolean): Expr {
  const left = lowerExpression(cx, expression.left, true);
  const right = lowerExpression(cx, expression.right, discarded && left.type.kind !== 'class');
  const hasValues = left.type.kind !== 'void' && right.type.kind !== 'void';
  return (hasValues ? callOperator(cx, ',', [left, right]) : undefined) ?? right;
}

function lowerHere(cx: Context, expression: Expression, discarded: boolean): Expr {
  switch (expression.kind) {
    case 'literal':
      return isThis(expression) ? addressOf(cx, selfObject(cx)) : lowerLiteral(cx, expression);
    case 'name':
      return lowerName(cx, expression.name);
    case 'parenthesized':
      return lowerExpression(cx, expression.inner, discarded);
    case 'member':
      return lowerMember(cx, expression);
    case 'index':
      return subscript(cx, settle(cx, lowerExpression(cx, expression.base)), lowerExpression(cx, expression.index));
    case 'call':
      return lowerCall(cx, expression, discarded);
    case 'unary': {
      const { operator, operand, postfix } = expression;
      return operator === '*' && isThis(operand)
        ? selfObject(cx)
        : unary(cx, operator, lowerExpression(cx, operand), postfix);
    }
    case 'binary':
      if (expression.operator === '&&' || expression.operator === '||') return lowerLogical(cx, expression);
      return expression.operator === ',' ? lowerComma(cx, expression, discarded) : lowerBinary(cx, expression);
    case 'assignment': {
      const right = settle(cx, lowerArgument(cx, expression.right));
      return assign(cx, expression.operator, lowerExpression(cx, expression.left), right);
    }
    case 'conditional':
      return lowerConditional(cx, expression);
    case 'cast': {
      const type = resolveType(expression.type, cx.scope);
      return cast(cx, lowerExpression(cx, expression.operand, type.kind === 'void'), type, expression.style);
    }
    case 'construct':
      return lowerConstruction(cx, expression.type, expression.arguments);
    case 'size':
      return lowerSize(cx, expression);
    case 'lambda':
      return lowerLambda(cx, expression);
    case 'repetition': {
      const scope = repetitionScope(expression.expands, cx.scope, expression.index);
      return lowerExpression({ ...cx, scope }, expression.pattern, discarded);
    }
    case 'fold':
      return lowerExpression(cx, unfold(expression, cx.scope), discarded);
    case 'count':
      return constantOf(SIZE, packNamed(expression.pack, cx.scope, expression.location).items.length);
    case 'expansion':
      return invalid(expression.location, 'a pack cannot be expanded here');
    case 'list':
      return invalid(expression.location, 'a braced list is not allowed here');
    case 'unsupported':
      return refuseKeyword(expression);
  }
}

/** `discarded` says that nothing uses the result. */
export const lowerExpression = (cx: Context, expression: Expression, discarded = false): Expr =>
  located(cx, expression.location, () => lowerHere(cx, expression, discarded));
