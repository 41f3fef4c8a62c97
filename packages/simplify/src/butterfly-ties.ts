// Two lanes that swap values and each keep the larger, by `a < b ? b : a`, both keep their own at a tie. They then hold
// one number with two derivatives, and a softmax's shift no longer cancels. Splitting the tie gives both the same.
import { definerIn } from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  TRUE,
  constant,
  contains,
  createBuilder,
  derivativeType,
  isFloat,
  linearOperands,
  mapOps,
  operandOf,
  resultOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

const isSwap = (op: Op | undefined) => op?.kind === 'shuffle' && op.mode === 'xor';

/** A 16-bit number is compared as a float. */
function unwidened(func: Func, operand: Operand): Operand {
  const op = definerIn(func, operand);
  return op?.kind === 'convert' && isFloat(operandOf(op).type) ? unwidened(func, operandOf(op)) : operand;
}

/** Which extremum a choice is, if it is between a value and its swap. */
function extremumOf(func: Func, choice: Op): 'fmax' | 'fmin' | undefined {
  if (choice.kind !== 'select' || !isFloat(resultOf(choice).type)) return undefined;
  const test = definerIn(func, operandOf(choice));
  if (test?.kind !== 'binary' || !['lt', 'le', 'gt', 'ge'].includes(test.operator)) return undefined;
  const [left, right] = test.operands.map((each) => unwidened(func, each));
  const [taken, other] = choice.operands.slice(1).map((each) => unwidened(func, each));
  const swaps = (to?: Operand, from?: Operand) => {
    const op = to && definerIn(func, to);
    return op !== undefined && isSwap(op) && unwidened(func, operandOf(op, 1)) === from;
  };
  const takesLeft = taken === left && other === right;
  if (!(takesLeft || (taken === right && other === left)) || !(swaps(left, right) || swaps(right, left)))
    return undefined;
  return takesLeft === test.operator.startsWith('g') ? 'fmax' : 'fmin';
}

/** The value stays that of the choice, which differs from `fmax` at a NaN. */
export function splitButterflyTies(func: Func): Func {
  if (!contains(func.body, isSwap)) return func;
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op, original) => {
    const name = extremumOf(func, original);
    if (!name) return op;
    b.location = op.location;
    return b.block(() => {
      const { type } = resultOf(op);
      const real = derivativeType(type);
      const kept = b.math(STOP_GRADIENT, [b.select(operandOf(op), operandOf(op, 1), operandOf(op, 2))], type);
      const input = b.math(
        name,
        op.operands.slice(1).map((each) => b.convert(each, real)),
        real,
      );
      const operands = linearOperands(kept, [{ input, partial: constant(real, 1), guard: TRUE }]);
      b.add({ kind: 'linear', operands, results: op.results });
    }).ops;
  });
  return withBody(func, body);
}
