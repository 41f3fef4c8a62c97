import { calleesFirst, hasOwnEffects, isExternal, isPrivate, loopsAround, memoryOf } from '@kerngrad/analysis';
import { allOps, contains, functionById, isFloat, pointee, refuse } from '@kerngrad/ir';
import type { ArrayArgument, Call, Func, Module, Op } from '@kerngrad/ir';
import { recognizeAccumulations } from './accumulations';
import { recognizeAtomicIdioms } from './atomic-idioms';
import { carriesBits, unpackValues } from './packed-values';
import { objectsOf } from './cells';
import { removeDeadCode } from './dead-code';
import { hoistAllocations } from './hoist-allocations';
import { pairArrays } from './in-place';
import { expandCalls, type Expansion } from './inline';
import { dropOverwrittenStores } from './overwritten-stores';
import { callByValue, passByValue, patternOf, type ByValue } from './pass-by-value';
import { carrySpares, usesSpares, usesStates } from './random-spares';
import { simplifyFunction } from './simplify-function';
import { unrollShortLoops } from './unroll';

const SMALL_FUNCTION_OPS = 24;
const MAX_OPS = 500_000;

/** Accessors and operators are clutter as functions of their own, and index arithmetic is worth seeing through. */
function isTrivialCallee({ spelling, body }: Func, takesObjects: boolean): boolean {
  const computesFloats = body.yields.some(({ type }) => isFloat(type));
  return (takesObjects || !spelling || !computesFloats) && allOps(body).length <= SMALL_FUNCTION_OPS;
}

/** If not, nothing more can be simplified for knowing that the arguments are distinct. */
function readsAfterWriting(module: Module, func: Func): boolean {
  const accesses = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place }) => isExternal(place));
  const first = accesses.findIndex(({ writes }) => writes);
  return first >= 0 && accesses.slice(first).some(({ op, reads }) => reads || loopsAround(func, op).length > 0);
}

function checkSize(func: Func): void {
  if (allOps(func.body).length <= MAX_OPS) return;
  refuse(
    func.location,
    `'${func.name}' grows past ${MAX_OPS} operations once the functions that write memory or synchronise are inlined`,
    'Let the deeply nested functions return values instead of writing through pointers.',
  );
}

/**
 * Leaves only calls of functions that compute values from values and from memory that nothing writes. Pointers to
 * small private objects become values; any other call is inlined. `isActiveGlobal` says which globals have shadows,
 * and `hasShadow` which arrays of the entries do.
 */
export function flattenModule(
  source: Module,
  isActiveGlobal: (name: string) => boolean,
  hasShadow: (array: ArrayArgument) => boolean,
): Module {
  let module = source;
  const copies = new Map<string, ByValue>();
  const hasSpares = source.functions.some(usesSpares);

  function define(func: Func): void {
    module = { ...module, functions: [...module.functions.filter(({ id }) => id !== func.id), func] };
  }

  /** Whether a call's operands fail to show all that it does. The analyses must never meet such a call. */
  function isOpaque(callee: Func): boolean {
    const movesPointers = memoryOf(module, callee)
      .accessesIn(callee.body)
      .some(({ pointer, place }) => !isPrivate(place) && pointee(pointer).kind === 'pointer');
    return (
      movesPointers ||
      hasOwnEffects(module, callee) ||
      callee.body.yields.some(({ type }) => type.kind === 'pointer') ||
      contains(callee.body, (op) => op.kind === 'global' && isActiveGlobal(op.name))
    );
  }

  function expansionIn(caller: Func): (call: Call, callee: Func) => Expansion {
    // A call that only reads keeps its place among the writes, so it can stay a call whatever aliases.
    const memory = memoryOf(module, caller.argumentsMayAlias ? { ...caller, argumentsMayAlias: undefined } : caller);
    const owners = objectsOf(caller);
    return (call, callee) => {
      const pointers = call.operands.filter(({ type }) => type.kind === 'pointer');
      const others = pointers.filter((pointer) => !owners.has(pointer));
      const takesObjects = others.length < pointers.length;
      const onlyReadsOthers = others.every(
        (pointer) => memory.isImmutable(pointer) && memory.placesOf(pointer).every(isExternal),
      );
      if (!onlyReadsOthers || isTrivialCallee(callee, takesObjects)) return 'inline';
      if (!takesObjects) return 'keep';
      const pattern = patternOf(caller, call, owners);
      if (!pattern) return 'inline';
      const copy = copies.get(pattern.key) ?? passByValue(callee, call, pattern, owners, flatten);
      copies.set(pattern.key, copy);
      define(copy.func);
      return (b) => callByValue(b, call, pattern, copy);
    };
  }

  function flatten(start: Func): Func {
    const whole = expandCalls(module, start, (_, callee) =>
      isOpaque(callee) || carriesBits(callee) || (hasSpares && usesStates(callee)) ? 'inline' : 'keep',
    );
    checkSize(whole);
    const clean = (each: Func) => simplifyFunction(module, each, unrollShortLoops);
    const func = unpackValues(clean(hoistAllocations(whole)), clean);
    const expanded = expandCalls(module, func, expansionIn(func));
    return expanded === func ? func : flatten(expanded);
  }

  const isDynamicShared = (op: Op) =>
    op.kind === 'call'
      ? functionById(module, op.callee).usesDynamicShared === true
      : op.kind === 'alloc' && op.space === 'dynamic-shared';
  for (const func of calleesFirst(source))
    define(flatten({
      ...func,
      usesDynamicShared: contains(func.body, isDynamicShared),
      argumentsMayAlias: func.kind === 'kernel',
    }));
  for (const id of source.entries) {
    const paired = pairArrays(module, functionById(module, id), hasShadow);
    define(readsAfterWriting(module, paired) ? flatten(paired) : paired);
  }
  const functions = module.functions.map((func) =>
    removeDeadCode(
      module,
      dropOverwrittenStores(module, recognizeAccumulations(module, recognizeAtomicIdioms(carrySpares(func)))),
    ),
  );
  return { ...module, functions };
}
