/** Every later pass takes different arguments for different arrays. This records when that does no harm. */
import { affineIn, arraysUsedBy, elementwiseUse, isExternal, memoryOf } from '@kerngrad/analysis';
import type { Reread, UsedArray } from '@kerngrad/analysis';
import { createBuilder, holdsFloat, isFloat, lookup, mapOps, operandOf, pointee } from '@kerngrad/ir';
import { resultOf, sameType, sizeOf } from '@kerngrad/ir';
import type { ArrayArgument, ArrayPair, Func, Module, Op, Value } from '@kerngrad/ir';
import { recogniseAccumulations } from './accumulations';
import { hoistAllocations } from './hoist-allocations';
import { expandCalls } from './inline';
import { simplifyFunction } from './simplify-function';

/** How deep the analysis follows pointers into callees. */
const DEEPEST_CALL = 3;
/** Each costs a select in every launch. */
const MOST_FOLLOWED_WRITES = 16;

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

/**
 * Loads each element once, and follows in a variable what the writes to the other array would do to it:
 *
 *     y[i] = f(x[i]); z[i] = g(x[i]);     =>     v = x[i]; y[i] = w = f(v); z[i] = g(&y[i] == &x[i] ? w : v);
 */
function followWrites(func: Func, rereads: readonly Reread[]): Func {
  const b = createBuilder(func.location);
  const variables = new Map<Op, Value>();

  function follow(first: Op, write: Op): void {
    const variable = lookup(variables, first);
    const before = b.load(variable);
    const after = write.kind === 'store' ? operandOf(write, 1) : b.binary('add', before, operandOf(write, 1));
    b.store(variable, b.select(b.binary('eq', operandOf(write), operandOf(first), 'in_place'), after, before));
  }

  function rewrite(op: Op): void {
    const reread = rereads.find(({ load }) => load === op);
    b.keep(reread ? { ...op, operands: [lookup(variables, reread.first)] } : op);
    if (rereads.some(({ first }) => first === op)) {
      variables.set(op, b.alloc(resultOf(op).type));
      b.store(lookup(variables, op), resultOf(op));
    }
    for (const first of new Set(rereads.filter(({ write }) => write === op).map((each) => each.first)))
      follow(first, op);
  }

  const involved = new Set(rereads.flatMap(({ first, write, load }) => [first, write, load]));
  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    return involved.has(op) ? b.block(() => rewrite(op)).ops : op;
  });
  return { ...func, body };
}

const writesOf = ({ accesses }: UsedArray) => accesses.filter(({ writes }) => writes);
const onlyAdds = ({ accesses }: UsedArray) => accesses.every(({ op }) => op.kind === 'accumulate');
const kindsOf = ({ accesses }: UsedArray) => new Set(accesses.map(({ pointer }) => holdsFloat(pointee(pointer))));

/** C++ lets no array hold both integers and floating-point numbers at once, and additions commute. */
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
    const { constant, terms } = affineIn(func)(pointer);
    return (terms.size === 1 ? Number(constant) : 0) + sizeOf(pointee(pointer));
  });
  return ends.reduce((most, end) => Math.max(most, end), 1);
}

/**
 * Gives an entry its `arrayPairs`. So far it must have been simplified as if its arguments might alias. Rereads are
 * followed only between arrays that `hasShadow`, since otherwise passive values would become active.
 */
export function pairArrays(module: Module, start: Func, hasShadow: (array: ArrayArgument) => boolean): Func {
  const plain = { ...start, argumentsMayAlias: undefined };
  const func = { ...recogniseAccumulations(module, withReadersInlined(module, start)), argumentsMayAlias: undefined };
  const b = createBuilder(func.location);
  const arrays = arraysUsedBy(module, func);
  let followed: readonly Reread[] = [];

  function isElementwise(written: UsedArray, other: UsedArray): ArrayPair['elementwise'] {
    const candidates = [...written.candidates, ...other.candidates];
    if (writesOf(other).length > 0 || candidates.length > 2) return undefined;
    const use = elementwiseUse(module, func, other.accesses, writesOf(written));
    if (!use) return undefined;
    const isFollowable = ({ load, write }: Reread) =>
      isFloat(resultOf(load).type) &&
      sameType(resultOf(load).type, operandOf(write, 1).type) &&
      candidates.every(hasShadow);
    const all = [...followed, ...use.rereads];
    const selects = all.filter((a, i) => all.findIndex((c) => c.first === a.first && c.write === a.write) === i);
    if (!use.rereads.every(isFollowable) || selects.length > MOST_FOLLOWED_WRITES) return undefined;
    followed = all;
    return b.region(() => [use.condition(b)]);
  }

  function pairsOf(written: UsedArray, other: UsedArray): ArrayPair[] {
    const elementwise = isElementwise(written, other);
    const bytes = [reachOf(func, written), reachOf(func, other)] as const;
    const areNumbers = [written, other].every(({ accesses }) =>
      accesses.every(({ pointer }) => bytes.every((each) => each === sizeOf(pointee(pointer)))),
    );
    const reach = func.kind === 'device' && !areNumbers ? bytes : undefined;
    return written.candidates.flatMap((one) =>
      other.candidates.map((another) => ({ written: one, other: another, elementwise, reach })),
    );
  }

  const arrayPairs = arrays.flatMap((written, i) =>
    arrays
      .filter((other, k) => k !== i && writesOf(written).length > 0 && (k > i || writesOf(other).length === 0))
      .filter((other) => mayInterfere(written, other))
      .flatMap((other) => pairsOf(written, other)),
  );
  return { ...(followed.length > 0 ? followWrites(func, followed) : plain), arrayPairs };
}
