import { createBuilder } from './builder';
import { at, refuse } from './diagnostics';
import { functionById, type Func, type Module } from './module';
import type { Call, Region } from './ops';
import { binding, contains, mapOps } from './traverse';

/** The body of `func`, with the chosen calls replaced by their callees' bodies, at any depth. */
export function inlineCalls(
  module: Module,
  func: Func,
  isChosen: (call: Call, caller: Func) => boolean,
  callers: readonly Func[] = [],
): Region {
  if (callers.includes(func))
    refuse(func.location, `cannot inline the recursive '${func.name}'`, 'Write it as a loop.');
  if (!contains(func.body, ({ kind }) => kind === 'call')) return func.body;
  const b = createBuilder(func.location);
  return mapOps(func.body, (op) => {
    if (op.kind !== 'call' || !isChosen(op, func)) return op;
    const callee = functionById(module, op.callee);
    const params = callee.params.map(({ value }) => value);
    const body = inlineCalls(module, callee, isChosen, [...callers, func]);
    b.location = op.location;
    return b.block(() => {
      const yields = b.splice(body, binding(params, op.operands));
      op.results.forEach((result, i) => b.add({ kind: 'convert', operands: [at(yields, i)], results: [result] }));
    }).ops;
  });
}
