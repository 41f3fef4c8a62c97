// A compiler that assumes finite numbers takes x * 0 and x - x for 0, and x / 0 for anything. Hardware does not.
import { isPrivate, isPure, placesIn } from '@kerngrad/analysis';
import { allOps, at, carriedBy, int, intrinsic, isConstant, isFloat, operandOf, resultOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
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

/** Hides such operands from the compiler, so that an infinity or a NaN arises as it does in CUDA. */
export function hideZeros(func: Func): Func {
  const mayBeZero = foldableIn(func);
  return lowerOps(func, (b, op) => {
    if (op.kind !== 'binary' || !isFloat(resultOf(op).type)) return undefined;
    const isExposed = (operand: Operand, side: number) =>
      (op.operator === 'div' && side === 1 && mayBeZero(operand)) ||
      (op.operator === 'mul' && isConstant(operand, 0)) ||
      (op.operator === 'sub' && side === 1 && operand === operandOf(op));
    if (!op.operands.some(isExposed)) return undefined;
    const hidden = (operand: Operand) => b.value(intrinsic('opaque', [operand, int(0)]), operand.type);
    b.keep({
      ...op,
      operands: op.operands.map((operand, side) => (isExposed(operand, side) ? hidden(operand) : operand)),
    });
    return [];
  });
}
