// Tiles tend to fill a device's shared memory to the byte. The flag for a vote of the block must then not be the one word too many.
import { isPointer, placesIn } from '@kerngrad/analysis';
import { allOps, leavesOf, operandOf, pointee, resultOf, sameType, sizeOf } from '@kerngrad/ir';
import type { Func, Op, Operand, Type, Value } from '@kerngrad/ir';
import type { Lender } from './block';
import type { Language } from './language';

const ACCESSES: readonly Op['kind'][] = ['load', 'store', 'accumulate', 'atomic', 'intrinsic'];

const isPlain = (op: Op) =>
  op.kind === 'load' || op.kind === 'store' || (op.kind === 'accumulate' && op.sharing === 'plain');

/** Whether every access to the array is a plain one of that type. */
function holdsOnly(kernel: Func, array: Value, type: Type): boolean {
  const isInArray = (operand: Operand) =>
    isPointer(operand) && placesIn(kernel)(operand).some(({ root }) => root.value === array);
  return allOps(kernel.body)
    .filter((op) => ACCESSES.includes(op.kind) && op.operands.some(isInArray))
    .every((op) => isPlain(op) && sameType(pointee(operandOf(op)), type));
}

/** A word that the flag can borrow for a moment, if the kernel's shared arrays end at what may be a limit. */
export function lenderIn(kernel: Func, { sharedLimitStep }: Language): Lender | undefined {
  const arrays = kernel.body.ops.flatMap((op) => (op.kind === 'alloc' && op.space === 'shared' ? resultOf(op) : []));
  const bytes = arrays.reduce((sum, array) => sum + sizeOf(pointee(array)), 0);
  if (sharedLimitStep === undefined || bytes % sharedLimitStep !== 0) return undefined;
  for (const array of arrays) {
    const [first] = leavesOf(pointee(array));
    if (first?.type.kind === 'scalar' && sizeOf(first.type) === 4 && holdsOnly(kernel, array, first.type))
      return (b) => b.leaf(array, first.path);
  }
  return undefined;
}
