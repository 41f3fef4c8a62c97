import { at, isBool, unreachable } from '@kerngrad/ir';
import { all, differenceIn, isNegative, isZero, lesser, not, select } from './conditions';
import { giveUp, type Apply, type Axis, type Expr } from './graph';
import { isWrap, quotient, remainder, wrapped } from './integers';
import { EXACT, apply, axis, axisOf, load, operatorOf, polynomialOf, reduce, sum } from './nodes';

function reapply(node: Apply, operands: readonly Expr[]): Expr {
  const a = at(operands, 0);
  const b = operands[1] ?? a;
  const operator = operatorOf(node.spec);
  if (operator === 'select') return select(a, b, at(operands, 2), node.type);
  if (differenceIn(node, 'lt')) return isNegative(a);
  if (differenceIn(node, 'eq')) return isZero(a);
  if (isWrap(node)) return wrapped(a, node.type);
  if (isBool(node.type) && operator === 'not') return not(a);
  if (isBool(node.type) && operator === 'and') return all(node.graph, operands);
  if (node.type === EXACT) {
    if (operator === 'div') return quotient(a, b);
    if (operator === 'rem') return remainder(a, b);
    if (operator === 'min') return lesser(a, b);
  }
  return apply(node, operands);
}

export function withOperands(expr: Expr, operands: readonly Expr[]): Expr {
  switch (expr.kind) {
    case 'literal':
    case 'input':
    case 'placeholder':
      return expr;
    case 'axis':
      return axis(expr.label, at(operands, 0), expr.origin);
    case 'sum': {
      const replacementOf = (variable: Expr) => polynomialOf(at(operands, expr.operands.indexOf(variable)));
      return sum(expr.graph, expr.polynomial.mapVariables(replacementOf));
    }
    case 'apply':
      return reapply(expr, operands);
    case 'load':
      return load(expr.source, expr.type, at(operands, 0), at(operands, 1), expr.location);
    case 'reduce':
      return reduce(expr.reducer, expr.type, at(operands, 0), at(operands, 1) as Axis, expr.location);
    default:
      return unreachable(expr);
  }
}

export type Rewriter = (expr: Expr) => Expr;

/** Rewrites from the roots down, and simplifies what changes. Where `replace` gives a result, it looks no deeper. */
export function rewriter(replace: (expr: Expr, rewrite: Rewriter) => Expr | undefined): Rewriter {
  const results = new Map<Expr, Expr>();
  function rebuild(expr: Expr): Expr {
    const operands = expr.operands.map(rewrite);
    return operands.every((operand, i) => operand === expr.operands[i]) ? expr : withOperands(expr, operands);
  }
  function rewrite(expr: Expr): Expr {
    let result = results.get(expr);
    if (!result) {
      results.set(expr, (result = replace(expr, rewrite) ?? rebuild(expr)));
      if (result.kind === expr.kind && result.kind !== 'axis') result.name ??= expr.name;
    }
    return result;
  }
  return rewrite;
}

/** Replaces free occurrences: a reduction keeps the axis that it runs along. */
export function substitution(pairs: Iterable<readonly [from: Expr, to: Expr]>): Rewriter {
  const replacements = new Map(pairs);
  return rewriter((expr) => {
    if (expr.kind !== 'reduce') return replacements.get(expr);
    const bound = axisOf(expr);
    // Loops of one depth and extent share an axis, so the reduction would take the new index for its own.
    if ([...expr.axes].some((free) => replacements.get(free)?.axes.has(bound)))
      giveUp('one loop reads the sums that another like it has made', expr.location);
    if (!replacements.has(bound)) return replacements.get(expr);
    const others = [...replacements].filter(([from]) => from !== bound);
    return replacements.get(expr) ?? substitution(others)(expr);
  });
}
