/** Gives neighbouring additions to global memory one access, and an element's owner plain ones. */
import { indicesIn, isExternal, memoryOf, recompute, sliceAt } from '@kerngrad/analysis';
import {
  BOOL,
  FLOAT,
  allOps,
  appendTo,
  at,
  contains,
  createBuilder,
  intrinsic,
  lookup,
  mapRegions,
  operandOf,
  pointee,
  sameType,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Target, Value } from '@kerngrad/ir';
import { findOwnSums } from './own-sums';
import { bytesOf, isFence, vectorType, vectorsIn, type Vector } from './vectors';

const isOwned = (op: Op) => op.kind === 'accumulate' && op.sharing === 'owned';
const isAtomic = (op: Op) => op.kind === 'accumulate' && op.sharing === 'atomic';

const addressOf = (sites: Vector) => operandOf(at(sites, 0));
const termsOf = (b: Builder, sites: Vector) =>
  sites.map((site) => b.convert(operandOf(site, 1), pointee(addressOf(sites))));

function addAtomically(b: Builder, sites: Vector): void {
  const operands = [addressOf(sites), ...termsOf(b, sites)];
  b.add(sites.length > 1 ? intrinsic('add_vector', operands) : { kind: 'accumulate', sharing: 'atomic', operands });
}

/** What the elements hold, in their owner. */
function readSums(b: Builder, sites: Vector, address: Operand, owns: Operand, name: string): Operand {
  if (sites.length > 1)
    return b.value(intrinsic('read_own_vector', [address, owns], [sites.length]), vectorType(sites), name);
  const read = b.region(() => [b.load(address, name)]);
  return at(b.branch(owns, read, { ops: [], yields: [zeroOf(pointee(address))] }), 0);
}

function addToSums(b: Builder, sites: Vector, owns: Operand, sums: Operand): void {
  const address = addressOf(sites);
  if (sites.length > 1) return void b.add(intrinsic('add_own_vector', [address, owns, sums, ...termsOf(b, sites)]));
  const plainly = b.block(() => b.store(address, b.binary('add', sums, at(termsOf(b, sites), 0))));
  b.branch(
    owns,
    plainly,
    b.block(() => addAtomically(b, sites)),
  );
}

/**
 * Where each owner reads its sums: early, so that the load overlaps others. A few bytes are read as soon as can be.
 * More would hold too many registers, and are read together before the first of them is needed.
 */
function placeReads(module: Module, func: Func, region: Region, owned: ReadonlyMap<Op, Vector>, target: Target) {
  const keyOf = (site: Op) => indicesIn(module, func).indexOf(operandOf(site)).key;
  const byAddress = new Map<string, Op[]>();
  for (const site of allOps(region).filter(isOwned)) appendTo(byAddress, keyOf(site), site);
  const isAlone = (site: Op) => lookup(byAddress, keyOf(site)).length === 1;
  const areFew = [...owned.values()].reduce((bytes, sites) => bytes + bytesOf(sites), 0) <= target.widestAccessBytes;

  const reads = new Map<Op, Vector[]>();
  let earliest: Op | undefined;
  for (const op of region.ops) {
    const sites = owned.get(op);
    if (isFence(op)) earliest = undefined;
    else if (areFew || sites) earliest ??= op;
    if (!sites) continue;
    const place = earliest && sites.every(isAlone) && sliceAt(module, func, addressOf(sites), earliest) ? earliest : op;
    appendTo(reads, place, sites);
  }
  return reads;
}

export function joinAdditions(module: Module, func: Func, target: Target): Func {
  if (!contains(func.body, (op) => isOwned(op) || (func.kind === 'kernel' && isAtomic(op)))) return func;
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const owners = new Map<Op, { readonly owns: Value; readonly name: string }>();
  const prologue = b.block(() => {
    for (const { root, sites, condition } of findOwnSums(module, func, (all) => all.every(isOwned))) {
      const owns = b.value({ kind: 'convert', operands: [condition(b)] }, BOOL, `owns_${root.name}`);
      for (const site of sites) owners.set(site, { owns, name: `${root.name}_sum` });
    }
  });

  // Only floats have vector atomics.
  const isSite = (op: Op) =>
    owners.has(op) ||
    ((isOwned(op) || isAtomic(op)) &&
      sameType(pointee(operandOf(op)), FLOAT) &&
      memory.placesOf(operandOf(op)).every(isExternal));

  function visit(region: Region): Region {
    const vectors = vectorsIn(module, func, region, target, { isSite, commute: true });
    // Each vector is added where its last term is ready.
    const lasts = new Map<Vector, Op>();
    for (const op of region.ops) if (vectors.has(op) || isOwned(op)) lasts.set(vectors.get(op) ?? [op], op);
    const additions = new Map([...lasts].map(([sites, last]) => [last, sites]));
    const owned = new Map([...additions].filter(([last]) => owners.has(last)));
    const reads = owned.size > 0 ? placeReads(module, func, region, owned, target) : undefined;
    const sums = new Map<Vector, Operand>();

    return b.region(() => {
      for (const op of region.ops) {
        b.location = op.location;
        for (const sites of reads?.get(op) ?? []) {
          const { owns, name } = lookup(owners, at(sites, 0));
          const value = addressOf(sites);
          const address = recompute(b, { value, slice: sliceAt(module, func, value, op) ?? [] });
          sums.set(sites, readSums(b, sites, address, owns, name));
        }
        const sites = additions.get(op);
        const owner = owners.get(op);
        if (sites && owner) addToSums(b, sites, owner.owns, lookup(sums, sites));
        else if (sites) addAtomically(b, sites);
        else if (!vectors.has(op)) b.keep(mapRegions(op, visit));
      }
      return region.yields;
    });
  }
  const body = visit(func.body);
  return { ...func, body: { ...body, ops: [...prologue.ops, ...body.ops] } };
}
