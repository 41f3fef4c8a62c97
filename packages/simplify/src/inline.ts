import { at, binding, createBuilder, functionById, mapOps, substitute, substituted } from '@kerngrad/ir';
import type { Builder, Call, Func, Module, Substitution } from '@kerngrad/ir';

/** What becomes of a call: it stays, it gives way to the callee's body, or something else is built in its place. */
export type Expansion = 'keep' | 'inline' | ((b: Builder) => void);

/** Returns `caller` itself if every call stays. */
export function expandCalls(module: Module, caller: Func, choose: (call: Call, callee: Func) => Expansion): Func {
  const b = createBuilder(caller.location);
  const results: Substitution = new Map();
  let changed = false;

  function inline(call: Call, callee: Func): void {
    const args = call.operands.map((operand) => substituted(results, operand));
    const yields = b.splice(
      callee.body,
      binding(
        callee.params.map(({ value }) => value),
        args,
      ),
    );
    call.results.forEach((result, i) => results.set(result, at(yields, i)));
  }

  const body = mapOps(caller.body, (op) => {
    if (op.kind !== 'call') return op;
    const callee = functionById(module, op.callee);
    const expansion = choose(op, callee);
    if (expansion === 'keep') return op;
    changed = true;
    b.location = op.location;
    return b.block(() => (expansion === 'inline' ? inline(op, callee) : expansion(b))).ops;
  });
  return changed ? { ...caller, body: substitute(body, results) } : caller;
}
