// Follows values from thread to thread, in every thread of a block. A reduction is proved by keeping the set of threads
// that each value has combined, so it may be written with shuffles, shared memory or a library, in any order.
import { at, isFloat, isInteger, typeName } from '@kerngrad/ir';
import { variesAlong, type Axis, type Expr, type Reducer } from '../expressions/graph';
import { isLiteral, operatorOf, placeholder, reduce, type Calculation } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { EXPONENTIALS, keyOfBase, rescaled, rescaling, sameBase, type Base } from './exponentials';
import { REDUCERS, absorbs, extremumOf } from './reductions';
import type { Block } from './threads';

/** An expression, as one thread computes it. */
interface Own {
  readonly kind: 'own';
  readonly expr: Expr;
  readonly thread: number;
}

/** An expression, combined over some lanes of the group that `thread` is in. */
interface Partial {
  readonly kind: 'partial';
  readonly reducer: Reducer;
  readonly expr: Expr;
  readonly thread: number;
  readonly lanes: bigint;
  /** For a sum of exponentials: the unfinished maximum that its terms subtract, in place of a placeholder. */
  readonly scaling?: { readonly base: Base; readonly shift: Held } | undefined;
}

/** An operation on the values of several threads, which has a meaning only as part of a combination. */
interface Pending {
  readonly kind: 'pending';
  readonly calculation: Calculation;
  readonly operands: readonly Held[];
}

export type Held = Own | Partial | Pending;

/** What each thread holds. Nothing stands for a value that cannot be followed. */
export interface Lanes {
  readonly kind: 'lanes';
  readonly held: readonly (Held | undefined)[];
}

export const own = (expr: Expr, thread: number): Held => ({ kind: 'own', expr, thread });

const operandsOf = (held: Held | undefined, ...operators: readonly string[]) =>
  held?.kind === 'pending' && operators.includes(operatorOf(held.calculation.spec)) ? held.operands : undefined;

const isComparison = ({ spec, operandTypes }: Calculation) =>
  ['lt', 'le', 'gt', 'ge', 'eq'].includes(operatorOf(spec)) && operandTypes.every(isFloat);

export class LaneAlgebra {
  private readonly lane: Axis;
  private readonly allLanes: bigint;
  private readonly results = new Map<string, Expr | undefined>();
  private last: { calculation: Calculation; operands: readonly Expr[]; result: Expr } | undefined;

  constructor(readonly block: Block) {
    this.lane = block.launch.lane as Axis;
    this.allLanes = (1n << BigInt(block.groupSize)) - 1n;
  }

  /** Whether `thread` would compute the same. */
  isValidIn({ expr, thread: owner }: Own, thread: number): boolean {
    if (owner === thread) return true;
    if (expr.axes.has(this.lane)) return false;
    return this.block.groupOf(owner) === this.block.groupOf(thread) || !variesAlong(expr, this.block.launch.threadAxes);
  }

  /** The expression that each of the chosen threads holds for itself, if there is one. */
  agreed({ held }: Lanes, isChosen: (thread: number) => boolean): Expr | undefined {
    let found: Expr | undefined;
    for (let thread = 0; thread < held.length; thread++) {
      if (!isChosen(thread)) continue;
      const each = held[thread] && this.settle(at(held, thread) as Held);
      if (each?.kind !== 'own' || each.expr !== (found ??= each.expr) || !this.isValidIn(each, thread))
        return undefined;
    }
    return found;
  }

  /** Most threads ask for the same. */
  private once<T extends Expr | undefined>(key: string, compute: () => T): T {
    if (!this.results.has(key)) this.results.set(key, compute());
    return this.results.get(key) as T;
  }

  private same(a: Held | undefined, b: Held | undefined): boolean {
    if (a === b) return true;
    if (a?.kind === 'own') return b?.kind === 'own' && a.expr === b.expr && this.isValidIn(a, b.thread);
    if (a?.kind !== 'partial' || b?.kind !== 'partial' || a.scaling || b.scaling) return false;
    const isSameGroup = this.block.groupOf(a.thread) === this.block.groupOf(b.thread);
    return isSameGroup && a.reducer === b.reducer && a.expr === b.expr && a.lanes === b.lanes;
  }

  private asPartial(held: Held, reducer: Reducer): Partial | undefined {
    if (held.kind === 'partial') return held.reducer === reducer ? held : undefined;
    if (held.kind !== 'own' || !held.expr.axes.has(this.lane)) return undefined;
    const lanes = 1n << BigInt(held.thread % this.block.groupSize);
    return { kind: 'partial', reducer, expr: held.expr, thread: held.thread, lanes };
  }

  private combine(reducer: Reducer, a: Held, b: Held, { type, location }: Calculation): Held | undefined {
    if (a.kind === 'pending' || b.kind === 'pending') return undefined;
    if ([a, b].some((each) => each.kind === 'partial' && each.reducer !== reducer)) return undefined;
    if (b.kind === 'own' && absorbs(reducer, a.expr, b.expr)) return a;
    if (a.kind === 'own' && absorbs(reducer, b.expr, a.expr)) return b;
    if (reducer !== 'add' && this.same(a, b)) return a;
    const left = this.asPartial(a, reducer);
    const right = this.asPartial(b, reducer);
    if (!left || !right || left.expr !== right.expr || !this.same(left.scaling?.shift, right.scaling?.shift))
      return undefined;
    if (this.block.groupOf(left.thread) !== this.block.groupOf(right.thread)) return undefined;
    if (reducer === 'add' && (left.lanes & right.lanes) !== 0n) return undefined;
    const lanes = left.lanes | right.lanes;
    if (lanes !== this.allLanes || left.scaling) return { ...left, lanes };
    return own(reduce(reducer, type, left.expr, this.lane, location), left.thread);
  }

  /** `total * exp(from - to)`, where `total` is a sum of exponentials that subtract `from`. */
  private rescale(total: Held, factor: Held): Held | undefined {
    const argument = operandsOf(factor, ...EXPONENTIALS)?.[0];
    const product = operandsOf(argument, 'mul');
    const scale = product?.find((each) => each.kind === 'own');
    const [from, to] = operandsOf(product?.find((each) => each !== scale) ?? argument, 'sub') ?? [];
    if (!from || !to || factor.kind !== 'pending' || total.kind === 'pending') return undefined;
    if (total.kind === 'own' && isLiteral(total.expr, 0)) return total;
    if (scale && (scale.expr.axes.has(this.lane) || !this.isValidIn(scale, total.thread))) return undefined;

    const base = { calculation: factor.calculation, scale: scale?.expr };
    const { type, location } = factor.calculation;
    const { graph } = this.lane;
    const shift = this.once(typeName(type), () => placeholder(graph, type, 'an unfinished maximum', location));
    let partial: Partial | undefined;
    if (total.kind === 'partial') {
      if (total.scaling && sameBase(total.scaling.base, base) && this.same(total.scaling.shift, from)) partial = total;
    } else if (from.kind === 'own' && this.isValidIn(total, from.thread)) {
      const key = `${total.expr.id} ${from.expr.id} ${keyOfBase(base)}`;
      const expr = this.once(key, () => rescaled(total.expr, base, from.expr, shift));
      partial = expr && this.asPartial(own(expr, from.thread), 'add');
    }
    if (!partial) return undefined;
    if (to.kind !== 'own' || to.expr.axes.has(this.lane) || !this.isValidIn(to, partial.thread))
      return { ...partial, scaling: { base, shift: to } };
    const { expr } = partial;
    const finished = this.once(`${expr.id} ${to.expr.id}`, () => substitution([[shift, to.expr]])(expr));
    return { ...partial, expr: finished, scaling: undefined };
  }

  /** `a > b ? a : b`, and `a == a ? fmax(a, b) : a`, which is how `max` keeps a NaN. */
  private choose([condition, chosen, other]: readonly Held[], calculation: Calculation): Held | undefined {
    if (condition?.kind !== 'pending' || !chosen || !other) return undefined;
    const [left, right] = condition.operands;
    const operator = operatorOf(condition.calculation.spec);
    if (operator === 'eq' && this.same(left, right) && this.same(left, other))
      return chosen.kind === 'partial' || chosen.kind === 'own' ? this.extremeOnly(chosen, other) : undefined;
    const choosesLeft = this.same(left, chosen) && this.same(right, other);
    const isChoice = choosesLeft || (this.same(left, other) && this.same(right, chosen));
    const reducer = isChoice ? extremumOf(operator, choosesLeft) : undefined;
    return reducer && this.combine(reducer, chosen, other, calculation);
  }

  private extremeOnly(chosen: Own | Partial, other: Held): Held | undefined {
    const reducer = chosen.kind === 'partial' ? chosen.reducer : chosen.expr.kind === 'reduce' && chosen.expr.reducer;
    return chosen === other || reducer === 'max' || reducer === 'min' ? chosen : undefined;
  }

  /** The operation as one thread would do it alone, if some thread has all of its operands. */
  private alone(calculation: Calculation, given: readonly Held[]): Held | undefined {
    const operands = given.map((each) => this.settle(each));
    if (!operands.every((each) => each.kind === 'own')) return undefined;
    const { thread } =
      operands.find(({ expr }) => expr.axes.has(this.lane)) ??
      operands.find(({ expr }) => expr.axes.size > 0) ??
      at(operands, 0);
    if (!operands.every((each) => this.isValidIn(each, thread))) return undefined;
    const exprs = operands.map(({ expr }) => expr);
    if (this.last?.calculation !== calculation || exprs.some((expr, i) => expr !== this.last?.operands[i]))
      this.last = { calculation, operands: exprs, result: rescaling(calculation, exprs) };
    return own(this.last.result, thread);
  }

  apply(calculation: Calculation, given: readonly (Held | undefined)[]): Held | undefined {
    const operands = given.filter((each) => each !== undefined);
    if (operands.length < given.length) return undefined;
    const operator = operatorOf(calculation.spec);
    const a = at(operands, 0);
    const b = operands[1] ?? a;
    const isCombinable = isFloat(calculation.type) || (operator === 'add' && isInteger(calculation.type));
    const reducer = isCombinable ? REDUCERS[operator] : undefined;
    return (
      (reducer && this.combine(reducer, a, b, calculation)) ??
      (operator === 'mul' ? (this.rescale(a, b) ?? this.rescale(b, a)) : undefined) ??
      (operator === 'select' ? this.choose(operands, calculation) : undefined) ??
      (isComparison(calculation) ? undefined : this.alone(calculation, operands)) ?? {
        kind: 'pending',
        calculation,
        operands,
      }
    );
  }

  /** A comparison stays pending in case it chooses a maximum. Any other use makes it an ordinary value. */
  private settle(held: Held): Held {
    return (
      (held.kind === 'pending' && isComparison(held.calculation) && this.alone(held.calculation, held.operands)) || held
    );
  }
}
