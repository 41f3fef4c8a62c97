// Floats that threads hold in common: not only equal, but one function of the inputs, so that their derivatives agree too.
import { definitionsIn, isPure, isShared, isVolatile, memoryOf } from '@kerngrad/analysis';
import { isConstant, isFullMask, isInteger, isValue, operandOf, sizeOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Target, Value } from '@kerngrad/ir';

/** `rows-of-warps` is the whole block, provided that `blockDim.x` is a multiple of the warp's size. */
export type Holders = 'warp' | 'block' | 'rows-of-warps';

const isOverWholeWarp = (op: Op, warpSize: number) =>
  op.kind === 'shuffle' &&
  isFullMask(operandOf(op)) &&
  operandOf(op, 2).kind === 'constant' &&
  (op.operands.length < 4 || isConstant(operandOf(op, 3), warpSize));

/** Who holds a value in common. Only one that the whole block computes, `byAll`, can be common to the block. */
export function holdersOf(
  module: Module,
  func: Func,
  value: Value,
  byAll: boolean,
  { warpSize }: Target,
): Holders | undefined {
  const definitionOf = (operand: Operand) => (isValue(operand) ? definitionsIn(func).get(operand) : undefined);

  function isThreadIndex(operand: Operand): boolean {
    const op = definitionOf(operand);
    if (op?.kind === 'convert')
      return isInteger(operand.type) && sizeOf(operand.type) >= 4 && isThreadIndex(operandOf(op));
    return op?.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === 'x';
  }

  const isLane = (op: Op) =>
    op.kind === 'binary' &&
    isThreadIndex(operandOf(op)) &&
    ((op.operator === 'rem' && isConstant(operandOf(op, 1), warpSize)) ||
      (op.operator === 'and' && isConstant(operandOf(op, 1), warpSize - 1)));

  /** Whether threads agree on an operand: all of the block's, or with `perLane`, those that have one lane number. */
  function isAgreed(start: Operand, perLane: boolean): boolean {
    const work = new Set([start]);
    for (const operand of work) {
      const op = definitionOf(operand);
      if (operand.kind === 'undefined') return false;
      if (!op || (perLane && isLane(op)) || (op.kind === 'alloc' && op.space !== 'private')) continue;
      if (op.kind === 'builtin' && op.variable === 'threadIdx') return false;
      const readsShared =
        op.kind === 'load' &&
        !isVolatile(operandOf(op)) &&
        memoryOf(module, func).placesOf(operandOf(op)).every(isShared);
      if (!isPure(op) && !readsShared && op.kind !== 'if') return false;
      for (const input of [...op.operands, ...op.regions.flatMap(({ yields }) => yields)]) work.add(input);
    }
    return true;
  }

  /** What went into the rounds of `v = fmax(v, shfl_xor(v, bit))` that end in `result`, if there is one for each bit. */
  function butterflyInput(result: Operand, bits: readonly number[]): Operand | undefined {
    if (bits.length === 0) return result;
    const op = definitionOf(result);
    if (op?.kind !== 'primitive' || (op.name !== 'fmax' && op.name !== 'fmin')) return undefined;
    for (const [i, own] of op.operands.entries()) {
      const other = definitionOf(operandOf(op, 1 - i));
      if (
        other?.kind !== 'shuffle' ||
        other.mode !== 'xor' ||
        !isOverWholeWarp(other, warpSize) ||
        operandOf(other, 1) !== own
      )
        continue;
      const rest = bits.filter((bit) => !isConstant(operandOf(other, 2), bit));
      if (rest.length < bits.length) return butterflyInput(own, rest);
    }
    return undefined;
  }

  if (byAll && isAgreed(value, false)) return 'block';
  const op = definitionOf(value);
  if (op?.kind === 'shuffle') return op.mode === 'index' && isOverWholeWarp(op, warpSize) ? 'warp' : undefined;
  const laneBits = Array.from({ length: Math.log2(warpSize) }, (_, i) => 2 ** i);
  const input = butterflyInput(value, laneBits);
  return input && (byAll && isAgreed(input, true) ? 'rows-of-warps' : 'warp');
}
