// WGSL has no 64-bit integers. Most of a kernel's are indices, of which only the low word is ever used.
import {
  INT,
  UNSIGNED,
  createBuilder,
  isInteger,
  isSigned,
  mapOps,
  operandOf,
  resultOf,
  sizeOf,
  withBody,
} from '@kerngrad/ir';
import type { BinaryOperator, Func, Op, Operand } from '@kerngrad/ir';

export const isLong = ({ type }: Pick<Operand, 'type'>): boolean => isInteger(type) && sizeOf(type) === 8;

/** The low word of the result follows from those of the operands. */
const MODULAR: readonly BinaryOperator[] = ['add', 'sub', 'mul', 'and', 'or', 'xor'];

/** Computes the low word beside each 64-bit value that allows it, for those who want no more. One of the two is then dead. */
export function narrowIntegers(func: Func): Func {
  const b = createBuilder(func.location);
  const lows = new Map<Operand, Operand>();

  function lowResult(op: Op): Operand | undefined {
    const { name, type } = resultOf(op);
    const low = (i: number) =>
      b.convert(lows.get(operandOf(op, i)) ?? operandOf(op, i), isSigned(type) ? INT : UNSIGNED);
    if (op.kind === 'convert') return isInteger(operandOf(op).type) ? low(0) : undefined;
    if (op.kind === 'unary') return b.unary(op.operator, low(0), name);
    if (op.kind === 'select') return b.select(operandOf(op), low(1), low(2), name);
    if (op.kind !== 'binary') return undefined;
    const count = operandOf(op, 1);
    if (op.operator === 'shl' && count.kind === 'constant' && Number(count.value) < 32)
      return b.binary('shl', low(0), b.convert(count, INT), name);
    return MODULAR.includes(op.operator) ? b.binary(op.operator, low(0), low(1), name) : undefined;
  }

  const body = mapOps(func.body, (op) => {
    const [result] = op.results;
    b.location = op.location;
    if (result && isLong(result))
      return b.block(() => {
        b.keep(op);
        const low = lowResult(op);
        if (low) lows.set(result, low);
      }).ops;
    const low = op.kind === 'convert' && result && isInteger(result.type) ? lows.get(operandOf(op)) : undefined;
    return low ? { ...op, operands: [low] } : op;
  });
  return withBody(func, body);
}
