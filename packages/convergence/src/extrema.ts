import { definitionsIn, isBitCast, isShared, memoryOf, usesIn } from '@kerngrad/analysis';
import { STOP_GRADIENT, createBuilder, isFloat, isValue, mapOps, operandOf, pointerTo, resultOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

/**
 * Makes a float atomicMax or atomicMin on shared memory differentiable. The atomic becomes passive, and once the block
 * has seen its outcome, the thread that won stores its value again in the ordinary way. Returns `func` if it has none.
 */
export function settleExtrema(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const fence = () => b.add({ kind: 'barrier', scope: 'block', isFence: true });
  let changed = false;

  /** The cast that made these bits of a float. */
  function castBehind(bits: Operand): Op | undefined {
    const op = isValue(bits) ? definitionsIn(func).get(bits) : undefined;
    if (op?.kind === 'convert' && !isFloat(operandOf(op).type)) return castBehind(operandOf(op));
    return op && isBitCast(op) && isFloat(operandOf(op).type) ? op : undefined;
  }

  const body = mapOps(func.body, (op) => {
    if (
      op.kind !== 'atomic' ||
      op.settled ||
      (op.operation !== 'max' && op.operation !== 'min') ||
      op.results.some((result) => usesIn(func).has(result))
    )
      return op;
    const cast = castBehind(operandOf(op, 1));
    if (!cast || func.kind !== 'kernel' || !memory.placesOf(operandOf(op)).every(isShared)) return op;
    changed = true;
    b.location = op.location;
    return b.block(() => {
      const value = operandOf(cast);
      const bits = b.value({ ...cast, operands: [b.math(STOP_GRADIENT, [value], value.type)] }, resultOf(cast).type);
      const cell = b.convert(operandOf(op), pointerTo(value.type));
      fence();
      b.keep({ ...op, settled: true, operands: [operandOf(op), b.convert(bits, operandOf(op, 1).type)] });
      fence();
      const won = b.binary('eq', b.load(cell), value, 'won');
      fence();
      b.when(won, () => b.store(cell, value));
      fence();
    }).ops;
  });
  return changed ? { ...func, body } : func;
}
