// Data may pick an element outside the row, which another group of threads assigns. A last kernel adds to it.
// That is rare, so each row that strays looks through the others. The first with its element adds for them all, in order.
import { constant, derivativeType, lesserOf, shortPlace, zeroOf, type Func, type Operand } from '@kerngrad/ir';
import { all, atLeast, less, not } from '../expressions/conditions';
import type { Expr } from '../expressions/graph';
import { EXACT } from '../expressions/nodes';
import type { Piece } from '../nests/piece';
import type { Gradient } from '../transpose/transpose';
import { lengthOf } from './boxes';
import { bindCoordinates, deviceKernel, type DeviceKernel } from './device';
import { USUAL_BLOCK, countOf } from './geometry';

export interface StrayKernel extends DeviceKernel {
  /** It needs a thread for each. */
  readonly rows: Expr;
}

export function strayKernel(primal: Func, suffix: string, stray: Piece<Gradient>): StrayKernel {
  const { target, index, value, conditions, axes, location } = stray;
  const rows = countOf(index.graph, axes);
  const type = derivativeType(target.type);
  const isInArray = all(index.graph, [
    atLeast(index, 0),
    less(index, lengthOf(index.graph, target.parameter, target.type)),
  ]);
  const kernel = deviceKernel(primal, suffix, USUAL_BLOCK, (lowering) => {
    const { b } = lowering;
    const wide = (variable: 'blockIdx' | 'blockDim' | 'threadIdx') => b.convert(b.builtin(variable, 'x'), EXACT);
    const own = b.binary('add', b.binary('mul', wide('blockIdx'), wide('blockDim')), wide('threadIdx'), 'own');
    const count = lowering.value(rows, EXACT);

    function ifStrays(row: Operand, fill: (element: Operand) => void): void {
      lowering.forget(axes);
      bindCoordinates(
        lowering,
        row,
        axes,
        axes.map(() => 'row'),
      );
      lowering.when(lowering.value(all(index.graph, conditions)), () => fill(lowering.value(index, EXACT)));
    }

    function addTo(element: Operand): void {
      const message = `the index of '${target.parameter.name}' at ${shortPlace(location)} is outside the array`;
      lowering.when(lowering.value(not(isInArray)), () => b.add({ kind: 'trap', message }));
      const sum = b.alloc(type, 'sum');
      const first = b.alloc(EXACT, 'first');
      b.store(sum, zeroOf(type));
      b.store(first, own);
      lowering.loop('other', zeroOf(EXACT), count, constant(EXACT, 1), (other) =>
        ifStrays(other, (picked) =>
          lowering.when(b.binary('eq', picked, element), () => {
            b.store(sum, b.binary('add', b.load(sum), lowering.value(value, type)));
            b.store(first, lesserOf(b, b.load(first), other));
          }),
        ),
      );
      lowering.when(b.binary('eq', b.load(first), own), () => {
        const address = lowering.address(target.home, target.type, index);
        b.store(address, b.convert(b.binary('add', b.convert(b.load(address), type), b.load(sum)), target.type));
      });
    }
    lowering.when(b.binary('lt', own, count), () => ifStrays(own, addTo));
  });
  return { ...kernel, rows };
}
