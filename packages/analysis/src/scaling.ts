import { TO_INTEGER, allOps, carriedBy, isFloat, isInteger, operandOf, resultOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
import { definerIn, numberIn, operationOf } from './values';

/** A number that is scaled by this much before it is rounded keeps its value, as in 16.16 fixed point. */
export const FINE_SCALE = 2 ** 16;

const DEEPEST = 8;
const CONVERSIONS = ['convert', 'lrint', 'llrint', 'lround', 'llround', TO_INTEGER];

export const isToInteger = (op: Op): boolean =>
  CONVERSIONS.includes(operationOf(op) ?? '') && isFloat(operandOf(op).type) && isInteger(resultOf(op).type);

function objectOf(func: Func, address: Operand): Op | undefined {
  const op = definerIn(func, address);
  return op && ['offset', 'element', 'member'].includes(op.kind) ? objectOf(func, operandOf(op)) : op;
}

/** All that is put into the local or shared array that a load reads. */
function storedIn(func: Func, load: Op): Operand[] {
  const object = objectOf(func, operandOf(load));
  const fills = (op: Op) =>
    (op.kind === 'store' || op.kind === 'accumulate') && objectOf(func, operandOf(op)) === object;
  return object?.kind === 'alloc'
    ? allOps(func.body)
        .filter(fills)
        .map((op) => operandOf(op, 1))
    : [];
}

/** What a loop's sum starts from, and what each iteration adds. */
function summedIn(func: Func, loop: Op, result: Operand): Operand[] {
  const sum = carriedBy(loop).find((each) => each.result === result);
  const step = sum && definerIn(func, sum.next);
  const isSum = sum && step && operationOf(step) === 'add' && step.operands.includes(sum.param);
  return isSum ? [sum.init, ...step.operands.filter((each) => each !== sum.param)] : [];
}

/** The size of the constant factor by which a float has been scaled: 1000 for `1000 * x + 0.5`. */
export function scaleOf(func: Func, operand: Operand, depth = 0): number {
  const op = definerIn(func, operand);
  if (!op || depth > DEEPEST || !isFloat(operand.type)) return 1;
  const factor = (each: Operand) => Math.abs(numberIn(func, each) ?? scaleOf(func, each, depth + 1));
  const factorAt = (index: number) => factor(operandOf(op, index));
  const largest = (terms: readonly Operand[]) =>
    Math.max(0, ...terms.filter((each) => isFloat(each.type) && numberIn(func, each) === undefined).map(factor)) || 1;
  function least(terms: readonly Operand[]): number {
    const [first, ...others] = terms.filter((each) => numberIn(func, each) === undefined);
    // One term that is not scaled settles it, which keeps the search short.
    return others.reduce(
      (scale, each) => (scale > 1 ? Math.min(scale, factor(each)) : scale),
      first ? factor(first) : 1,
    );
  }
  switch (operationOf(op)) {
    case 'load':
      return least(storedIn(func, op));
    case 'loop':
      return least(summedIn(func, op, operand));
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
