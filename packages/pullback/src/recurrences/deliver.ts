// How a thread of a recurrence's backward gets its adjoints to a gradient.
import { BOOL, INT, at, derivativeType, fullMask, int, zeroOf, type Operand, type Target } from '@kerngrad/ir';
import type { Expr } from '../expressions/graph';
import { EXACT, minus } from '../expressions/nodes';
import { addAtomically, sumsOf } from '../schedule/scatter';
import { lanesSharing, type Delivery } from './gradients';
import type { StepLowering, Thread } from './lowering';
import type { Plan } from './plan';
import { baseOf, type Addend } from './transpose';

export interface Deliverer {
  readonly lowering: StepLowering;
  readonly plan: Plan;
  readonly thread: Thread;
  readonly target: Target;
}

/** A sum of zero is left out, since its index may be one that no thread read. */
function add({ lowering }: Deliverer, { gradient }: Delivery, index: Operand, value: Operand, when?: Operand): void {
  const { b } = lowering;
  const isNonzero = b.binary('ne', value, zeroOf(value.type));
  b.when(when ? b.and(when, isNonzero) : isNonzero, () => {
    const array = lowering.arrayOf(sumsOf(gradient), derivativeType(gradient.type));
    addAtomically(lowering, b.offset(array, index), [value]);
  });
}

/** Where `width` lanes have the same indices, they sum among themselves first, and each then adds one of the sums. */
function addTogether(deliverer: Deliverer, delivery: Delivery, addends: readonly Addend[], width: number): void {
  const { lowering, plan, target } = deliverer;
  const { b } = lowering;
  const { warp } = plan;
  const start = baseOf(at(addends, 0).index);
  const base = lowering.value(start, EXACT);
  const first = b.value(
    { kind: 'shuffle', mode: 'index', operands: [fullMask(target), base, int(0), int(width)] },
    EXACT,
  );
  const agrees = b.convert(b.binary('eq', base, first), INT);
  const allAgree = b.value({ kind: 'vote', mode: 'all', operands: [fullMask(target), agrees] }, INT);

  function together(): void {
    for (let from = 0; from < addends.length; from += width) {
      const some = addends.slice(from, from + width);
      const offsets = some.map(({ index }) => lowering.value(minus(index, start), EXACT));
      const own = offsets.reduce((rest, offset, i) =>
        b.select(lowering.value(warp.placeIs('eq', i, width)), offset, rest),
      );
      const values: Expr[] = some.map(({ value }) => value);
      const total = lowering.value(warp.sums(values, width));
      add(
        deliverer,
        delivery,
        b.binary('add', base, own),
        total,
        lowering.value(warp.placeIs('lt', some.length, width)),
      );
    }
  }
  const regionOf = (fill: () => void) => b.block(() => lowering.scoped(fill));
  b.branch(
    b.convert(allAgree, BOOL, 'lanes_agree'),
    regionOf(together),
    regionOf(() => addApart(deliverer, delivery, addends)),
  );
}

function addApart(deliverer: Deliverer, delivery: Delivery, addends: readonly Addend[]): void {
  const { lowering } = deliverer;
  for (const { index, value } of addends) add(deliverer, delivery, lowering.value(index, EXACT), lowering.value(value));
}

export function deliver(deliverer: Deliverer, delivery: Delivery, addends: readonly Addend[]): void {
  const { lowering, plan, thread } = deliverer;
  const { b } = lowering;
  const { gradient, isAssigned } = delivery;
  if (!isAssigned) {
    const width = lanesSharing(at(addends, 0).index, plan.recurrence, plan.warp.size);
    return width > 1 ? addTogether(deliverer, delivery, addends, width) : addApart(deliverer, delivery, addends);
  }
  for (const { index, guard, value } of addends) {
    const rounded = b.convert(lowering.value(value), gradient.type);
    const address = lowering.address(gradient.home, gradient.type, index);
    b.when(b.and(thread.isReal, lowering.value(guard)), () => b.store(address, rounded));
  }
}
