// Computes a value again at another place in the function, as this thread or another of its block has it.
import { definerIn, dominates, enclosing, inductionsOf, isSpeculatable } from '@kerngrad/analysis';
import { at, cloneOp, isInteger, isValue, operandOf, resultOf } from '@kerngrad/ir';
import type { Op, Operand, Value } from '@kerngrad/ir';
import type { Address } from './addresses';
import type { Scratch } from './scratch';

/** Gives nothing for what cannot be computed there. */
export type View = (operand: Operand) => Operand | undefined;

/** A thread that differs from this one only in `threadIdx.x`. */
export interface Neighbor {
  readonly thread: Operand;
  /** The counter of a loop that it is in, with its value. */
  readonly counter?: readonly [Value, Operand] | undefined;
  readonly isShared: (operand: Operand) => boolean;
}

export const isThreadIndex = (op: Op | undefined): boolean =>
  op?.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === 'x';

export function viewAll(view: View, operands: readonly Operand[]): Operand[] | undefined {
  const seen = operands.flatMap((operand) => view(operand) ?? []);
  return seen.length === operands.length ? seen : undefined;
}

export function viewAddress(view: View, address: Address): Address | undefined {
  const subscripts = address.subscripts.map((terms) => viewAll(view, terms));
  return subscripts.every((terms) => terms !== undefined) ? { ...address, subscripts } : undefined;
}

export function viewFrom({ func, write }: Scratch, site: Op, neighbor?: Neighbor): View {
  const known = new Map<Operand, Operand | undefined>(neighbor?.counter && [neighbor.counter]);
  const around = enclosing(func, site).map(({ op }) => op);

  /** Counters that take the same steps stay as far apart as they began. */
  function counterOf(loop: Op, counter: Value): Operand | undefined {
    const induction = inductionsOf(loop).find(({ param }) => param === counter);
    if (!induction || !isInteger(counter.type) || !neighbor?.isShared(induction.step.value)) return undefined;
    const start = view(induction.init);
    return start && write((b) => b.binary('add', b.binary('sub', counter, induction.init), start));
  }

  function compute(value: Value): Operand | undefined {
    const op = definerIn(func, value);
    const isParam = op?.params.includes(value);
    const isInScope = !op || (isParam ? around.includes(op) : dominates(func, op, site));
    if (isInScope && (!neighbor || neighbor.isShared(value))) return value;
    if (!op) return undefined;
    if (neighbor && isThreadIndex(op)) return neighbor.thread;
    if (isParam) return isInScope && op.kind === 'loop' ? counterOf(op, value) : undefined;
    if (op.kind === 'if') {
      const yields = op.regions.map((region) => at(region.yields, op.results.indexOf(value)));
      const parts = viewAll(view, [operandOf(op), ...yields]);
      return parts && write((b) => b.select(at(parts, 0), at(parts, 1), at(parts, 2)));
    }
    const operands = op.results.length === 1 && isSpeculatable(op) ? viewAll(view, op.operands) : undefined;
    if (!operands) return undefined;
    const copy = { ...cloneOp(op, new Map()), operands };
    return write((b) => (b.keep(copy), resultOf(copy)));
  }

  function view(operand: Operand): Operand | undefined {
    if (!isValue(operand)) return operand.kind === 'constant' ? operand : undefined;
    if (!known.has(operand)) known.set(operand, compute(operand));
    return known.get(operand);
  }
  return view;
}
