// Values that pass between the threads of a recurrence, as expressions, and the sums over lanes that transpose them.
import { BOOL, INT, at, type Location, type Shuffle } from '@kerngrad/ir';
import { masked, select } from '../expressions/conditions';
import type { Expr, Graph } from '../expressions/graph';
import { NOWHERE, apply, binary, calculate, integer, isLiteral, literal, placeholder } from '../expressions/nodes';

type Mode = Shuffle['mode'];

/** No function of a source can have such a name. */
const PREFIX = 'exchange by ';

export interface Exchange {
  /** A `broadcast` gives the whole block the value of thread `amount`. The others are shuffles. */
  readonly mode: Mode | 'broadcast';
  readonly value: Expr;
  readonly amount: number;
  readonly width: number;
}

function exchanged({ mode, value, amount, width }: Exchange, when: Expr, location: Location): Expr {
  if (value.kind === 'literal') return value;
  const numbers = [amount, width].map((each) => integer(value.graph, each));
  const spec = { kind: 'primitive', name: PREFIX + mode, effect: 'collective' } as const;
  return calculate(spec, value.type, [value, ...numbers, when], location);
}

/** Within the loop, `when` is the step. So each step reads the value again, and it takes no register in between. */
export const broadcast = (value: Expr, thread: number, when: Expr, location: Location): Expr =>
  exchanged({ mode: 'broadcast', value, amount: thread, width: 0 }, when, location);

export const shuffled = (mode: Mode, value: Expr, amount: number, width: number, location = NOWHERE): Expr =>
  exchanged({ mode, value, amount, width }, integer(value.graph, 0), location);

export function asExchange(expr: Expr): Exchange | undefined {
  if (expr.kind !== 'apply' || expr.spec.kind !== 'primitive' || !expr.spec.name.startsWith(PREFIX)) return undefined;
  const mode = expr.spec.name.slice(PREFIX.length) as Exchange['mode'];
  const numberAt = (position: number) => at(expr.operands, position).range[0];
  return { mode, value: at(expr.operands, 0), amount: numberAt(1), width: numberAt(2) };
}

export function asBroadcast(expr: Expr): Exchange | undefined {
  const exchange = asExchange(expr);
  return exchange?.mode === 'broadcast' ? exchange : undefined;
}

/** The arithmetic of a warp of the backward, whose lanes are all present. */
export class Warp {
  readonly lane: Expr;

  constructor(
    private readonly graph: Graph,
    readonly size: number,
  ) {
    this.lane = placeholder(graph, INT, 'the lane', NOWHERE);
  }

  private bitsOfLane(mask: number): Expr {
    const calculation = { spec: { kind: 'binary', operator: 'and' }, type: INT, operandTypes: [INT, INT] } as const;
    return apply({ ...calculation, location: NOWHERE }, [this.lane, integer(this.graph, mask)]);
  }

  /** Compares the lane's place in its run of `width` lanes with a number. */
  placeIs(operator: 'eq' | 'lt' | 'ge', number: number, width: number): Expr {
    const calculation = { spec: { kind: 'binary', operator }, type: BOOL, operandTypes: [INT, INT] } as const;
    return apply({ ...calculation, location: NOWHERE }, [this.bitsOfLane(width - 1), integer(this.graph, number)]);
  }

  private isUpper(distance: number): Expr {
    const isUpper = calculate({ kind: 'convert' }, BOOL, [this.bitsOfLane(distance)]);
    isUpper.name ??= `has_bit_${distance}`;
    return isUpper;
  }

  /**
   * Sums over runs of as many lanes as there are values, which is a power of two. The lane at place i gets the sum of value i.
   * Each round halves the values that a lane holds, so there is one shuffle for each value, and not one for each round as well.
   */
  transposedSums(values: readonly Expr[]): Expr {
    if (values.length === 1) return at(values, 0);
    const half = values.length / 2;
    const lower = this.transposedSums(values.slice(0, half));
    const upper = this.transposedSums(values.slice(half));
    if (isLiteral(lower, 0) && isLiteral(upper, 0)) return lower;
    const isUpper = this.isUpper(half);
    const received = shuffled('xor', select(isUpper, lower, upper), half, this.size);
    return binary('add', select(isUpper, upper, lower), received);
  }

  /** The same over runs of `width` lanes, for any number of values up to that. Places beyond the values get no sum of use. */
  sums(values: readonly Expr[], width: number): Expr {
    const count = 2 ** Math.ceil(Math.log2(values.length));
    const zero = literal(this.graph, at(values, 0).type, 0);
    let total = this.transposedSums(Array.from({ length: count }, (_, i) => values[i] ?? zero));
    for (let distance = count; distance < width; distance *= 2)
      total = binary('add', total, shuffled('xor', total, distance, this.size));
    return total;
  }

  /** The adjoint of the value that was shuffled. A lane that would read past the edge of its run reads itself. */
  transposeShuffle(mode: Mode, { amount, width }: Exchange, adjoint: Expr): Expr {
    const back = (direction: Mode, wasRead: Expr, readItself: Expr) =>
      binary('add', masked([wasRead], shuffled(direction, adjoint, amount, width)), masked([readItself], adjoint));
    switch (mode) {
      case 'xor':
        return shuffled(mode, adjoint, amount, width);
      case 'down':
        return back('up', this.placeIs('ge', amount, width), this.placeIs('ge', width - amount, width));
      case 'up':
        return back('down', this.placeIs('lt', width - amount, width), this.placeIs('lt', amount, width));
      case 'index':
        return masked([this.placeIs('eq', amount, width)], this.sums([adjoint], width));
    }
  }
}
