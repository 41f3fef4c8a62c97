import { allOps, functionById } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';

/** The functions that `roots` reach, themselves included, each after those that it calls. */
export function calleesFirst(module: Module, roots: readonly Func[] = module.functions): Func[] {
  const seen = new Set<Func>();
  const order: Func[] = [];
  function visit(func: Func): void {
    if (seen.has(func)) return;
    seen.add(func);
    for (const op of allOps(func.body)) if (op.kind === 'call') visit(functionById(module, op.callee));
    order.push(func);
  }
  roots.forEach(visit);
  return order;
}
