import {
  accessesByRoot,
  areOneArray,
  cached,
  enclosing,
  inPlaceAdjointsOf,
  indicesIn,
  isBlockBarrier,
  isExternal,
  loopsAround,
  memoryOf,
  positionsIn,
  recompute,
  sliceAt,
  sliceOf,
  soleOwnership,
  usesIn,
} from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  allOps,
  at,
  contains,
  copyValue,
  createBuilder,
  derivativeType,
  intrinsic,
  isBodilessCall,
  isFloat,
  lookup,
  makeOp,
  mapRegions,
  operandOf,
  resultOf,
  substituted,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Substitution, Target, Value } from '@kerngrad/ir';
import { isFence, splitVector, vectorType, vectorsIn, type Vector } from './vectors';

/** For each taking of a seed that one thread owns, a flag that the launch keeps it so; and what computes the flags. */
export interface Owners {
  readonly flags: ReadonlyMap<Op, Value>;
  readonly prologue: readonly Op[];
}

/** Each seed that waits to be cleared holds a register. */
const MAX_WAITING = 64;

const depthOf = (func: Func, op: Op): number => loopsAround(func, op).length;

/** How many loops are round the deepest one that computes with floats, or -1 if none does. */
const deepestWork = cached((func: Func): number => {
  const computes = (op: Op) => op.kind === 'binary' && isFloat(resultOf(op).type);
  const loops = allOps(func.body).filter((op) => op.kind === 'loop' && contains(op, computes));
  return loops.reduce((deepest, loop) => Math.max(deepest, depthOf(func, loop)), -1);
});

/** An atomic is worth avoiding only where no loop of the source does far more work. */
export const isHot = (module: Module, func: Func, site: Op): boolean =>
  depthOf(func, site) > deepestWork(module.functions.find(({ id }) => id === func.companion?.primal) ?? func);

export function findOwners(module: Module, func: Func): Owners {
  const b = createBuilder(func.location);
  const memory = memoryOf(module, func);
  const flags = new Map<Op, Value>();
  const { ops } = b.block(() => {
    for (const [root, accesses] of accessesByRoot(module, func)) {
      // The primal has no races, so only another store to the same place, now a take, can clash with a take.
      const takes = accesses.map(({ op }) => op).filter((op) => op.kind === 'take');
      const isSimple =
        accesses.every(({ op, place }) => op.kind !== 'call' && !isBodilessCall(op) && isExternal(place)) &&
        takes.every((op) => op.sharing === 'open' && memory.placesOf(operandOf(op)).length === 1);
      const wanted = takes.filter((op) => isSimple && usesIn(func).has(resultOf(op)) && isHot(module, func, op));
      const condition = wanted.length > 0 ? soleOwnership(module, func, takes) : undefined;
      if (!condition) continue;
      // Where the seeds' array also receives a gradient, a seed that is cleared late would take that with it.
      const holds = inPlaceAdjointsOf(func)
        .filter(({ written }) => written.param?.value === root.value)
        .reduce((all, pair) => b.and(all, b.not(areOneArray(b, module, pair))), condition(b));
      const flag = b.value({ kind: 'convert', operands: [holds] }, BOOL, `owns_${root.name}`);
      for (const op of wanted) flags.set(op, flag);
    }
  });
  return { flags, prologue: ops };
}

/** Takes a seed, except that its owner only reads it, and must clear it later. */
export function readSeed(b: Builder, take: Op, owns: Operand): void {
  b.add({ ...intrinsic('take_unless_owned', [operandOf(take), owns]), results: take.results });
}

/** The test makes the store wait for the load. A store that catches up with a load of its address stalls the cache. */
export function clearSeed(b: Builder, address: Operand, seed: Operand, owns: Operand): void {
  const wide = b.convert(seed, derivativeType(seed.type));
  b.when(b.and(owns, b.binary('ne', wide, zeroOf(wide.type))), () => b.store(address, zeroOf(seed.type)));
}

/** Reads a seed as the kernel starts, under its branches' conditions, so that the load overlaps a wait at a barrier. */
function readAtStart(b: Builder, module: Module, func: Func, take: Op, owns: Value): boolean {
  const memory = memoryOf(module, func);
  const around = enclosing(func, take).toReversed();
  const isAlone = memory
    .placesOf(operandOf(take))
    .every(({ root }) => accessesByRoot(module, func).get(root)?.length === 1);
  if (!isAlone) return false;
  const start = func.body.ops.indexOf(around[0]?.op ?? take);
  if (!func.body.ops.slice(0, start).some(isBlockBarrier)) return false;
  const whole = makeOp({ kind: 'scope', label: 0, regions: [func.body] }, func.location);
  const tests = around.map(({ op }) => operandOf(op));
  const slice = around.every(({ op }) => op.kind === 'if') && sliceOf(whole, [...tests, operandOf(take)]);
  if (!slice) return false;
  const copies: Substitution = new Map();
  const address = recompute(b, { value: operandOf(take), slice }, copies);
  const outcomes = around.map(({ op, region }) => {
    const test = substituted(copies, operandOf(op));
    return region === 0 ? test : b.not(test);
  });
  const seed = copyValue(resultOf(take));
  const regions = [
    b.region(() => (readSeed(b, { ...take, operands: [address], results: [seed] }, owns), [seed])),
    { ops: [], yields: [zeroOf(seed.type)] },
  ];
  b.add({
    kind: 'if',
    operands: [outcomes.reduce((all, each) => b.and(all, each), TRUE)],
    regions,
    results: take.results,
  });
  return true;
}

/** Seeds that have been read, and how to clear them. */
interface Waiting {
  readonly takes: Vector;
  readonly clear: () => void;
}

/** Reads neighbouring seeds at once, from the address of the first. */
function readVector(b: Builder, takes: Vector, address: Operand, owns: Operand): Waiting {
  const seeds = b.value(intrinsic('take_vector', [address, owns], [takes.length]), vectorType(takes), 'seeds');
  splitVector(b, seeds, takes);
  return { takes, clear: () => b.add(intrinsic('clear_vector', [address, owns, seeds])) };
}

/**
 * Reads owned seeds with plain loads, and clears them as late as it can, so that several loads are in flight. It also adds
 * the owners' prologue.
 */
export function takeOwnSeeds(module: Module, func: Func, owners: Owners, target: Target): Func {
  if (owners.flags.size === 0) return func;
  // Merged additions have dealt with some of the seeds.
  const flags = new Map([...owners.flags].filter(([take]) => positionsIn(func).has(take)));
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const addressOf = cached((op: Op) => indicesIn(module, func).indexOf(operandOf(op)));

  function mustFollow(op: Op, take: Op): boolean {
    if (flags.get(op) === flags.get(take)) return addressOf(op).equals(addressOf(take));
    const places = memory.placesOf(operandOf(take));
    const touches = memory.accessesIn(op).some(({ place }) => memory.mayAlias([place], places));
    return touches || isFence(op);
  }

  const early = new Set<Op>();
  const earlyReads = b.block(() =>
    flags.forEach((owns, take) => readAtStart(b, module, func, take, owns) && early.add(take)),
  );

  /** Reads the seed of `take`, and those of its vector if their address is at hand. */
  function read(take: Op, vector: Vector | undefined): Waiting {
    const owns = lookup(flags, take);
    const value = operandOf(vector?.[0] ?? take);
    const slice = vector && sliceAt(module, func, value, take);
    if (vector && slice) return readVector(b, vector, recompute(b, { value, slice }), owns);
    if (!early.has(take)) readSeed(b, take, owns);
    return { takes: [take], clear: () => clearSeed(b, operandOf(take), resultOf(take), owns) };
  }

  const visit = (region: Region): Region =>
    b.region(() => {
      const vectors = vectorsIn(module, func, region, target, { isSite: (op) => flags.has(op), commute: false });
      const done = new Set<Op>();
      const waiting = new Set<Waiting>();
      function clear(isDue: (take: Op) => boolean): void {
        for (const each of [...waiting].filter(({ takes }) => takes.some(isDue))) {
          b.location = at(each.takes, 0).location;
          each.clear();
          waiting.delete(each);
        }
      }
      for (const op of region.ops) {
        if (done.has(op)) continue;
        const vector = vectors.get(op)?.some((each) => done.has(each)) ? undefined : vectors.get(op);
        if (waiting.size >= MAX_WAITING && flags.has(op)) clear(() => true);
        if (waiting.size > 0) clear((take) => (vector ?? [op]).some((each) => mustFollow(each, take)));
        b.location = op.location;
        if (flags.has(op)) {
          const seeds = read(op, vector);
          waiting.add(seeds);
          for (const take of seeds.takes) done.add(take);
        } else {
          b.keep(mapRegions(op, visit));
        }
      }
      clear(() => true);
      return region.yields;
    });
  const body = visit(func.body);
  return { ...func, body: { ...body, ops: [...owners.prologue, ...earlyReads.ops, ...body.ops] } };
}
