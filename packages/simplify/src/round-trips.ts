// `(int)(x * scale) / scale` is a quantiser or fixed point, and where the scale is given only its value tells which.
import { FINE_SCALE, definerIn, isToInteger, operationOf, usersIn } from '@kerngrad/analysis';
import {
  FROM_INTEGER,
  STOP_GRADIENT,
  constant,
  createBuilder,
  isFloat,
  linearOperands,
  mapOps,
  newValue,
  operandOf,
  resultOf,
  withBody,
  withParts,
} from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

/** The number that a quotient brings back, if its integer serves nothing else. */
function numberBehind(func: Func, quotient: Op): Operand | undefined {
  if (operationOf(quotient) !== 'div' || !isFloat(resultOf(quotient).type)) return undefined;
  const scale = operandOf(quotient, 1);
  function visit(value: Operand, isRounded: boolean): Operand | undefined {
    const op = definerIn(func, value);
    if (!op || (!isRounded && usersIn(func)(value).length > 1)) return undefined;
    if (isRounded && operationOf(op) === 'mul' && op.operands.includes(scale))
      return op.operands.find((each) => each !== scale);
    const isHalfAdded =
      operationOf(op) === 'add' && isFloat(value.type) && operandOf(op, 1).kind === 'constant' && isRounded;
    const passes =
      isToInteger(op) ||
      isHalfAdded ||
      ['convert', 'round', 'rint', 'nearbyint', FROM_INTEGER].includes(operationOf(op) ?? '');
    return passes ? visit(operandOf(op), isRounded || isToInteger(op)) : undefined;
  }
  return scale.kind === 'value' ? visit(operandOf(quotient), false) : undefined;
}

/**
 * Before:  y = (int)(x * scale) / scale
 * After:   v = (int)(x * scale) / scale; y = linear stop_gradient(v), [x, 1, fine], [v, 1, !fine]
 */
export function followRoundTrips(func: Func): Func {
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op, original) => {
    const number = numberBehind(func, original);
    if (number?.kind !== 'value') return op;
    b.location = op.location;
    return b.block(() => {
      const { type } = resultOf(op);
      const quotient = newValue(type);
      b.keep(withParts(op, op.operands, [quotient]));
      const size = b.math('fabs', [operandOf(op, 1)], type);
      const isFine = b.binary('ge', size, constant(type, FINE_SCALE));
      const partial = constant(type, 1);
      const terms = [
        { input: number, partial, guard: isFine },
        { input: quotient, partial, guard: b.not(isFine) },
      ];
      const value = b.math(STOP_GRADIENT, [quotient], type);
      b.add({ kind: 'linear', operands: linearOperands(value, terms), results: op.results });
    }).ops;
  });
  return withBody(func, body);
}
