// Atomic sums at indices that depend on data, as wide as neighbouring elements allow.
import { at, derivativeType, intrinsic, sameType, FLOAT, type Operand, type Type } from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import type { Expr, Source } from '../expressions/graph';
import { isLiteral, minus, nameOfSource, plus, polynomialOf } from '../expressions/nodes';
import { groupBy, type Piece } from '../nests/piece';
import type { Gradient } from '../transpose/transpose';
import type { Lowering } from './lowering';
import { isAligned, type Access } from './vectors';

/** Gradients of 16 bits are summed in floats in the workspace, and rounded afterwards. */
export const sumsOf = ({ parameter, type, home }: Gradient): Source =>
  sameType(type, derivativeType(type)) ? home : { kind: 'scratch', name: `${parameter.name}_sums` };

export interface Scatter extends Access {
  readonly value: Expr;
}

export const asScatter = ({ target, index, value, conditions }: Piece<Gradient>): Scatter => ({
  source: sumsOf(target),
  type: derivativeType(target.type),
  index,
  value,
  conditions,
});

export const hasWideAtomics = (type: Type): boolean => sameType(type, FLOAT);

export function addAtomically({ b }: Lowering, address: Operand, values: readonly Operand[]): void {
  if (values.length > 1) b.add(intrinsic('add_vector', [address, ...values]));
  else b.add({ kind: 'accumulate', sharing: 'atomic', operands: [address, at(values, 0)] });
}

/** The aligned group of scatters that starts with `first`, and the condition of its alignment. */
function neighboursOf(first: Scatter, pool: readonly Scatter[]): { group: Scatter[]; aligned?: Expr } {
  for (const count of hasWideAtomics(first.type) ? [4, 2] : []) {
    const group = Array.from(
      { length: count },
      (_, i) => pool.find(({ index }) => index === plus(first.index, i)) ?? [],
    ).flat();
    const aligned = group.length === count ? isAligned(first.source, first.type, first.index, count) : undefined;
    if (aligned && !isLiteral(aligned, false)) return { group, aligned };
  }
  return { group: [first] };
}

/** Adds the scatters of one column. If it is given `rely`, it joins neighbours, and tells that what this needs. */
export function addScatters(lowering: Lowering, scatters: readonly Scatter[], rely?: (condition: Expr) => void): void {
  const guardOf = ({ index, conditions }: Scatter) => all(index.graph, conditions);
  const offsetOf = ({ index }: Scatter) => Number(polynomialOf(index).constantTerm);
  for (const guarded of groupBy(scatters, guardOf)) {
    lowering.when(lowering.value(guardOf(at(guarded, 0))), () => {
      // All the values come first, so that one test finds whether any product needs care.
      for (const { value } of guarded) lowering.value(value);
      const keyOf = (each: Scatter) => `${nameOfSource(each.source)} ${minus(each.index, offsetOf(each)).id}`;
      for (const near of groupBy(guarded, keyOf)) {
        let pool = near.toSorted((x, y) => offsetOf(x) - offsetOf(y));
        for (let first = pool[0]; first; first = pool[0]) {
          const { group, aligned } = rely ? neighboursOf(first, pool) : { group: [first], aligned: undefined };
          if (aligned) rely?.(aligned);
          const values = group.map(({ value }) => lowering.value(value));
          addAtomically(lowering, lowering.address(first.source, first.type, first.index), values);
          pool = pool.filter((each) => !group.includes(each));
        }
      }
    });
  }
}
