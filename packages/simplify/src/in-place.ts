/** Every later pass takes different arguments for different arrays. This records when that does no harm. */
import {
  affineIn,
  anyUnused,
  areOneArray,
  arraysUsedBy,
  cooperates,
  elementwiseUse,
  isExternal,
  memoryOf,
  passedAs,
  type ReadElement,
  type UsedArray,
} from '@kerngrad/analysis';
import {
  TRUE,
  at,
  createBuilder,
  holdsFloat,
  isConstant,
  isFloat,
  operandOf,
  pointee,
  resultOf,
  sameType,
  sizeOf,
} from '@kerngrad/ir';
import type { ArrayArgument, ArrayPair, Builder, Func, Module } from '@kerngrad/ir';
import { recognizeAccumulations } from './accumulations';
import { removeDeadCode } from './dead-code';
import { followWrites, type Followed } from './follow-writes';
import { hoistAllocations } from './hoist-allocations';
import { expandCalls } from './inline';
import { simplifyFunction } from './simplify-function';

/** How deep the analysis follows pointers into callees. */
const DEEPEST_CALL = 3;
/** Each costs a select in every launch. */
const MAX_FOLLOWED_WRITES = 64;

function withReadersInlined(module: Module, start: Func): Func {
  let func = start;
  for (let depth = 0; depth < DEEPEST_CALL; depth++) {
    const { accessesOf } = memoryOf(module, func);
    const expanded = expandCalls(module, func, (call) =>
      accessesOf(call).some(({ place }) => isExternal(place)) ? 'inline' : 'keep',
    );
    if (expanded === func) break;
    func = expanded;
  }
  return func === start ? start : simplifyFunction(module, hoistAllocations(func));
}

const writesOf = ({ accesses }: UsedArray) => accesses.filter(({ writes }) => writes);
const onlyAdds = ({ accesses }: UsedArray) =>
  accesses.every(({ op }) => op.kind === 'accumulate' && op.sharing !== 'plain');
const kindsOf = ({ accesses }: UsedArray) => new Set(accesses.map(({ pointer }) => holdsFloat(pointee(pointer))));

/** C++ lets no array hold both integers and floating-point numbers at once, and atomic additions commute. */
function mayInterfere(written: UsedArray, other: UsedArray): boolean {
  const areGlobals = [written, other].every(({ candidates }) =>
    candidates.every((each) => each.isGlobal && !each.pointer),
  );
  const kinds = kindsOf(other);
  return (
    !areGlobals && !(onlyAdds(written) && onlyAdds(other)) && [...kindsOf(written)].some((kind) => kinds.has(kind))
  );
}

/** How far a device function reaches into an argument at fixed offsets. Its caller may pass parts of one object. */
function reachOf(func: Func, { accesses }: UsedArray): number {
  const ends = accesses.map(({ pointer }) => {
    const { constantTerm, variables } = affineIn(func)(pointer);
    return (variables.length === 1 ? Number(constantTerm) : 0) + sizeOf(pointee(pointer));
  });
  return ends.reduce((most, end) => Math.max(most, end), 1);
}

function isFollowable({ writes, rereads }: ReadElement): boolean {
  const { type } = resultOf(at(rereads, 0));
  const types = [...writes.map((write) => operandOf(write, 1).type), ...rereads.map((load) => resultOf(load).type)];
  const canAdd = sizeOf(type) >= 4 || writes.every(({ kind }) => kind === 'store');
  return isFloat(type) && canAdd && types.every((each) => sameType(each, type));
}

/**
 * Gives an entry its `arrayPairs`. So far it must have been simplified as if its arguments might alias. Rereads are
 * followed only between arrays that `hasShadow`, since otherwise passive values would become active. An entry that
 * `followsWrites` already has lost the order of its accesses, so none of its pairs may be one array.
 */
export function pairArrays(module: Module, start: Func, hasShadow: (array: ArrayArgument) => boolean): Func {
  const plain = { ...start, argumentsMayAlias: undefined };
  const summed = recognizeAccumulations(module, withReadersInlined(module, start));
  const func = { ...removeDeadCode(module, summed), argumentsMayAlias: undefined };
  const b = createBuilder(func.location);
  const arrays = arraysUsedBy(module, func);
  const followed: Followed[] = [];
  let selects = 0;

  function follow(read: UsedArray, areOne: Followed['areOne'], elements: readonly ReadElement[]): boolean {
    const total = elements.reduce((sum, { writes }) => sum + writes.length, selects);
    if (!elements.every(isFollowable) || total > MAX_FOLLOWED_WRITES) return false;
    selects = total;
    if (elements.length > 0) followed.push({ array: arrays.indexOf(read), areOne, elements });
    return true;
  }

  function isElementwise(written: UsedArray, other: UsedArray): ArrayPair['elementwise'] {
    const candidates = [...written.candidates, ...other.candidates];
    if (start.followsWrites || writesOf(other).length > 0 || candidates.length > 2) return undefined;
    const use = elementwiseUse(module, func, other.accesses, writesOf(written));
    if (!use || (use.reread.length > 0 && !candidates.every(hasShadow))) return undefined;
    const passed = (array: UsedArray) => at(passedAs(func, at(array.candidates, 0), undefined), 0);
    const areOne = (inner: Builder) => areOneArray(inner, module, { written: passed(written), other: passed(other) });
    return follow(other, areOne, use.reread) ? b.region(() => [use.condition(b)]) : undefined;
  }

  /** An adjoint would have to write an output that is read back, and in place that would destroy the input. */
  function forwardOutput(array: UsedArray): void {
    const reads = array.accesses.filter(({ reads }) => reads);
    const use = cooperates(func.body) ? undefined : elementwiseUse(module, func, reads, writesOf(array));
    if (use && isConstant(at(b.region(() => [use.condition(b)]).yields, 0), true))
      follow(array, () => TRUE, use.reread);
  }

  function pairsOf(written: UsedArray, other: UsedArray): ArrayPair[] {
    const followedBefore = followed.length;
    const elementwise = isElementwise(written, other);
    const isFollowed = followed.length > followedBefore;
    const isUnused = anyUnused(module, func, [written.accesses, other.accesses]);
    const unused = isUnused && b.region(() => [isUnused(b)]);
    const bytes = [reachOf(func, written), reachOf(func, other)] as const;
    const areNumbers = [written, other].every(({ accesses }) =>
      accesses.every(({ pointer }) => bytes.every((each) => each === sizeOf(pointee(pointer)))),
    );
    const reach = func.kind === 'device' && !areNumbers ? bytes : undefined;
    return written.candidates.flatMap((one) =>
      other.candidates.map((another) => ({ written: one, other: another, elementwise, isFollowed, unused, reach })),
    );
  }

  const arrayPairs = arrays.flatMap((written, i) =>
    arrays
      .filter((other, k) => k !== i && writesOf(written).length > 0 && (k > i || writesOf(other).length === 0))
      .filter((other) => mayInterfere(written, other))
      .flatMap((other) => pairsOf(written, other)),
  );
  const inPlace = new Set(arrayPairs.flatMap(({ written, elementwise }) => (elementwise ? [written] : [])));
  arrays.filter(({ candidates }) => inPlace.has(at(candidates, 0))).forEach(forwardOutput);
  if (followed.length === 0) return { ...plain, arrayPairs };
  return { ...followWrites(func, followed), arrayPairs, followsWrites: true };
}
