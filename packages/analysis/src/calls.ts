import { functionById, walk } from '@kerngrad/ir';
import type { Func, Module, Region } from '@kerngrad/ir';
import { cached } from './cache';

const calleesOf = cached((body: Region): ReadonlySet<string> => {
  const callees = new Set<string>();
  walk(body, (op) => (op.kind === 'call' || op.kind === 'launch') && callees.add(op.callee));
  return callees;
});

/** The functions that `roots` reach, themselves included, each after those that it calls or launches. */
export function calleesFirst(module: Module, roots: readonly Func[] = module.functions): Func[] {
  const seen = new Set<Func>();
  const order: Func[] = [];
  function visit(func: Func): void {
    if (seen.has(func)) return;
    seen.add(func);
    for (const callee of calleesOf(func.body)) visit(functionById(module, callee));
    order.push(func);
  }
  roots.forEach(visit);
  return order;
}
