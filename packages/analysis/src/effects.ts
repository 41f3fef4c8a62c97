import {
  BIT_CAST,
  WORD_AT,
  allOps,
  at,
  callEffectOf,
  contains,
  functionById,
  isFetch,
  isInteger,
  operandOf,
  partsOfLaunch,
  unreachable,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import { cached, cachedInModule } from './cache';
import {
  anyOverlap,
  isExternal,
  isOwnCopy,
  isPointer,
  isPrivate,
  overlaps,
  placesIn,
  pointerOpsIn,
  type Place,
  type Root,
} from './places';

export interface Access {
  readonly op: Op;
  readonly pointer: Operand;
  readonly place: Place;
  readonly reads: boolean;
  readonly writes: boolean;
}

export interface Memory {
  readonly placesOf: (pointer: Operand) => readonly Place[];
  /** What one operation touches, apart from what its regions do. */
  readonly accessesOf: (op: Op) => readonly Access[];
  /** What an operation or a region touches, at any depth, in program order. */
  readonly accessesIn: (root: Op | Region) => readonly Access[];
  /** Whether a write to one list of places can change the other. */
  readonly mayAlias: (a: readonly Place[], b: readonly Place[]) => boolean;
  readonly isWritten: (place: Place) => boolean;
  /** Whether nothing in the function writes where the pointer may point. */
  readonly isImmutable: (pointer: Operand) => boolean;
}

const NO_ACCESSES: readonly Access[] = [];

export const isVolatile = ({ type }: Operand): boolean => type.kind === 'pointer' && type.volatile === true;

/** A host function, or a device function of the source or its tangent, may be called with arguments that alias each other, or anything else. */
const hasUnknownCaller = (func: Func) =>
  func.kind !== 'kernel' && (!func.companion || (func.companion.public && func.companion.mode === 'forward'));

export const memoryOf: (module: Module, func: Func) => Memory = cachedInModule((module, func) => {
  const placesOf = placesIn(func);

  const accessesThroughPointers = cached((op: Op): Access[] => {
    const through = (pointer: Operand, reads: boolean, writes: boolean) =>
      placesOf(pointer).map((place) => ({ op, pointer, place, reads, writes }));
    switch (op.kind) {
      case 'load':
        return through(operandOf(op), true, false);
      case 'store':
      case 'accumulate':
        return through(operandOf(op), false, true);
      case 'take':
      case 'atomic':
        return through(operandOf(op), true, true);
      case 'primitive':
      case 'intrinsic':
        return op.operands.flatMap((operand) => through(operand, true, callEffectOf(op) === 'unknown'));
      case 'call':
      case 'launch':
        return parameterAccesses(module, functionById(module, op.callee)).flatMap(({ index, path, reads, writes }) =>
          through(at(op.kind === 'launch' ? partsOfLaunch(op).given : op.operands, index), reads, writes).map(
            (access) => ({
              ...access,
              place: inside(access.place, path),
            }),
          ),
        );
      case 'unary':
      case 'binary':
      case 'select':
      case 'convert':
      case 'text':
      case 'builtin':
      case 'alloc':
      case 'global':
      case 'offset':
      case 'element':
      case 'member':
      case 'barrier':
      case 'shuffle':
      case 'vote':
      case 'if':
      case 'loop':
      case 'scope':
      case 'leave':
      case 'trap':
      case 'input':
      case 'output':
      case 'linear':
      case 'implicit':
      case 'sweep':
      case 'saved':
      case 'restore':
        return [];
      default:
        return unreachable(op);
    }
  });
  const accessesOf = (op: Op) => (op.operands.some(isPointer) ? accessesThroughPointers(op) : NO_ACCESSES);
  const accessesInside = cached((root: Op | Region) =>
    (root === func.body ? pointerOpsIn(func) : allOps(root)).flatMap(accessesOf),
  );
  const accessesIn = (root: Op | Region) =>
    'kind' in root && root.regions.length === 0 ? accessesOf(root) : accessesInside(root);

  const written = new Map<Root, Map<string, Place>>();
  for (const { place, writes } of accessesIn(func.body)) {
    if (writes)
      written.set(place.root, (written.get(place.root) ?? new Map<string, Place>()).set(place.path.join(' '), place));
  }
  const isForeign = (place: Place) =>
    hasUnknownCaller(func)
      ? !isPrivate(place)
      : func.argumentsMayAlias === true && isExternal(place) && !isOwnCopy(func, place);
  const mayAlias = (a: readonly Place[], b: readonly Place[]) =>
    anyOverlap(a, b) || (a.some(isForeign) && b.some(isForeign));
  const writesForeign = accessesIn(func.body).some(({ place, writes }) => writes && isForeign(place));
  const isWritten = (place: Place) =>
    (writesForeign && isForeign(place)) ||
    [...(written.get(place.root)?.values() ?? [])].some((each) => overlaps(each, place));
  const isImmutable = (pointer: Operand) => !isVolatile(pointer) && !placesOf(pointer).some(isWritten);
  return { placesOf, accessesOf, accessesIn, mayAlias, isWritten, isImmutable };
});

/** The place at `path` inside what `place` points at. */
export const inside = (place: Place, path: readonly string[]): Place =>
  place.reach === 'exact' || place.reach === 'field' ? { ...place, path: [...place.path, ...path] } : place;

/** What a function does through its parameters, each kind of access once. */
export const parameterAccesses = cachedInModule((module, func) => {
  const distinct = new Map<string, { index: number; path: readonly string[]; reads: boolean; writes: boolean }>();
  for (const { place, reads, writes } of memoryOf(module, func).accessesIn(func.body)) {
    const index = func.params.findIndex(({ value }) => value === place.root.value);
    if (index >= 0)
      distinct.set([index, reads, writes, ...place.path].join(' '), { index, path: place.path, reads, writes });
  }
  return [...distinct.values()];
});

/** A read that is meant to see what other threads write at the same time. */
export const isPoll = (module: Module, func: Func, op: Op): boolean =>
  (op.kind === 'atomic' || (op.kind === 'load' && isVolatile(operandOf(op)))) &&
  !memoryOf(module, func).placesOf(operandOf(op)).every(isPrivate);

/** Whether a function cooperates, has output, or touches memory that is mutable and not its caller's. */
export const hasOwnEffects: (module: Module, func: Func) => boolean = cachedInModule((module, func) =>
  contains(func.body, (op) => {
    if (op.kind === 'call') return hasOwnEffects(module, functionById(module, op.callee));
    if (op.kind === 'launch' || (op.kind === 'intrinsic' && func.kind === 'host' && !isPure(op))) return true;
    if (op.kind === 'global') return module.globals.some(({ name, space }) => name === op.name && space === 'device');
    if (op.kind === 'alloc') return op.space !== 'private';
    if (op.kind === 'primitive' && op.effect !== 'none') return true;
    return isCollective(op) || isPoll(module, func, op) || (op.kind === 'trap' && op.message === undefined);
  }),
);

export const isBitCast = (op: Op): boolean => op.kind === 'primitive' && op.name === BIT_CAST;

/** The grid's barrier is one for each block too. */
export const isBlockBarrier = (op: Op): boolean => op.kind === 'barrier' && op.scope !== 'warp';

export const isGridBarrier = (op: Op): boolean => op.kind === 'barrier' && op.scope === 'grid';

/** The scope of a barrier that orders as many threads as those inside do. */
export const widestScopeIn = (root: Op | Region): 'grid' | 'block' =>
  contains(root, isGridBarrier) ? 'grid' : 'block';

export const isWarpBarrier = (op: Op): boolean => op.kind === 'barrier' && op.scope === 'warp';

export const isWarpCollective = (op: Op): boolean =>
  op.kind === 'shuffle' || op.kind === 'vote' || isWarpBarrier(op) || callEffectOf(op) === 'collective';

export const isCollective = (op: Op): boolean => isBlockBarrier(op) || isWarpCollective(op);

/** Whether an operation that threads must reach together, or that orders their memory accesses, is inside. */
export const cooperates = (root: Op | Region): boolean =>
  contains(root, (op) => isCollective(op) || op.operands.some(isVolatile));

/** The result depends on the operands alone, and computing it does nothing else. */
export function isPure(op: Op): boolean {
  switch (op.kind) {
    case 'unary':
    case 'binary':
    case 'select':
    case 'convert':
    case 'text':
    case 'builtin':
    case 'global':
    case 'offset':
    case 'element':
    case 'member':
      return true;
    case 'primitive':
    case 'intrinsic':
      return callEffectOf(op) === 'none';
    case 'alloc':
    case 'load':
    case 'store':
    case 'accumulate':
    case 'take':
    case 'atomic':
    case 'barrier':
    case 'shuffle':
    case 'vote':
    case 'call':
    case 'launch':
    case 'if':
    case 'loop':
    case 'scope':
    case 'leave':
    case 'trap':
    case 'input':
    case 'output':
    case 'linear':
    case 'implicit':
    case 'sweep':
    case 'saved':
    case 'restore':
      return false;
    default:
      return unreachable(op);
  }
}

/** These are pure, but may fault. */
const readsConstantData = (op: Op) =>
  isFetch(op) ||
  (op.kind === 'primitive' && op.name === WORD_AT) ||
  (op.kind === 'intrinsic' && op.name === 'outcome_at');

/** Pure, and harmless to run where the source would not have. */
export function isSpeculatable(op: Op): boolean {
  if (op.kind !== 'binary' || (op.operator !== 'div' && op.operator !== 'rem'))
    return isPure(op) && !readsConstantData(op);
  const divisor = operandOf(op, 1);
  return !isInteger(divisor.type) || (divisor.kind === 'constant' && Number(divisor.value) > 0);
}

/** Whether running the operation again, anywhere later, gives the same results and changes nothing. */
export function isRepeatable(op: Op, memory: Memory): boolean {
  if (op.kind !== 'load' && op.kind !== 'call') return isPure(op);
  return !op.operands.some(isVolatile) && !memory.accessesOf(op).some(({ place }) => memory.isWritten(place));
}
