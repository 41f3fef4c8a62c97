import { INT, LANE_ID, callSupport, operandOf } from '@kerngrad/ir';
import type { Builder, Operand, Shuffle, Support } from '@kerngrad/ir';

// Each asks which lanes are present, since a partial warp's missing lanes have no adjoint to give.

const XOR: Support = {
  name: 'shuffle_xor_b',
  needs: [LANE_ID],
  code: `template <typename T>
__device__ inline T shuffle_xor_b(unsigned mask, T adjoint, int bits) {
  T other = __shfl_xor_sync(mask, adjoint, bits);
  return __ballot_sync(mask, 1) >> (lane_id() ^ bits) & 1u ? other : T(0);
}`,
};

const SHIFT: Support = {
  name: 'shuffle_shift_b',
  needs: [LANE_ID],
  code: `// The adjoint of reading the lane that is shift places higher. Lanes at the edge read themselves.
template <typename T>
__device__ inline T shuffle_shift_b(unsigned mask, T adjoint, int shift, int width) {
  int lane = lane_id(), place = lane & (width - 1);
  unsigned present = __ballot_sync(mask, 1);
  T other = __shfl_sync(mask, adjoint, (lane - shift) & 31);
  bool was_read = place - shift >= 0 && place - shift < width && (present >> (lane - shift) & 1u);
  bool read_itself = place + shift < 0 || place + shift >= width;
  return (was_read ? other : T(0)) + (read_itself ? adjoint : T(0));
}`,
};

const SCATTER: Support = {
  name: 'shuffle_b',
  needs: [LANE_ID],
  code: `// Sends each lane's adjoint back to the lane that it read, and sums what arrives.
template <typename T>
__device__ inline T shuffle_b(unsigned mask, T adjoint, int source) {
  unsigned present = __ballot_sync(mask, 1);
  if (present == 0xffffffffu && __all_sync(mask, source == __shfl_sync(mask, source, 0))) {
    for (int bits = 16; bits > 0; bits /= 2) adjoint += __shfl_xor_sync(mask, adjoint, bits);
    return lane_id() == source ? adjoint : T(0);
  }
  T sum = 0;
  for (int reader = 0; reader < 32; reader++) {
    if (!(present >> reader & 1u)) continue;
    T theirs = __shfl_sync(mask, adjoint, reader);
    if (__shfl_sync(mask, source, reader) == lane_id()) sum += theirs;
  }
  return sum;
}`,
};

/** The adjoint of the value that was shuffled, given that of the result. */
export function reverseShuffle(b: Builder, op: Shuffle, adjoint: Operand): Operand {
  const mask = operandOf(op);
  const amount = operandOf(op, 2);
  const width = operandOf(op, 3);
  const call = (support: Support, ...rest: Operand[]) =>
    callSupport(b, support, 'collective', [mask, adjoint, ...rest], adjoint.type);
  const known =
    amount.kind === 'constant' && width.kind === 'constant' && Number(amount.value) >= 0 && amount.value < width.value;
  if (known && op.mode === 'xor') return call(XOR, b.convert(amount, INT));
  if (known && op.mode !== 'index') {
    const shift = b.convert(amount, INT);
    return call(SHIFT, op.mode === 'down' ? shift : b.unary('neg', shift), width);
  }
  const lane = callSupport(b, LANE_ID, 'none', [], INT);
  return call(SCATTER, b.value({ ...op, operands: op.operands.with(1, lane) }, INT, 'source'));
}
