import { INT, intrinsic, operandOf } from '@kerngrad/ir';
import type { Builder, IntrinsicName, Operand, Shuffle } from '@kerngrad/ir';

/** The adjoint of the value that was shuffled, given that of the result. */
export function reverseShuffle(b: Builder, op: Shuffle, adjoint: Operand): Operand {
  const mask = operandOf(op);
  const amount = operandOf(op, 2);
  const width = operandOf(op, 3);
  const call = (name: IntrinsicName, ...rest: Operand[]) =>
    b.value(intrinsic(name, [mask, adjoint, ...rest]), adjoint.type);
  const known =
    amount.kind === 'constant' && width.kind === 'constant' && Number(amount.value) >= 0 && amount.value < width.value;
  if (known && op.mode === 'xor') return call('shuffle_xor_b', b.convert(amount, INT));
  if (known && op.mode !== 'index') {
    const shift = b.convert(amount, INT);
    return call('shuffle_shift_b', op.mode === 'down' ? shift : b.unary('neg', shift), width);
  }
  const lane = b.value(intrinsic('lane_id', []), INT);
  return call('shuffle_b', b.value({ ...op, operands: op.operands.with(1, lane) }, INT, 'source'));
}
