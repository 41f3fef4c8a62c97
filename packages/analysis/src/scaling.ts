import { isFloat, operandOf } from '@kerngrad/ir';
import type { Func, Operand } from '@kerngrad/ir';
import { definerIn, numberIn, operationOf } from './values';

/** A number that is scaled by this much before it is rounded keeps its value, as in 16.16 fixed point. */
export const FINE_SCALE = 2 ** 16;

const DEEPEST = 8;

/** The size of the constant factor by which a float has been scaled: 1000 for `1000 * x + 0.5`. */
export function scaleOf(func: Func, operand: Operand, depth = 0): number {
  const op = definerIn(func, operand);
  if (!op || depth > DEEPEST || !isFloat(operand.type)) return 1;
  const factor = (each: Operand) => Math.abs(numberIn(func, each) ?? scaleOf(func, each, depth + 1));
  const factorAt = (index: number) => factor(operandOf(op, index));
  const largest = (terms: readonly Operand[]) =>
    Math.max(0, ...terms.filter((each) => isFloat(each.type) && numberIn(func, each) === undefined).map(factor)) || 1;
  switch (operationOf(op)) {
    case 'mul':
    case 'fma':
      return factorAt(0) * factorAt(1);
    case 'div':
      return factorAt(0) / factorAt(1);
    case 'ldexp':
    case 'scalbn':
      return factorAt(0) * 2 ** (numberIn(func, operandOf(op, 1)) ?? 0);
    case 'add':
    case 'sub':
    case 'neg':
    case 'fabs':
    case 'fmin':
    case 'fmax':
    case 'select':
    case 'convert':
      return largest(op.operands);
    case 'if':
      return largest(
        op.regions.flatMap(({ yields }) => yields[op.results.findIndex((each) => each === operand)] ?? []),
      );
    default:
      return 1;
  }
}
