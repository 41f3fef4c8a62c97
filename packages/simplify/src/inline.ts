import {
  at,
  binding,
  createBuilder,
  functionById,
  isValue,
  mapOps,
  nameOf,
  operandOf,
  resultOf,
  substitute,
  substituted,
  walk,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Module, Operand, Substitution, Value } from '@kerngrad/ir';
import { placeLateReads } from './late-reads';
import { nameValues } from './name-values';

/** The front end's variable for what a function returns, which is no better a name than the callee's. */
const RESULT = 'result';

/** What becomes of a call: it stays, it gives way to the callee's body, or something else is built in its place. */
export type Expansion = 'keep' | 'inline' | ((b: Builder) => void);

/** For each value that is stored to a scalar variable, the name of that. */
function variablesAssignedIn({ body }: Func): ReadonlyMap<Operand, string | undefined> {
  const scalars = new Set<Operand>();
  const names = new Map<Operand, string | undefined>();
  walk(body, (op) => {
    if (op.kind === 'alloc' && op.space === 'private') scalars.add(resultOf(op));
    else if (op.kind === 'store' && scalars.has(operandOf(op))) names.set(operandOf(op, 1), nameOf(operandOf(op)));
  });
  return names;
}

/** Returns `caller` itself if every call stays. */
export function expandCalls(module: Module, caller: Func, choose: (call: Call, callee: Func) => Expansion): Func {
  const b = createBuilder(caller.location);
  const results: Substitution = new Map();
  /** What a callee returns goes by the name that its caller has for it. */
  const names = new Map<Value, string>();
  let variables: ReadonlyMap<Operand, string | undefined> | undefined;
  let changed = false;

  function inline(call: Call, callee: Func): void {
    const args = call.operands.map((operand) => substituted(results, operand));
    const yields = b.splice(
      placeLateReads(callee, call.location),
      binding(
        callee.params.map(({ value }) => value),
        args,
      ),
    );
    call.results.forEach((result, i) => {
      const value = at(yields, i);
      const name = result.name ?? (variables ??= variablesAssignedIn(caller)).get(result);
      results.set(result, value);
      if (name !== undefined && name !== RESULT && isValue(value) && !args.includes(value)) names.set(value, name);
    });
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
  return changed ? { ...caller, body: nameValues(substitute(body, results), names) } : caller;
}
