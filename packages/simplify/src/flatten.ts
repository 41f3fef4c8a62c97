import { calleesFirst, hasOwnEffects, isExternal, memoryOf } from '@kerngrad/analysis';
import {
  allOps,
  at,
  binding,
  contains,
  createBuilder,
  functionById,
  isFloat,
  mapOps,
  refuse,
  substitute,
  substituted,
} from '@kerngrad/ir';
import type { Call, Func, Module, Op, Substitution } from '@kerngrad/ir';
import { recogniseAccumulations } from './accumulations';
import { objectsOf } from './cells';
import { removeDeadCode } from './dead-code';
import { hoistAllocations } from './hoist-allocations';
import { callByValue, passByValue, patternOf, type ByValue } from './pass-by-value';
import { simplifyFunction } from './simplify-function';
import { unrollShortLoops } from './unroll';

const SMALL_FUNCTION_OPS = 24;
const MOST_OPS = 500_000;

/**
 * Leaves only calls of functions that compute values from values and from memory that nothing writes. Pointers to
 * small private objects become values; any other call is inlined. `isActiveGlobal` says which globals have shadows.
 */
export function flattenModule(source: Module, isActiveGlobal: (name: string) => boolean): Module {
  let module = source;
  const copies = new Map<string, ByValue>();

  function define(func: Func): void {
    module = { ...module, functions: [...module.functions.filter(({ id }) => id !== func.id), func] };
  }

  function mustInline(callee: Func, takesObjects: boolean): boolean {
    const { body } = callee;
    if (hasOwnEffects(module, callee) || body.yields.some(({ type }) => type.kind === 'pointer')) return true;
    if (contains(body, (op) => op.kind === 'global' && isActiveGlobal(op.name))) return true;
    // Index arithmetic is worth seeing through, and accessors and operators are clutter as functions of their own.
    const isGlue = takesObjects || !callee.spelling || !body.yields.some(({ type }) => isFloat(type));
    return isGlue && allOps(body).length <= SMALL_FUNCTION_OPS;
  }

  function expandCalls(caller: Func): Func {
    const [memory, owners] = [memoryOf(module, caller), objectsOf(caller)];
    const b = createBuilder(caller.location);
    const results: Substitution = new Map();
    let changed = false;

    function expand(call: Call): readonly Op[] {
      const callee = functionById(module, call.callee);
      const pointers = call.operands.filter(({ type }) => type.kind === 'pointer');
      const others = pointers.filter((pointer) => !owners.has(pointer));
      const touched = memory.accessesOf(call).filter(({ pointer }) => !owners.has(pointer));
      const onlyReadsOthers =
        others.every((pointer) => memory.isImmutable(pointer) && memory.placesOf(pointer).every(isExternal)) &&
        touched.every(({ place }) => !memory.isWritten(place));
      const takesObjects = others.length < pointers.length;
      const stays = onlyReadsOthers && !mustInline(callee, takesObjects);
      if (stays && !takesObjects) return [call];
      changed = true;
      b.location = call.location;
      const pattern = stays ? patternOf(caller, call, owners) : undefined;
      if (!pattern) {
        return b.block(() => {
          const args = call.operands.map((operand) => substituted(results, operand));
          const yields = b.splice(
            callee.body,
            binding(
              callee.params.map(({ value }) => value),
              args,
            ),
          );
          call.results.forEach((result, i) => results.set(result, at(yields, i)));
        }).ops;
      }
      let copy = copies.get(pattern.key);
      if (!copy) {
        copy = passByValue(callee, call, pattern, owners, pattern.key, flatten);
        copies.set(pattern.key, copy);
        define(copy.func);
      }
      const byValue = copy;
      return b.block(() => callByValue(b, call, pattern, byValue)).ops;
    }

    const body = mapOps(caller.body, (op) => (op.kind === 'call' ? expand(op) : op));
    return changed ? { ...caller, body: substitute(body, results) } : caller;
  }

  function flatten(start: Func): Func {
    const func = simplifyFunction(module, hoistAllocations(start), unrollShortLoops);
    const expanded = expandCalls(func);
    if (allOps(expanded.body).length > MOST_OPS) {
      refuse(
        func.location,
        `'${func.name}' grows past ${MOST_OPS} operations once the functions that write memory or synchronise are inlined`,
        'Let the deeply nested functions return values instead of writing through pointers.',
      );
    }
    return expanded === func ? func : flatten(expanded);
  }

  for (const func of calleesFirst(source)) define(flatten(func));
  const functions = module.functions.map((func) => removeDeadCode(module, recogniseAccumulations(module, func)));
  return { ...module, functions };
}
