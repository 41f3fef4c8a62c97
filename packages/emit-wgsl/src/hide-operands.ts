// A compiler that takes floats for real numbers has x * 0 and x - x as 0, (x + y) - y as x, and x / 0 as anything. Hardware does not.
import { definerIn, isPrivate, isPure, placesIn } from '@kerngrad/analysis';
import {
  allOps,
  at,
  carriedBy,
  int,
  intrinsic,
  isComparison,
  isConstant,
  isFloat,
  isValue,
  operandOf,
  resultOf,
  sameOperand,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand } from '@kerngrad/ir';
import { lowerOps } from '@kerngrad/portable';

/** The values that a compiler may find to be constant on some path, once it has inlined and unrolled. */
function foldableIn(func: Func): (operand: Operand) => boolean {
  const found = new Set<Operand>(func.kind === 'kernel' ? [] : func.params.map(({ value }) => value));
  const folds = (operand: Operand) => operand.kind !== 'value' || found.has(operand);
  const mayBeZero = (operand: Operand) => isConstant(operand, 0) || found.has(operand);

  function resultsOf(op: Op): readonly Operand[] {
    if (op.kind === 'if') return op.results.filter((_, i) => op.regions.some(({ yields }) => folds(at(yields, i))));
    if (op.kind === 'loop')
      return carriedBy(op).flatMap(({ param, init, next, result = param }) =>
        folds(init) || folds(next) ? [param, result] : [],
      );
    if (op.kind === 'load') return placesIn(func)(operandOf(op)).some(isPrivate) ? op.results : [];
    if (op.kind === 'builtin') return op.variable === 'blockDim' ? op.results : [];
    if (op.kind === 'select') return op.operands.slice(1).some(folds) ? op.results : [];
    const vanishes = op.kind === 'binary' && op.operator === 'mul' && op.operands.some(mayBeZero);
    return op.kind === 'call' || vanishes || (isPure(op) && op.operands.every(folds)) ? op.results : [];
  }

  const ops = allOps(func.body);
  for (let size = -1; size < found.size;) {
    size = found.size;
    for (const op of ops) for (const result of resultsOf(op)) found.add(result);
  }
  return mayBeZero;
}

export const hidden = (b: Builder, operand: Operand): Operand =>
  b.value(intrinsic('opaque', [operand, int(0)]), operand.type);

const isSum = (op: Op | undefined) => op?.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub');

/** Whether a sum has a term that a compiler could cancel or fold against `other`, and so lose a rounding that is meant. */
function sharesTerm(func: Func, sum: Operand, other: Operand): boolean {
  const termsOf = (operand: Operand): readonly Operand[] => {
    const op = definerIn(func, operand);
    return op && isSum(op) ? op.operands : [];
  };
  const meets = (a: Operand, b: Operand) => sameOperand(a, b) || (a.kind === 'constant' && b.kind === 'constant');
  return termsOf(sum).some((term) => [other, ...termsOf(other)].some((each) => meets(term, each)));
}

/** Such a sum gives what was rounded, or the error of that, and must stay apart from the next one. */
function recoversRounding(func: Func, operand: Operand): boolean {
  const op = definerIn(func, operand);
  return (
    op !== undefined && isSum(op) && op.operands.some((each, side) => sharesTerm(func, each, operandOf(op, 1 - side)))
  );
}

/** The pairs of floats that a `select` or a branch chooses between. */
const choicesIn = ({ body }: Func): (readonly Operand[])[] =>
  allOps(body).flatMap((op) =>
    op.results.flatMap(({ type }, i) => {
      if (!isFloat(type)) return [];
      if (op.kind === 'select') return [op.operands.slice(1)];
      return op.kind === 'if' ? [op.regions.map(({ yields }) => at(yields, i))] : [];
    }),
  );

/** A compiler takes `x < y ? x : y` for a minimum, which drops a NaN. */
const looksLikeExtremum = (op: Op, choices: readonly (readonly Operand[])[]) =>
  op.kind === 'binary' &&
  isComparison(op.operator) &&
  isFloat(operandOf(op).type) &&
  choices.some((arms) => op.operands.every((operand) => arms.some((arm) => sameOperand(arm, operand))));

/** Hides such operands from the compiler, so that an infinity, a NaN or a rounding arises as it does in CUDA. */
export function hideOperands(func: Func): Func {
  const mayBeZero = foldableIn(func);
  const choices = choicesIn(func);
  return lowerOps(func, (b, op) => {
    if (looksLikeExtremum(op, choices)) {
      const side = op.operands.findIndex(isValue);
      b.keep({ ...op, operands: op.operands.map((operand, i) => (i === side ? hidden(b, operand) : operand)) });
      return [];
    }
    if (op.kind !== 'binary' || !isFloat(resultOf(op).type)) return undefined;
    const isExposed = (operand: Operand, side: number) =>
      (op.operator === 'div' && side === 1 && mayBeZero(operand)) ||
      ((op.operator === 'mul' || isSum(op)) && isConstant(operand, 0)) ||
      (isSum(op) && (sharesTerm(func, operand, operandOf(op, 1 - side)) || recoversRounding(func, operand))) ||
      (op.operator === 'sub' && side === 1 && operand === operandOf(op));
    if (!op.operands.some(isExposed)) return undefined;
    b.keep({
      ...op,
      operands: op.operands.map((operand, side) => (isExposed(operand, side) ? hidden(b, operand) : operand)),
    });
    return [];
  });
}
