import { isFloat, isValue, resultOf } from '@kerngrad/ir';
import type { Op, Value } from '@kerngrad/ir';

/**
 * The primal's products that the compiler may fuse into a sum among `ops`. To keep one would round it, and a sum that is
 * computed again from it could differ from the first, so its factors are kept instead.
 */
export function fusedProductsIn(ops: readonly Op[]): ReadonlySet<Value> {
  const summed = new Set<Value>();
  const needed = new Set<Value>();
  for (const op of ops) {
    if (op.results[0]?.origin === undefined) continue;
    const isSum = op.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub');
    for (const operand of op.operands.filter(isValue)) (isSum ? summed : needed).add(operand);
  }
  const products = ops.flatMap((op) => (op.kind === 'binary' && op.operator === 'mul' ? [resultOf(op)] : []));
  return new Set(
    products.filter((each) => isFloat(each.type) && !each.isRounded && summed.has(each) && !needed.has(each)),
  );
}
