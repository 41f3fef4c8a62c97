import { affineIn, blockUniformity, definitionsIn } from '@kerngrad/analysis';
import { AXES, TRUE, UNSIGNED, constant, pointee, sizeOf } from '@kerngrad/ir';
import type { Axis, Builder, Func, Module, Operand, Value } from '@kerngrad/ir';

/** Marks a counter that will move by `step` from one thread to the next along `axis`. */
export interface StandIn {
  readonly axis: Axis;
  readonly step: number;
}

/** How many elements an address moves per thread along x, y and z, if nothing else sets the threads of a block apart. */
export function stridesOf(
  module: Module,
  func: Func,
  address: Operand,
  standIns: ReadonlyMap<Value, StandIn> = new Map(),
): number[] | undefined {
  const strides = { x: 0, y: 0, z: 0 };
  for (const [atom, bytes] of affineIn(func)(address).terms) {
    const op = definitionsIn(func).get(atom);
    const isIndex = op?.kind === 'builtin' && op.variable === 'threadIdx';
    const along = isIndex ? { axis: op.axis, step: 1 } : standIns.get(atom);
    if (along) strides[along.axis] += (along.step * Number(bytes)) / sizeOf(pointee(address));
    else if (!blockUniformity(module, func)(atom)) return undefined;
  }
  const sizes = AXES.map((axis) => Math.abs(strides[axis]));
  return sizes.some((stride) => stride > 0) && sizes.every(Number.isInteger) ? sizes : undefined;
}

/** The largest block that gives every thread a different address: each axis must fit inside the next longer stride. */
export function largestBlockFor(strides: readonly number[]): Record<Axis, number> {
  const axes = AXES.map((axis, i) => ({ axis, stride: strides[i] ?? 0 })).sort((a, other) => a.stride - other.stride);
  const most = { x: 1, y: 1, z: 1 };
  axes.forEach(({ axis, stride }, i) => {
    if (stride > 0) most[axis] = Math.floor((axes[i + 1]?.stride ?? Infinity) / stride);
  });
  return most;
}

/** Whether the block's shape gives every thread a different address. */
export function isOneToOne(b: Builder, strides: readonly number[]): Operand {
  const most = largestBlockFor(strides);
  return AXES.filter((axis) => most[axis] < Infinity)
    .map((axis) => b.binary('le', b.builtin('blockDim', axis), constant(UNSIGNED, most[axis])))
    .reduce<Operand>((all, each) => b.and(all, each), TRUE);
}
