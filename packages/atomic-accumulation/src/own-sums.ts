/** Proves that each element of a gradient gets additions from one thread alone, which then needs no atomic. */
import {
  DEREFERENCE,
  accessesByRoot,
  areApart,
  areOneArray,
  builtinUnknown,
  distanceBetween,
  inPlaceAdjointsOf,
  isExternal,
  ownershipOf,
  positionsReadBy,
  spansOf,
} from '@kerngrad/analysis';
import type { Access, Ownership, Root, Span } from '@kerngrad/analysis';
import { isFloat, isNarrowFloat, operandOf, pointee, sameType } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Shadow, Type } from '@kerngrad/ir';
import { isHot } from './own-seeds';
import { bytesOf } from './vectors';

/** Every thread tests every pair of spans as it starts. */
const MAX_SPANS = 6;
/** With more, the proof and the code would grow, and little would be gained. */
const MAX_SITES = 64;

/** The additions to one array. */
export interface OwnSums {
  readonly root: Root;
  readonly sites: readonly Op[];
  /** Builds the condition on the launch under which their threads own them. It needs only the parameters. */
  readonly condition: (b: Builder) => Operand;
}

export const shadowAt = (func: Func, root: Root): Shadow | undefined =>
  func.params.find(({ value }) => value === root.value)?.shadow;

/** Whether all that the function does to an array of the caller's is to add to it. */
export const isOnlyAddedTo = (accesses: readonly Access[]): boolean =>
  accesses.every(({ op, place }) => op.kind === 'accumulate' && isExternal(place));

/**
 * Arrays that the primal only reads may overlap in any way, and so may their gradients. These are the spans of those that
 * could lie in `root`, unless one of them has no bound.
 */
function rivalSpans(module: Module, func: Func, root: Root, type: Type): Span[] | undefined {
  function mayOverlap({ op, place, pointer, writes }: Access): boolean {
    const shadow = place.root === root || !writes ? undefined : shadowAt(func, place.root);
    const hasOtherType = op.kind === 'accumulate' && !sameType(pointee(pointer), type);
    return shadow !== undefined && (shadow.use === 'reads' || place.path.includes(DEREFERENCE)) && !hasOtherType;
  }
  const rivals = [...accessesByRoot(module, func).values()].flat().filter(mayOverlap);
  const sites = rivals.map(({ op }) => op);
  return isOnlyAddedTo(rivals) && sites.length <= MAX_SITES ? spansOf(module, func, sites) : undefined;
}

/** A proof that holds only for one block, or one row of threads, is not worth a test in a kernel that is written for more. */
function ownedInAnyLaunch(module: Module, func: Func, sites: readonly Op[]): Ownership['condition'] | undefined {
  const proof = ownershipOf(module, func, sites);
  const positions = [builtinUnknown('threadIdx', 'x'), ...positionsReadBy(module, func)];
  return proof && positions.every(proof.agreeOn) ? proof.condition : undefined;
}

/** A thread waits for the load of a plain addition, but not for an atomic. So it pays only where one access serves several numbers. */
export function paysToOwn(module: Module, func: Func, sites: readonly Op[]): boolean {
  const isBefore = (site: Op, other: Op) =>
    distanceBetween(func, operandOf(other), operandOf(site)) === BigInt(bytesOf([site]));
  return sites.some((site) => isHot(module, func, site) && sites.some((other) => isBefore(site, other)));
}

/** The arrays whose additions are wanted, and can be shown to belong to their threads. */
export function findOwnSums(module: Module, func: Func, areWanted: (sites: readonly Op[]) => boolean): OwnSums[] {
  // A launcher's own kernel has its additions redirected later.
  if (func.kind !== 'kernel' || func.companion?.purpose) return [];
  return [...accessesByRoot(module, func)].flatMap(([root, accesses]): OwnSums[] => {
    const sites = accesses.map(({ op }) => op);
    const [type, ...otherTypes] = accesses.map(({ pointer }) => pointee(pointer));
    const isGradient =
      shadowAt(func, root)?.use === 'reads' && accesses.every(({ place }) => !place.path.includes(DEREFERENCE));
    const isPlainType =
      type && isFloat(type) && !isNarrowFloat(type) && otherTypes.every((each) => sameType(each, type));
    if (!isGradient || !isPlainType || sites.length > MAX_SITES || !isOnlyAddedTo(accesses)) return [];
    if (!areWanted(sites)) return [];

    const isOwned = ownedInAnyLaunch(module, func, sites);
    const rivals = isOwned && rivalSpans(module, func, root, type);
    const own = rivals?.length === 0 ? [] : spansOf(module, func, sites);
    if (!isOwned || !rivals || !own || own.length + rivals.length > MAX_SPANS) return [];
    const inPlace = inPlaceAdjointsOf(func).filter(({ other }) => other.param?.value === root.value);
    const condition = (b: Builder): Operand => {
      const distinct = inPlace.map((pair) => b.not(areOneArray(b, module, pair)));
      return [isOwned(b), ...distinct, areApart(b, module, func, own, rivals)].reduce(b.and);
    };
    return [{ root, sites, condition }];
  });
}
