/** Which scalars a function reaches through each pointer parameter, where its arguments alone decide that. */
import { affineIn, cachedInModule, isPointer, memoryOf, multiplesIn, type Affine } from '@kerngrad/analysis';
import { allOps, functionById, isInteger, operandOf, pointee, sameType } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Type, Value } from '@kerngrad/ir';
import { simplifyFunction } from './simplify-function';
import { unrollShortLoops } from './unroll';

export interface Touch {
  /** In bytes, from the footprint's origin. */
  readonly offset: number;
  readonly type: Type;
  readonly writes: boolean;
}

/** Every call makes all the touches, so a caller may make them in the callee's place. */
export interface Footprint {
  /** The origin lies past the pointer by these multiples of integer parameters, in bytes, as `y[i + 1]` has it. */
  readonly shift: ReadonlyMap<number, bigint>;
  readonly touches: readonly Touch[];
}

/** The origin of the footprint of one of a call's arguments, as the caller sees it. */
export const originOf = (caller: Func, call: Op, index: number, { shift }: Footprint): Affine =>
  [...shift].reduce(
    (sum, [i, bytes]) => sum.plus(affineIn(caller)(operandOf(call, i)).times(bytes)),
    affineIn(caller)(operandOf(call, index)),
  );

/** One touch for each offset, if every path through the region makes all of them. */
function certainTouches(body: Region, touches: ReadonlyMap<Op, readonly Touch[]>): Touch[] | undefined {
  const keyOf = ({ offset, writes }: Touch) => `${writes ? 'write' : 'read'} ${offset}`;
  function certainIn({ ops }: Region): Set<string> {
    return new Set(
      ops.flatMap((op) => {
        if (op.kind !== 'if') return touches.get(op)?.map(keyOf) ?? [];
        const [taken, skipped] = op.regions.map(certainIn);
        return [...(taken ?? [])].filter((key) => skipped?.has(key));
      }),
    );
  }
  const certain = certainIn(body);

  const byOffset = new Map<number, Touch>();
  for (const touch of [...touches.values()].flat()) {
    const known = byOffset.get(touch.offset);
    if (known && !sameType(known.type, touch.type)) return undefined;
    if (!known?.writes) byOffset.set(touch.offset, touch);
  }
  // A read that the callee would skip may be out of bounds, and a write may race with another thread's.
  const all = [...byOffset.values()];
  return all.every((touch) => certain.has(keyOf(touch))) ? all : undefined;
}

function footprintThrough(module: Module, func: Func, param: Value): Footprint | undefined {
  const memory = memoryOf(module, func);
  const isOwn = (pointer: Operand) => memory.placesOf(pointer).some(({ root }) => root.value === param);

  function footprintAt(op: Op, index: number): Footprint | undefined {
    if (op.kind === 'call') return footprintsOf(module, functionById(module, op.callee))[index];
    if ((op.kind !== 'load' && op.kind !== 'store') || index > 0) return undefined;
    return { shift: new Map(), touches: [{ offset: 0, type: pointee(operandOf(op)), writes: op.kind === 'store' }] };
  }

  let origin: Affine | undefined;
  const touches = new Map<Op, Touch[]>();
  for (const op of allOps(func.body).filter((each) => memory.accessesOf(each).length > 0)) {
    for (const [index, pointer] of op.operands.entries()) {
      if (!isOwn(pointer)) continue;
      const inner = footprintAt(op, index);
      if (!inner) return undefined;
      if (inner.touches.length === 0) continue;
      const address = originOf(func, op, index, inner).minus(affineIn(func)(param));
      origin ??= address.minus(address.constantTerm);
      const distance = address.distanceFrom(origin);
      if (distance === undefined) return undefined;
      const moved = inner.touches.map((touch) => ({ ...touch, offset: touch.offset + Number(distance) }));
      touches.set(op, [...(touches.get(op) ?? []), ...moved]);
    }
  }

  const indexOf = (value: Value) => func.params.findIndex((each) => each.value === value && isInteger(value.type));
  const shift = new Map([...(origin ? multiplesIn(origin) : [])].map(([value, bytes]) => [indexOf(value), bytes]));
  const certain = certainTouches(func.body, touches);
  return certain && !shift.has(-1) ? { shift, touches: certain } : undefined;
}

/** Per parameter. It is undefined where an address, or whether it is reached, depends on anything else. */
export const footprintsOf: (module: Module, func: Func) => readonly (Footprint | undefined)[] = cachedInModule(
  (module, start) => {
    const params = new Set<Operand>(start.params.map(({ value }) => value));
    const func = simplifyFunction(module, start, (each) => unrollShortLoops(each, params));
    return func.params.map(({ value }) => (isPointer(value) ? footprintThrough(module, func, value) : undefined));
  },
);
