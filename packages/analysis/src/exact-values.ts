import { allOps, at, carriedBy, isComparison, isFloat, isValue, operandOf, resultOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { memoryOf } from './effects';
import { isExternal } from './places';
import { isReadBack } from './read-back';
import { closure, definerIn, definitionsIn, operationOf, usesIn } from './values';

const isArithmetic = (op: Op) =>
  (op.kind === 'binary' || op.kind === 'unary' || op.kind === 'convert') && isFloat(resultOf(op).type);

/** The values whose last bits matter: all that reach more than arithmetic and the stores that an adjoint leaves out. */
export function exactValues(module: Module, func: Func): Set<Operand> {
  const isDropped = (op: Op) =>
    op.kind === 'output' ||
    ((op.kind === 'store' || op.kind === 'accumulate') &&
      memoryOf(module, func).placesOf(operandOf(op)).every(isExternal) &&
      !isReadBack(module, func, op));
  const defined = definitionsIn(func);
  const onlyPasses = (op: Op) => isArithmetic(op) || op.kind === 'loop' || isDropped(op);
  const exact = new Set(allOps(func.body).flatMap((op) => (onlyPasses(op) ? [] : op.operands)));
  function sourcesOf(value: Value, op: Op): readonly Operand[] {
    if (op.kind === 'if') return op.regions.map(({ yields }) => at(yields, op.results.indexOf(value)));
    if (op.regions.length === 0) return op.operands;
    const carried = carriedBy(op).filter(({ param, result }) => param === value || result === value);
    return carried.flatMap(({ init, next }) => [init, next]);
  }
  for (const value of exact) {
    const op = isValue(value) ? defined.get(value) : undefined;
    if (op && isValue(value)) for (const source of sourcesOf(value, op)) exact.add(source);
  }
  return exact;
}

/** The products that nothing but one sum uses, which then decides a comparison. Whether they are fused can decide it too. */
export function comparedProducts(func: Func): Map<Value, Op> {
  const arithmeticOf = (value: Operand) => {
    const op = definerIn(func, value);
    return op?.results.length === 1 && isArithmetic(op) ? op : undefined;
  };
  const compared = allOps(func.body).flatMap((op) =>
    op.kind === 'binary' && isComparison(op.operator) ? op.operands : [],
  );
  const sums = [...closure(compared, (each) => arithmeticOf(each)?.operands ?? [])]
    .flatMap((each) => arithmeticOf(each) ?? [])
    .filter((op) => op.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub'));
  const isProduct = (value: Value) => operationOf(arithmeticOf(value)) === 'mul' && usesIn(func).get(value) === 1;
  return new Map(
    sums.flatMap((sum) =>
      sum.operands
        .filter(isValue)
        .filter(isProduct)
        .map((each) => [each, sum] as const),
    ),
  );
}
