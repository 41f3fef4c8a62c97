// Turns expressions back into operations of the IR. Each is computed once in the scope where it is first needed.
import type { Polynomial } from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  WITH_PARTIALS,
  at,
  constant,
  invariant,
  isInteger,
  isSigned,
  newValue,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, LoopHints, Operand, Type } from '@kerngrad/ir';
import { conjunctsOf, differenceIn, not } from '../expressions/conditions';
import { variesAlong, type Apply, type Axis, type Expr, type Load, type Source } from '../expressions/graph';
import { EXACT, isLiteral, operandsIf, operatorOf, polynomialOf } from '../expressions/nodes';
import { requireAsRun } from '../raise/narrow-sums';

export interface Environment {
  /** The value of an input, or of anything else that the function is given. */
  readonly valueOf: (expr: Expr) => Operand | undefined;
  readonly pointerTo: (source: Source, type: Type) => Operand;
}

export class Lowering {
  protected scope = new Map<Expr, Operand>();

  constructor(
    readonly b: Builder,
    protected readonly environment: Environment,
  ) {}

  bind(expr: Expr, operand: Operand): void {
    this.scope.set(expr, operand);
  }

  /** Drops from this scope what was computed from these axes, so that they can be bound again. */
  forget(axes: readonly Axis[]): void {
    for (const expr of this.scope.keys()) if (variesAlong(expr, axes)) this.scope.delete(expr);
  }

  scoped<T>(fill: () => T): T {
    const outer = this.scope;
    this.scope = new Map(outer);
    const result = fill();
    this.scope = outer;
    return result;
  }

  when(condition: Operand, fill: () => unknown): void {
    this.b.when(condition, () => this.scoped(fill));
  }

  /** `for (name = from; name < to; name += step)` */
  loop(
    name: string,
    from: Operand,
    to: Operand,
    step: Operand,
    fill: (index: Operand) => unknown,
    hints?: LoopHints,
  ): void {
    const { b } = this;
    const index = newValue(from.type, name);
    const body = () => (this.scoped(() => fill(index)), [b.binary('add', index, step)]);
    b.loop([index], [from], () => b.binary('lt', index, to), body, hints);
  }

  /** Computes here what the roots need and can already be known, so that the loops that follow do not repeat it. */
  hoist(roots: readonly Expr[]): void {
    const known = new Map<Expr, boolean>();
    const isKnown = (expr: Expr): boolean => {
      const isLeaf = expr.kind === 'axis' || expr.kind === 'placeholder';
      if (!known.has(expr)) known.set(expr, this.scope.has(expr) || (!isLeaf && expr.operands.every(isKnown)));
      return known.get(expr) === true;
    };
    const pending = new Set(roots);
    for (const expr of pending) {
      if (expr.kind === 'axis' || expr.kind === 'literal') continue;
      if (isKnown(expr) && !expr.isArithmetic) this.value(expr);
      else for (const operand of expr.operands) pending.add(operand);
    }
  }

  arrayOf(source: Source, type: Type): Operand {
    return this.environment.pointerTo(source, type);
  }

  address(source: Source, type: Type, index: Expr): Operand {
    return this.b.offset(this.arrayOf(source, type), this.value(index, EXACT));
  }

  /** An exact integer is right in `type` modulo its size. */
  value(expr: Expr, type: Type = expr.type): Operand {
    if (expr.kind === 'literal') return constant(type, expr.value);
    if (expr.kind === 'sum' && isInteger(type) && !isSigned(type)) return this.polynomial(expr.polynomial, type);
    let operand = this.scope.get(expr);
    if (!operand) this.scope.set(expr, (operand = this.environment.valueOf(expr) ?? this.compute(expr)));
    return this.b.convert(operand, type);
  }

  private polynomial({ terms }: Polynomial<Expr>, type: Type): Operand {
    const { b } = this;
    const rank = ({ coefficient, factors }: (typeof terms)[number]) =>
      (coefficient < 0n ? 2 : 0) + (factors.length === 0 ? 1 : 0) - factors.length / 16;
    let total: Operand | undefined;
    for (const { coefficient, factors } of terms.toSorted((x, y) => rank(x) - rank(y))) {
      const magnitude = total && coefficient < 0n ? -coefficient : coefficient;
      const parts = factors.map((factor) => this.value(factor, type));
      if (magnitude !== 1n || parts.length === 0) parts.unshift(constant(type, magnitude));
      const term = parts.reduce((x, y) => b.binary('mul', x, y));
      total = total ? b.binary(coefficient < 0n ? 'sub' : 'add', total, term) : term;
    }
    return total ?? zeroOf(type);
  }

  /** The type in which the two sides of a comparison are exact. */
  protected typeOfComparison(_difference: Expr): Type {
    return EXACT;
  }

  /** `a - b < 0` is written `a < b`. */
  private comparison(operator: 'lt' | 'eq', difference: Expr): Operand {
    const whole = polynomialOf(difference);
    const isInclusive = operator === 'lt' && whole.constantTerm === -1n;
    const sides = isInclusive ? whole.plus(1n) : whole;
    const left = sides.filter(({ coefficient }) => coefficient > 0n);
    const right = left.minus(sides);
    const isReversed = left.degree === 0;
    const type = this.typeOfComparison(difference);
    const [first, second] = (isReversed ? [right, left] : [left, right]).map((side) => this.polynomial(side, type));
    const ordered = isInclusive ? (isReversed ? 'ge' : 'le') : isReversed ? 'gt' : 'lt';
    return this.b.binary(operator === 'eq' ? 'eq' : ordered, first as Operand, second as Operand);
  }

  protected load(expr: Load): Operand {
    const { b } = this;
    const [index, condition] = expr.operands as [Expr, Expr];
    const read = () => b.load(this.address(expr.source, expr.type, index), expr.name);
    if (isLiteral(condition, true)) return read();
    const guard = this.value(condition);
    return at(
      b.branch(
        guard,
        b.region(() => [this.scoped(read)]),
        { ops: [], yields: [zeroOf(expr.type)] },
      ),
      0,
    );
  }

  private calculation(expr: Apply): Operand {
    const { b } = this;
    const operator = operatorOf(expr.spec);
    requireAsRun(expr);
    for (const relation of ['lt', 'eq'] as const) {
      const difference = differenceIn(expr, relation);
      if (difference) return this.comparison(relation, difference);
    }
    const first = at(expr.operands, 0);
    if ([STOP_GRADIENT, WITH_PARTIALS, 'linear'].includes(operator)) return this.value(first, expr.type);
    if (operator === 'not' && operandsIf(first, 'and'))
      return conjunctsOf(first)
        .map((each) => this.value(not(each)))
        .reduce(b.or);

    const operands = expr.operands.map((operand, i) => this.value(operand, at(expr.operandTypes, i)));
    const [x, y = x] = operands as [Operand, Operand?];
    if (expr.location.line > 0) b.location = expr.location;
    if (expr.type === EXACT && operator === 'min') return b.select(b.binary('lt', x, y), x, y, expr.name);
    if (isInteger(expr.type) && (operator === 'div' || operator === 'rem') && at(expr.operands, 1).range[0] < 1) {
      // The source may have divided only under a condition.
      operands[1] = b.select(b.binary('eq', y, zeroOf(y.type)), constant(y.type, 1), y);
    }
    return b.value({ ...expr.spec, operands }, expr.type, expr.name);
  }

  protected compute(expr: Expr): Operand {
    if (expr.kind === 'sum') return this.polynomial(expr.polynomial, EXACT);
    if (expr.kind === 'load') return this.load(expr);
    invariant(expr.kind === 'apply', `nothing gives the value of this ${expr.kind}`);
    return this.calculation(expr);
  }
}
