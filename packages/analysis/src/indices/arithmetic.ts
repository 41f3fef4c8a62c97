import { at, fieldOffsets, isInteger, operandOf, pointee, resultOf, sizeOf } from '@kerngrad/ir';
import type { Binary, Op, Operand, Value } from '@kerngrad/ir';
import { Polynomial, type Variable } from './polynomial';

type Reader<V extends Variable> = (operand: Operand) => Polynomial<V>;

/** An undefined operand may be anything, so it is read as zero. */
export const literalOf = (operand: Exclude<Operand, Value>): Polynomial<never> =>
  Polynomial.constant(operand.kind === 'constant' && typeof operand.value !== 'number' ? BigInt(operand.value) : 0n);

function expandBinary<V extends Variable>(op: Binary, read: Reader<V>): Polynomial<V> | undefined {
  const left = operandOf(op, 0);
  const right = operandOf(op, 1);
  if (!isInteger(left.type)) return undefined;
  if (op.operator === 'add') return read(left).plus(read(right));
  if (op.operator === 'sub') return read(left).minus(read(right));
  if (op.operator === 'mul') return read(left).times(read(right));
  const shift = op.operator === 'shl' ? read(right).asConstant : undefined;
  const isDefined = shift !== undefined && shift >= 0n && shift < 8 * sizeOf(left.type);
  return isDefined ? read(left).times(1n << shift) : undefined;
}

/**
 * The result of one step of integer or address arithmetic, given how to read its operands. Addresses count bytes.
 * Nothing wraps round here: each caller says why it may ignore that.
 */
export function expandArithmetic<V extends Variable>(op: Op, read: Reader<V>): Polynomial<V> | undefined {
  if (op.kind === 'binary') return expandBinary(op, read);
  if (op.kind === 'unary') return op.operator === 'neg' ? read(operandOf(op)).times(-1n) : undefined;
  if (op.kind === 'offset' || op.kind === 'element') {
    const size = BigInt(sizeOf(pointee(resultOf(op))));
    return read(operandOf(op, 0)).plus(read(operandOf(op, 1)).times(size));
  }
  if (op.kind === 'member') {
    const struct = pointee(operandOf(op));
    if (struct.kind !== 'struct') return undefined;
    const field = struct.fields.findIndex(({ name }) => name === op.field);
    return read(operandOf(op)).plus(BigInt(at(fieldOffsets(struct), field)));
  }
  if (op.kind !== 'convert') return undefined;
  const from = operandOf(op).type;
  const to = resultOf(op).type;
  const keepsValue = isInteger(from)
    ? isInteger(to) && sizeOf(to) >= 4
    : from.kind === 'pointer' && to.kind === 'pointer';
  return keepsValue ? read(operandOf(op)) : undefined;
}
