// Products of derivatives, multiplied plainly. That differs from the careful product only where it is not finite.
import { DERIVATIVE_OPERATORS, at, isFloat, type Type } from '@kerngrad/ir';
import { conjunctsOf, without } from '../expressions/conditions';
import { reachable, variesAlong, type Axis, type Expr, type Source } from '../expressions/graph';
import { binary, isLiteral, literal, operandsIf } from '../expressions/nodes';
import { rewriter, type Rewriter } from '../expressions/rewrite';
import { strideWeight } from '../nests/strides';
import type { Summation } from './sums';

export const plainly = (): Rewriter =>
  rewriter((expr, rewrite) => {
    const [a, b] = operandsIf(expr, ...DERIVATIVE_OPERATORS)?.map(rewrite) ?? [];
    if (!a || !b || expr.kind !== 'apply') return undefined;
    const isQuotient = operandsIf(expr, 'over', 'strictly_over') !== undefined;
    const factor = isQuotient ? binary('div', literal(expr.graph, b.type, 1), b, expr.location) : b;
    return binary('mul', a, factor, expr.location);
  });

export const productOf = (like: Expr, factors: readonly Expr[]): Expr =>
  factors.length > 0 ? factors.reduce((a, b) => binary('mul', a, b)) : literal(like.graph, like.type, 1);

/** The factors of a plain product, and the conditions outside which it is zero. It stops at what `isWhole`. */
export function factorsOf(value: Expr, isWhole: (expr: Expr) => boolean): { factors: Expr[]; conditions: Expr[] } {
  const pending = [value];
  const factors: Expr[] = [];
  const conditions: Expr[] = [];
  for (const expr of pending) {
    const opens = isFloat(expr.type) && !isWhole(expr);
    const [condition, chosen, other] = operandsIf(expr, 'select') ?? [];
    if (opens && operandsIf(expr, 'mul')) pending.push(...expr.operands);
    else if (opens && operandsIf(expr, 'neg')) pending.push(...expr.operands, literal(expr.graph, expr.type, -1));
    else if (opens && condition && chosen && other && isLiteral(other, 0)) {
      pending.push(chosen);
      conditions.push(...conjunctsOf(condition));
    } else factors.push(expr);
  }
  return { factors, conditions };
}

/** One operand of a product of matrices, with the axes of the result that only it has. */
export interface Operand {
  readonly axes: readonly Axis[];
  readonly value: Expr;
  readonly conditions: readonly Expr[];
}

export interface Contraction {
  readonly operands: readonly [Operand, Operand];
  /** The conditions that hold for all of a sum's terms, or for none. */
  readonly outside: readonly Expr[];
}

const MIN_SIDE = 8;

/** A plain sum as a product of two matrices, if it is one. `elements` are the axes of its result. */
export function contractionOf(sum: Summation, elements: readonly Axis[]): Contraction | undefined {
  if (sum.reducer !== 'add' || sum.value.hasReduction) return undefined;
  const elementsOf = (exprs: readonly Expr[]) => elements.filter((along) => exprs.some(({ axes }) => axes.has(along)));
  const { factors, conditions: masks } = factorsOf(sum.value, () => false);
  const conditions = [...new Set([...sum.conditions, ...masks])];
  const outside = conditions.filter((each) => !variesAlong(each, sum.summed));
  const inside = without(conditions, outside);
  for (const leader of factors) {
    const fits = (expr: Expr) => without(elementsOf([expr]), elementsOf([leader])).length === 0;
    const left = factors.filter(fits);
    const right = without(factors, left);
    const tests = [inside.filter(fits), inside.filter((each) => !fits(each))] as const;
    const rows = without(elementsOf(left), elementsOf([...right, ...tests[1]]));
    const columns = without(elementsOf(right), elementsOf(left));
    const isWorthTiles = (axes: readonly Axis[]) =>
      axes.reduce((count, { range }) => count * (range[1] + 1), 1) >= MIN_SIDE;
    if (!isWorthTiles(rows) || !isWorthTiles(columns)) continue;
    const operands = [
      { axes: rows, value: productOf(leader, left), conditions: tests[0] },
      { axes: columns, value: productOf(leader, right), conditions: tests[1] },
    ] as const;
    return { operands, outside };
  }
  return undefined;
}

/** A contraction, and where its kernels leave the parts of its sums. */
export interface Product {
  readonly type: Type;
  /** The second has the result's closest axis. */
  readonly matrices: readonly [Operand, Operand];
  readonly summed: readonly Axis[];
  readonly batch: readonly Axis[];
  readonly chunk: Axis;
  readonly parts: Source;
  /** The place in `parts` of a row and a column. */
  readonly placeOf: (row: Expr, column: Expr) => Expr;
}

/** The least stride that an axis has in the loads. */
export function closenessOf(along: Axis, values: readonly Expr[]): number {
  const indices = reachable(values).flatMap((expr) => (expr.kind === 'load' ? at(expr.operands, 0) : []));
  return Math.min(Number.MAX_VALUE, ...indices.map((index) => strideWeight(index, along) ?? Number.MAX_VALUE));
}

/** Whether neighbouring terms lie closer together than neighbouring lines. */
export const isAlongSum = ({ axes, value }: Operand, summed: readonly Axis[]): boolean =>
  closenessOf(at(summed, 0), [value]) < closenessOf(at(axes, 0), [value]);
