import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { dominates, enclosing } from './dependence';
import { isRepeatable, memoryOf } from './effects';
import { definerIn } from './values';

/** The operations that must be repeated to have `operand` just before `site`, if all of them can be. */
export function sliceAt(module: Module, func: Func, operand: Operand, site: Op): Op[] | undefined {
  const slice = new Set<Op>();
  function visit(each: Operand): boolean {
    const op = definerIn(func, each);
    if (!op || slice.has(op)) return true;
    if (enclosing(func, site).some((outer) => outer.op === op)) return op.params.some((param) => param === each);
    if (dominates(func, op, site)) return op.results.some((result) => result === each);
    if (!isRepeatable(op, memoryOf(module, func)) || !op.operands.every(visit)) return false;
    slice.add(op);
    return true;
  }
  return visit(operand) ? [...slice] : undefined;
}
