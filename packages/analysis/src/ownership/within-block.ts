/** Ownership among the threads of one block, on one iteration of every loop. Shared memory needs no more. */
import { AXES, TRUE, UNSIGNED, at, constant, pointee, sizeOf } from '@kerngrad/ir';
import type { Axis, Builder, Func, Module, Operand, Value } from '@kerngrad/ir';
import { affineIn, multiplesIn } from '../indices/affine';
import { Polynomial } from '../indices/polynomial';
import { builtinUnknown } from '../indices/unknowns';
import { blockUniformity } from '../uniformity';
import { definerIn } from '../values';
import { positionDigit, spacingConditions } from './digits';

/** The most threads along each axis. */
export type BlockLimits = Readonly<Record<Axis, number>>;

/** Marks a counter that will move by `step` from one thread to the next along `axis`. */
export interface StandIn {
  readonly axis: Axis;
  readonly step: number;
}

/** By how many elements an address moves along each axis, if only its index sets a thread apart. */
function stridesOf(module: Module, func: Func, address: Operand, standIns: ReadonlyMap<Value, StandIn>) {
  const strides = { x: 0, y: 0, z: 0 };
  for (const [value, bytes] of multiplesIn(affineIn(func)(address))) {
    const op = definerIn(func, value);
    const isIndex = op?.kind === 'builtin' && op.variable === 'threadIdx';
    const along = isIndex ? { axis: op.axis, step: 1 } : standIns.get(value);
    if (along) strides[along.axis] += (along.step * Number(bytes)) / sizeOf(pointee(address));
    else if (!blockUniformity(module, func)(value)) return undefined;
  }
  return strides;
}

/** The largest block in which every thread has a different address. */
export function largestOwningBlock(
  module: Module,
  func: Func,
  address: Operand,
  standIns: ReadonlyMap<Value, StandIn> = new Map(),
): BlockLimits | undefined {
  const strides = stridesOf(module, func, address, standIns);
  if (!strides) return undefined;
  const axes = AXES.filter((axis) => strides[axis] !== 0);
  if (axes.length === 0 || !axes.every((axis) => Number.isInteger(strides[axis]))) return undefined;

  const digits = axes.map((axis) =>
    positionDigit(builtinUnknown('threadIdx', axis), Polynomial.constant(Math.abs(strides[axis]))),
  );
  const conditions = spacingConditions(digits, [], 1, () => true);
  if (!conditions) return undefined;
  // The strides are constants, so each condition is `room - stride * blockDim > 0` for one axis.
  function limitAlong(axis: Axis): number {
    const extent = builtinUnknown('blockDim', axis);
    const gap = conditions?.find((each) => each.degreeIn(extent) > 0);
    if (!gap) return axes.includes(axis) ? Infinity : 1;
    return Number((gap.constantTerm - 1n) / -gap.coefficientAt([extent]));
  }
  return { x: limitAlong('x'), y: limitAlong('y'), z: limitAlong('z') };
}

/**
 * Builds a condition that holds in just one of the threads that have the same address, in a block of any shape. The
 * address must move with the threads' indices as an array's subscripts do, by strides that divide one another.
 */
export function representativeOf(module: Module, func: Func, address: Operand): ((b: Builder) => Operand) | undefined {
  const strides = stridesOf(module, func, address, new Map());
  if (!strides) return undefined;
  const moving = AXES.filter((axis) => strides[axis] !== 0).sort((a, b) => Math.abs(strides[a]) - Math.abs(strides[b]));
  const steps = moving.map((axis) => strides[axis] / strides[at(moving, 0)]);
  const isSpaced = moving.every((axis) => Math.abs(strides[axis]) >= 1);
  if (!isSpaced || !steps.every((step, i) => step > 0 && step % (steps[i - 1] ?? 1) === 0)) return undefined;

  return (b) => {
    const number = (value: number) => constant(UNSIGNED, value);
    const index = (axis: Axis) => b.builtin('threadIdx', axis);
    const tests: Operand[] = AXES.filter((axis) => strides[axis] === 0).map((axis) =>
      b.binary('eq', index(axis), number(0)),
    );
    let inRow: Operand = number(0);
    moving.forEach((axis, i) => {
      // A row that is longer than its stride runs into the next, whose threads stand for that part.
      const step = number(at(steps, i));
      const isLast = () => b.binary('eq', b.binary('add', index(axis), number(1)), b.builtin('blockDim', axis));
      if (i > 0) tests.push(b.or(b.binary('lt', inRow, step), isLast()));
      inRow = b.binary('add', inRow, b.binary('mul', index(axis), step));
    });
    return tests.reduce<Operand>((all, each) => b.and(all, each), TRUE);
  };
}

/** Computes whether the launch's block keeps within the limits. */
export const blockFits = (b: Builder, limits: BlockLimits): Operand =>
  AXES.filter((axis) => limits[axis] < Infinity)
    .map((axis) => b.binary('le', b.builtin('blockDim', axis), constant(UNSIGNED, limits[axis])))
    .reduce<Operand>((all, each) => b.and(all, each), TRUE);
