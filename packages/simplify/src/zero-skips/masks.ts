import { definerIn, operationOf } from '@kerngrad/analysis';
import {
  copyValue,
  createBuilder,
  isActive,
  isBool,
  isConstant,
  mapOps,
  operandOf,
  resultOf,
  withBody,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Operand } from '@kerngrad/ir';
import { decidersOf } from './conditions';

/** A product that is `value` where the condition holds, and else zero. Without a value it is 1 there. */
interface Masked {
  readonly condition: Operand;
  readonly value?: Operand;
}

/** Writes `(a != 0) * b * a` as `a != 0 ? b * a : 0`. */
export function masksAsSelects(func: Func): Func {
  const products = new Map<Operand, Masked>();
  function maskOf(value: Operand): Masked | undefined {
    if (isBool(value.type))
      return [true, false].some((holds) => decidersOf(func, value, holds).length > 0)
        ? { condition: value }
        : undefined;
    const op = definerIn(func, value);
    if (op?.kind === 'select' && isConstant(operandOf(op, 1), 1) && isConstant(operandOf(op, 2), 0))
      return maskOf(operandOf(op));
    const inner = op?.kind === 'convert' ? maskOf(operandOf(op)) : undefined;
    return inner && !inner.value ? inner : products.get(value);
  }
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    const side = operationOf(op) === 'mul' && isActive(resultOf(op)) ? op.operands.findIndex(maskOf) : -1;
    const mask = side < 0 ? undefined : maskOf(operandOf(op, side));
    if (!mask) return op;
    b.location = op.location;
    return b.block(() => {
      const { condition } = mask;
      const product = copyValue(resultOf(op));
      if (mask.value) b.keep(withParts(op, op.operands.with(side, mask.value), [product]));
      const value = mask.value ? product : operandOf(op, 1 - side);
      products.set(resultOf(op), { condition, value });
      b.add({ kind: 'select', operands: [condition, value, zeroOf(value.type)], results: op.results });
    }).ops;
  });
  return products.size === 0 ? func : withBody(func, body);
}
