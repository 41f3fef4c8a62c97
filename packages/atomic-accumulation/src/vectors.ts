/** Finds the accesses to neighbouring numbers that one instruction can serve. */
import {
  affineIn,
  cached,
  cooperates,
  indicesIn,
  isAddress,
  memoryOf,
  type Root,
  type Unknown,
} from '@kerngrad/analysis';
import { at, contains, int, intrinsic, intrinsicType, operandOf, pointee, sizeOf, typeName } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Target, Type } from '@kerngrad/ir';

/** Accesses in the order of their addresses, with no gaps. */
export type Vector = readonly Op[];

export const bytesOf = (sites: Vector): number => sites.length * sizeOf(pointee(operandOf(at(sites, 0))));

export const vectorType = (sites: Vector): Type =>
  intrinsicType('Vector', bytesOf(sites), [pointee(operandOf(at(sites, 0))), sites.length]);

/** Gives each of the sites its result, from a value that holds them all. */
export function splitVector(b: Builder, whole: Operand, sites: Vector): void {
  sites.forEach(({ results }, i) => b.add({ ...intrinsic('part_of', [whole, int(i)]), results }));
}

/** No access moves across such an operation, and no value is kept waiting across it. */
export const isFence = cached(
  (op: Op): boolean => cooperates(op) || contains(op, ({ kind }) => kind === 'loop' || kind === 'trap'),
);

/**
 * Predicts whether a site's address is a multiple of `bytes`. Arrays are taken to be aligned, and so are rows of unknown
 * length where the index moves along them by whole vectors. The generated code tests each address.
 */
function isProbablyAligned(module: Module, func: Func, site: Op, bytes: number): boolean {
  const { indexOf, isFixed } = indicesIn(module, func);
  const isSize = (unknown: Unknown) => unknown.kind === 'value' && isFixed(unknown);
  const terms = indexOf(operandOf(site)).terms.filter(({ factors }) => !factors.some(isAddress));
  const uneven = terms.filter(({ coefficient }) => coefficient % BigInt(bytes) !== 0n);
  const movesByVectors = terms.some((term) => !uneven.includes(term) && !term.factors.every(isFixed));
  return uneven.every(({ factors }) => movesByVectors && factors.some(isSize));
}

export interface Joining {
  readonly isSite: (op: Op) => boolean;
  /** Whether two sites may change places even if they reach the same number. */
  readonly commute: boolean;
  /** Whether to join so many bytes from this site on, even if its index does not look aligned. */
  readonly joinsAnyway?: (site: Op, bytes: number) => boolean;
}

/** Sites at constant distances from each other, between which nothing else may touch their array. */
function runsIn(module: Module, func: Func, { ops }: Region, { isSite, commute }: Joining): Op[][] {
  const memory = memoryOf(module, func);
  const runs: Op[][] = [];
  const open = new Map<Root, Map<string, Op[]>>();

  function extend(site: Op, root: Root): void {
    const address = affineIn(func)(operandOf(site));
    const key = `${typeName(pointee(operandOf(site)))} ${address.minus(address.constantTerm).key}`;
    const ofRoot = open.get(root) ?? new Map<string, Op[]>();
    const run = ofRoot.get(key) ?? [];
    if (run.length === 0) runs.push(run);
    run.push(site);
    if (!commute) ofRoot.clear();
    open.set(root, ofRoot.set(key, run));
  }

  for (const op of ops) {
    const [place, other] = isSite(op) ? memory.placesOf(operandOf(op)) : [];
    if (place && !other) extend(op, place.root);
    else if (open.size > 0 && isFence(op)) open.clear();
    else if (open.size > 0) for (const access of memory.accessesIn(op)) open.delete(access.place.root);
  }
  return runs;
}

/** The vectors among a region's own operations, by each of their sites. */
export function vectorsIn(
  module: Module,
  func: Func,
  region: Region,
  target: Target,
  joining: Joining,
): Map<Op, Vector> {
  const vectors = new Map<Op, Vector>();
  const offsetOf = (site: Op) => affineIn(func)(operandOf(site)).constantTerm;
  for (const run of runsIn(module, func, region, joining)) {
    const size = bytesOf(run.slice(0, 1));
    // Of several sites at one address, the first is the one that can be joined.
    const free = new Map(run.toReversed().map((site) => [offsetOf(site), site]));
    for (let count = target.widestAccessBytes / size; count >= 2; count /= 2) {
      for (const [offset, first] of free) {
        const sites = Array.from({ length: count }, (_, i) => free.get(offset + BigInt(i * size)) ?? []).flat();
        if (sites.length < count) continue;
        if (!joining.joinsAnyway?.(first, count * size) && !isProbablyAligned(module, func, first, count * size))
          continue;
        for (const site of sites) {
          free.delete(offsetOf(site));
          vectors.set(site, sites);
        }
      }
    }
  }
  return vectors;
}
