/** Which scalars a function reaches through each pointer parameter, where that is the same on every call. */
import { cachedInModule, isPointer, memoryOf, distanceBetween } from '@kerngrad/analysis';
import { allOps, functionById, operandOf, pointee, sameType } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Type, Value } from '@kerngrad/ir';
import { simplifyFunction } from './simplify-function';
import { unrollShortLoops } from './unroll';

export interface Touch {
  /** In bytes, from where the parameter points. */
  readonly offset: number;
  readonly type: Type;
  readonly writes: boolean;
}

/** The touches of one parameter. Every call makes all of them, so a caller may make them in the callee's place. */
export type Footprint = readonly Touch[];

function footprintThrough(module: Module, func: Func, param: Value): Footprint | undefined {
  const memory = memoryOf(module, func);
  const isOwn = (pointer: Operand) => memory.placesOf(pointer).some(({ root }) => root.value === param);

  function touchesAt(op: Op, index: number): Footprint | undefined {
    const pointer = operandOf(op, index);
    if (!isPointer(pointer) || !isOwn(pointer)) return [];
    const distance = distanceBetween(func, pointer, param);
    if (distance === undefined) return undefined;
    const offset = Number(distance);
    if (op.kind === 'load' || op.kind === 'store')
      return [{ offset, type: pointee(pointer), writes: op.kind === 'store' }];
    if (op.kind !== 'call') return undefined;
    const inner = footprintsOf(module, functionById(module, op.callee))[index];
    return inner?.map((touch) => ({ ...touch, offset: offset + touch.offset }));
  }

  const touches = new Map<Op, Footprint>();
  for (const op of allOps(func.body)) {
    if (memory.accessesOf(op).length === 0) continue;
    const lists = op.operands.map((_, i) => touchesAt(op, i));
    if (!lists.every((list) => list !== undefined)) return undefined;
    touches.set(op, lists.flat());
  }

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
  const certain = certainIn(func.body);

  const byOffset = new Map<number, Touch>();
  for (const touch of [...touches.values()].flat()) {
    const known = byOffset.get(touch.offset);
    if (known && !sameType(known.type, touch.type)) return undefined;
    if (!known?.writes) byOffset.set(touch.offset, touch);
  }
  // A read that the callee would skip may be out of bounds, and a write may race with another thread's.
  const footprint = [...byOffset.values()];
  return footprint.every((touch) => certain.has(keyOf(touch))) ? footprint : undefined;
}

/** Per parameter. It is undefined where an address, or whether it is reached, depends on the call. */
export const footprintsOf: (module: Module, func: Func) => readonly (Footprint | undefined)[] = cachedInModule(
  (module, start) => {
    const params = new Set<Operand>(start.params.map(({ value }) => value));
    const func = simplifyFunction(module, start, (each) => unrollShortLoops(each, params));
    return func.params.map(({ value }) => (isPointer(value) ? footprintThrough(module, func, value) : undefined));
  },
);
