import { closure } from '@kerngrad/analysis';
import { appendTo, at, carriedBy, isFloat, isProduct, isQuotient, isValue, resultOf, sizeOf, walk } from '@kerngrad/ir';
import type { Op, Operand, Region, Value } from '@kerngrad/ir';

/** Whether an infinity or a NaN in this operand shows in the result, wherever the operand matters at all. */
export function propagates(op: Op, index: number): boolean {
  switch (op.kind) {
    case 'unary':
    case 'loop':
      return true;
    case 'binary':
      if (op.operator === 'div' || isQuotient(op)) return index === 0;
      return isFloat(resultOf(op).type);
    case 'select':
      return index > 0;
    case 'convert':
      return isFloat(resultOf(op).type) && sizeOf(resultOf(op).type) >= 4;
    default:
      return false;
  }
}

/** The results of products, and every value that these propagate to. */
export function derivedFromProducts(body: Region): ReadonlySet<Operand> {
  const successors = new Map<Value, Value[]>();
  const products: Value[] = [];
  function link(from: Operand, to: Value | undefined): void {
    if (to && isValue(from) && isFloat(from.type)) appendTo(successors, from, to);
  }
  walk(body, (op) => {
    if (isProduct(op)) return void products.push(resultOf(op));
    if (op.kind === 'if') {
      for (const { yields } of op.regions) op.results.forEach((result, i) => link(at(yields, i), result));
    } else if (op.kind === 'loop') {
      for (const { init, next, param, result } of carriedBy(op)) {
        link(init, param);
        link(next, param);
        link(param, result);
      }
    } else {
      op.operands.forEach((operand, i) => propagates(op, i) && link(operand, op.results[0]));
    }
  });
  return closure(products, (value) => successors.get(value) ?? []);
}
