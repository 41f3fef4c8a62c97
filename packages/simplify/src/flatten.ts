import {
  calleesFirst,
  hasOwnEffects,
  isExternal,
  isPointer,
  isPrivate,
  isVolatile,
  withCallee,
  lazy,
  loopsAround,
  memoryOf,
  distanceBetween,
} from '@kerngrad/analysis';
import { allOps, at, contains, functionById, isFetch, isFloat, pointee, refuse } from '@kerngrad/ir';
import type { ArrayArgument, Call, Func, Module, Op, Operand } from '@kerngrad/ir';
import { recognizeAccumulations } from './accumulations';
import { recognizeAtomicIdioms } from './atomic-idioms';
import { carriesBits, followBits, untypeReusedObjects, withSlopesOfBits } from './bits';
import { splitButterflyTies } from './butterfly-ties';
import { patternOfFootprints, patternOfObjects, type Pattern } from './call-pattern';
import { objectsOf } from './cells';
import { loadInBranches } from './chosen-loads';
import { removeDeadCode } from './dead-code';
import { hoistAllocations } from './hoist-allocations';
import { pairArrays } from './in-place';
import { expandCalls, type Expansion } from './inline';
import { settleLateReads, testLateReads } from './late-reads';
import { dropOverwrittenStores } from './overwritten-stores';
import { callByValue, passByValue, type ByValue } from './pass-by-value';
import { repetitionIn } from './repetition';
import { carrySpares, usesSpares, usesStates } from './random-spares';
import { simplifyFunction } from './simplify-function';
import { expandSurfaces } from './surfaces/expand';
import { expandFetches } from './textures';
import { unrollShortLoops } from './unroll';

const SMALL_FUNCTION_OPS = 24;
const MAX_OPS = 500_000;
/** Inlining shows the passes more, so a call with effects stays a call only if it would repeat more operations than this. */
const MAX_REPETITION = 2000;
/** The same, where a call that stays keeps two arguments of the entry from being one array. */
const MAX_REPETITION_FOR_IN_PLACE = 10_000;

/** Accessors and operators are clutter as functions of their own, and index arithmetic is worth seeing through. */
function isTrivialCallee({ spelling, body }: Func, takesObjects: boolean): boolean {
  const computesFloats = body.yields.some(({ type }) => isFloat(type));
  // A built-in variable is printed as a name, and so adds no more to a caller than a constant does.
  const size = allOps(body).filter(({ kind }) => kind !== 'builtin').length;
  return (takesObjects || !spelling || !computesFloats) && size <= SMALL_FUNCTION_OPS;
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
    'Let the deeply nested functions return values, or work on a small local copy of the data.',
  );
}

/**
 * Leaves only calls of functions that compute values from values and from memory that nothing writes. Pointers to
 * small private objects become values. So do other pointers with a fixed footprint, where inlining would repeat much
 * code. Any other call is inlined. `isNamed` says which globals and parameters are named for a shadow, and `hasShadow` which arrays of
 * the entries do.
 */
export function flattenModule(
  source: Module,
  isNamed: (name: string) => boolean,
  hasShadow: (array: ArrayArgument) => boolean,
): Module {
  let module = { ...source };
  const copies = new Map<string, ByValue>();
  const repetition = new Map(repetitionIn(source));
  const repetitionOf = (id: string) => repetition.get(id) ?? 0;
  const hasSpares = source.functions.some(usesSpares);

  function define(func: Func): void {
    module = withCallee(module, func);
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
      contains(callee.body, (op) => op.kind === 'global' && isNamed(op.name))
    );
  }

  function byValue(call: Call, callee: Func, pattern: Pattern | undefined): Expansion {
    if (!pattern) return 'inline';
    if (pattern.objects.length === 0) return 'keep';
    const known = copies.get(pattern.key);
    const copy = known ?? passByValue(callee, pattern, flatten);
    if (!known) {
      copies.set(pattern.key, copy);
      repetition.set(pattern.key, repetitionOf(callee.id));
      define(copy.func);
    }
    return (b) => callByValue(b, call, pattern, copy);
  }

  /** Such calls are left in a function until it is known where its pointers point: in its callers, or as an entry. */
  const hasRepeatedCalls = ({ body }: Func) =>
    contains(
      body,
      (op) => op.kind === 'call' && op.operands.some(isPointer) && repetitionOf(op.callee) > MAX_REPETITION,
    );

  function expandIn(caller: Func, isEntry: boolean): Func {
    // A call that only reads keeps its place among the writes, so it can stay a call whatever aliases.
    const memory = memoryOf(module, caller.argumentsMayAlias ? { ...caller, argumentsMayAlias: undefined } : caller);
    const owners = objectsOf(caller);
    const isOutside = (pointer: Operand) => !isVolatile(pointer) && memory.placesOf(pointer).every(isExternal);
    const withDistinctArrays = lazy(() =>
      memoryOf(module, { ...caller, kind: 'kernel', argumentsMayAlias: undefined }),
    );
    const isUnwritten = (pointer: Operand) => isOutside(pointer) && withDistinctArrays().isImmutable(pointer);
    const mustWait =
      !isEntry && memory.accessesIn(caller.body).some(({ place, writes }) => writes && isExternal(place));
    let takesArraysApart = false;

    function expansionOf(call: Call, callee: Func): Expansion {
      const pointers = call.operands.filter(isPointer);
      const others = pointers.filter((pointer) => !owners.has(pointer));
      if (isTrivialCallee(callee, others.length < pointers.length) && !hasRepeatedCalls(callee)) return 'inline';
      const onlyReadsOthers = others.every((pointer) => memory.isImmutable(pointer) && isOutside(pointer));
      const simple = onlyReadsOthers ? patternOfObjects(caller, call, owners) : undefined;
      if (simple || repetitionOf(callee.id) <= MAX_REPETITION) return byValue(call, callee, simple);
      if (mustWait) return 'keep';

      const spansArrays = others.some((pointer) => distanceBetween(caller, pointer, at(others, 0)) === undefined);
      const losesInPlace = spansArrays || others.some(isUnwritten);
      if (losesInPlace && repetitionOf(callee.id) <= MAX_REPETITION_FOR_IN_PLACE) return 'inline';
      const pattern = patternOfFootprints(module, caller, call, owners, isUnwritten);
      if (pattern && spansArrays && !others.every(isUnwritten)) takesArraysApart = true;
      return byValue(call, callee, pattern);
    }

    const expanded = expandCalls(module, caller, expansionOf);
    return takesArraysApart ? { ...expanded, followsWrites: true } : expanded;
  }

  function flatten(start: Func, isEntry = false): Func {
    const whole = expandCalls(module, start, (_, callee) =>
      isOpaque(callee) || carriesBits(callee) || contains(callee.body, isFetch) || (hasSpares && usesStates(callee))
        ? 'inline'
        : 'keep',
    );
    checkSize(whole);
    const clean = (each: Func) =>
      simplifyFunction(module, each, (f) => unrollShortLoops(loadInBranches(settleLateReads(f))));
    const func = followBits(module, clean(hoistAllocations(whole)), clean);
    const inlined = expandIn(func, isEntry);
    const expanded = inlined === func && source.entries.includes(func.id) ? expandSurfaces(func, isNamed) : inlined;
    return expanded === func ? func : flatten(expanded, isEntry);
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
  // One entry may call another, and must find it as it was above.
  const entries = source.entries.map((id) => {
    const func = functionById(module, id);
    const settled = hasRepeatedCalls(func) ? flatten(func, true) : func;
    const paired = pairArrays(module, testLateReads(settled), hasShadow);
    return readsAfterWriting(module, paired) ? flatten(paired, true) : paired;
  });
  const others = module.functions.filter(({ id }) => !source.entries.includes(id));
  module = { ...module, functions: [...others, ...entries] };
  const functions = module.functions.map((func) => {
    const recognized = recognizeAccumulations(
      module,
      recognizeAtomicIdioms(carrySpares(func.kind === 'kernel' ? testLateReads(func) : func)),
    );
    const lean = removeDeadCode(module, withSlopesOfBits(dropOverwrittenStores(module, recognized)));
    const sampled = expandFetches(splitButterflyTies(lean), isNamed);
    return untypeReusedObjects(module, sampled === lean ? lean : simplifyFunction(module, sampled));
  });
  return { ...module, functions };
}
