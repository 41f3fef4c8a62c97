import { at } from '@kerngrad/ir';
import { isUniform, type Axis, type Expr } from '../expressions/graph';
import { polynomialOf, sum } from '../expressions/nodes';

/** Whether an index is a sum of axes times uniform strides. */
export const isAffine = (index: Expr): boolean =>
  index.isArithmetic &&
  polynomialOf(index).terms.every(({ factors }) => {
    const varying = factors.filter((factor) => !isUniform(factor));
    return varying.length === 0 || (varying.length === 1 && at(varying, 0).kind === 'axis');
  });

/** A guess at a stride's size, in which any argument outweighs any number. */
export const weightOf = (expr: Expr) =>
  polynomialOf(expr).terms.reduce(
    (total, term) => total + Math.abs(Number(term.coefficient)) * 1e6 ** term.factors.length,
    0,
  );

/** The stride of an axis as a number by which to order axes, with the contiguous one first. */
export function strideWeight(index: Expr, along: Axis): number | undefined {
  const stride = polynomialOf(index).coefficientOf(along);
  return stride.isZero ? undefined : weightOf(sum(index.graph, stride));
}
