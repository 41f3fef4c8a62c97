// Lists all the points of a few short axes, in a block of a known shape. What holds at each of them is proved.
import { at } from '@kerngrad/ir';
import { giveUp, type Axis, type Expr } from '../expressions/graph';
import { isWrap } from '../expressions/integers';
import { extentOf, operatorOf } from '../expressions/nodes';
import { calculated, type BlockShape } from './threads';

const MAX_POINTS = 1 << 18;

/** Whether it follows from the block's shape, and from axes whose extents do. */
export function isLocal(expr: Expr): boolean {
  if (expr.kind === 'input') return expr.source.kind === 'extent' && expr.source.variable === 'blockDim';
  return (expr.isArithmetic || isWrap(expr)) && expr.operands.every(isLocal);
}

export class Points {
  readonly count: number = 1;
  private readonly columns = new Map<Expr, readonly number[]>();

  constructor(
    private readonly shape: BlockShape | undefined,
    readonly axes: readonly Axis[],
  ) {
    const extents = axes.map((along) => Math.max(0, at(new Points(shape, []).valuesOf(extentOf(along)), 0)));
    this.count = extents.reduce((product, extent) => product * extent, 1);
    if (!(this.count <= MAX_POINTS)) giveUp('one of its own arrays is too large to follow');
    let stride = 1;
    for (const [i, along] of axes.entries()) {
      const extent = at(extents, i);
      this.columns.set(
        along,
        this.each((point) => Math.floor(point / stride) % extent),
      );
      stride *= extent;
    }
  }

  each<T>(valueOf: (point: number) => T): T[] {
    const values = new Array<T>(this.count);
    for (let point = 0; point < this.count; point++) values[point] = valueOf(point);
    return values;
  }

  /** The points at which all of these local conditions hold. */
  where(conditions: readonly Expr[]): number[] {
    const columns = conditions.map((condition) => this.valuesOf(condition));
    return this.each((point) => point).filter((point) => columns.every((values) => values[point] !== 0));
  }

  /** The values of a local expression. */
  valuesOf(expr: Expr): readonly number[] {
    let values = this.columns.get(expr);
    if (!values) this.columns.set(expr, (values = this.compute(expr)));
    if (values.some(Number.isNaN)) giveUp('an index of one of its own arrays may wrap round');
    return values;
  }

  private compute(expr: Expr): readonly number[] {
    if (expr.kind === 'literal') return this.each(() => Number(expr.value));
    if (expr.kind === 'input' && expr.source.kind === 'extent') {
      if (!this.shape) giveUp("it indexes one of its own arrays by the thread's index");
      const extent = { z: 1, ...this.shape }[expr.source.dimension];
      return this.each(() => extent);
    }
    if (expr.kind === 'sum') {
      const total = this.each(() => 0);
      for (const { coefficient, factors } of expr.polynomial.terms) {
        const columns = factors.map((factor) => this.valuesOf(factor));
        const scale = Number(coefficient);
        for (let point = 0; point < this.count; point++)
          total[point] = at(total, point) + columns.reduce((product, values) => product * at(values, point), scale);
      }
      return total;
    }
    if (expr.kind !== 'apply') return this.each(() => NaN);
    const operator = operatorOf(expr.spec);
    const operands = expr.operands.map((operand) => this.valuesOf(operand));
    const [lowest, highest] = expr.range;
    return this.each((point) => {
      const value = calculated(
        operator,
        expr,
        operands.map((values) => at(values, point)),
      );
      return isWrap(expr) && (value < lowest || value > highest) ? NaN : value;
    });
  }
}

/**
 * Gives integers `c` with `values[i] = c[0] + c[1] * rows[i][0] + ...` for every `i`, if there are any that steps of one show.
 * A column without such a step gets no slope, or with `strides` one in proportion to that of the column whose stride is 1.
 */
export function affineFitter(
  rows: readonly (readonly number[])[],
  strides?: readonly number[],
): (values: readonly number[]) => number[] | undefined {
  const positions = new Map(rows.map((row, i) => [row.join(), i]));
  const steps = (rows[0] ?? []).map((_, k) => {
    for (const [i, row] of rows.entries()) {
      const next = positions.get(row.with(k, at(row, k) + 1).join());
      if (next !== undefined) return [i, next] as const;
    }
    return undefined;
  });
  const unit = steps.find((step, k) => step && strides?.[k] === 1);
  return (values) => {
    const slopeOf = (step: typeof unit) => (step ? at(values, step[1]) - at(values, step[0]) : 0);
    const slopes = steps.map((step, k) => (step ? slopeOf(step) : slopeOf(unit) * (strides?.[k] ?? 0)));
    const offsetAt = (i: number) => at(rows, i).reduce((rest, each, k) => rest - each * at(slopes, k), at(values, i));
    const offset = rows.length > 0 ? offsetAt(0) : 0;
    return rows.every((_, i) => offsetAt(i) === offset) ? [offset, ...slopes] : undefined;
  };
}
