/** Gives neighbouring loads, or stores, one access. */
import { affineIn, definitionsIn, isOwnCopy, isVolatile, memoryOf, recompute, sliceAt } from '@kerngrad/analysis';
import {
  alignmentOf,
  at,
  contains,
  createBuilder,
  intrinsic,
  isFloat,
  isNarrowFloat,
  isValue,
  lookup,
  mapRegions,
  operandOf,
  pointee,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Target } from '@kerngrad/ir';
import { shadowAt } from './own-sums';
import { bytesOf, isFence, splitVector, vectorType, vectorsIn, type Joining, type Vector } from './vectors';

/** Whether the pointer lies in a struct whose type promises it this alignment. */
function isAlignedByType(func: Func, pointer: Operand, bytes: number, within = pointer): boolean {
  const op = isValue(within) ? definitionsIn(func).get(within) : undefined;
  if (!op || !['member', 'element', 'offset', 'convert'].includes(op.kind)) return false;
  const outer = operandOf(op);
  if (outer.type.kind !== 'pointer') return false;
  const offset = affineIn(func)(pointer).minus(affineIn(func)(outer)).asConstant;
  const promises = op.kind === 'member' && alignmentOf(pointee(outer)) >= bytes;
  return (
    (promises && offset !== undefined && offset % BigInt(bytes) === 0n) || isAlignedByType(func, pointer, bytes, outer)
  );
}

const isInArray = (module: Module, func: Func, op: Op): boolean =>
  isFloat(pointee(operandOf(op))) &&
  memoryOf(module, func)
    .placesOf(operandOf(op))
    .every((place) => place.root.space === 'parameter' && !isOwnCopy(func, place));

interface Moving extends Joining {
  /** Whether the sites may pass the other operations from the first of them to the last. */
  readonly canMeet: (span: readonly Op[], sites: Vector) => boolean;
  readonly needsNoTest: (site: Op, bytes: number) => boolean;
}

function joinAccesses(module: Module, func: Func, target: Target, joinings: readonly Moving[]): Func {
  const b = createBuilder(func.location);

  function addJoined(sites: Vector, address: Operand, { needsNoTest }: Moving): void {
    const first = at(sites, 0);
    const isAligned = needsNoTest(first, bytesOf(sites));
    if (first.kind === 'store') {
      const values = sites.map((site) => operandOf(site, 1));
      return void b.add(intrinsic(isAligned ? 'store_aligned' : 'store_vector', [address, ...values]));
    }
    const whole = intrinsic(isAligned ? 'load_aligned' : 'load_vector', [address], [sites.length]);
    const name = memoryOf(module, func).placesOf(operandOf(first))[0]?.root.name.concat('_vector');
    splitVector(b, b.value(whole, vectorType(sites), name), sites);
  }

  function visit(region: Region): Region {
    const positions = new Map(region.ops.map((op, i) => [op, i]));
    const replacements = new Map<Op, () => void>();
    for (const joining of joinings) {
      for (const sites of new Set(vectorsIn(module, func, region, target, joining).values())) {
        const places = sites.map((site) => lookup(positions, site));
        const span = region.ops.slice(Math.min(...places), Math.max(...places) + 1);
        // Loads meet at the first of them, and stores at the last, where all their values are known.
        const meeting = at(span, at(sites, 0).kind === 'load' ? 0 : -1);
        const value = operandOf(at(sites, 0));
        const slice = joining.canMeet(span, sites) && sliceAt(module, func, value, meeting);
        if (!slice) continue;
        for (const site of sites) replacements.set(site, () => undefined);
        replacements.set(meeting, () => addJoined(sites, recompute(b, { value, slice }), joining));
      }
    }
    return b.region(() => {
      for (const op of region.ops) {
        b.location = op.location;
        const replace = replacements.get(op);
        if (replace) replace();
        else b.keep(mapRegions(op, visit));
      }
      return region.yields;
    });
  }
  return { ...func, body: visit(func.body) };
}

/** Joins the loads that a compiler would not: of 16-bit numbers, and of seeds that are only read. */
export function joinLoads(module: Module, func: Func, target: Target): Func {
  const memory = memoryOf(module, func);
  const gains = (pointer: Operand) =>
    isNarrowFloat(pointee(pointer)) || memory.placesOf(pointer).every(({ root }) => shadowAt(func, root) !== undefined);
  const isSite = (op: Op) =>
    op.kind === 'load' && isInArray(module, func, op) && memory.isImmutable(operandOf(op)) && gains(operandOf(op));
  if (func.kind !== 'kernel' || !contains(func.body, isSite)) return func;
  return joinAccesses(module, func, target, [{ isSite, commute: true, canMeet: () => true, needsNoTest: () => false }]);
}

/** The front end splits a packed access into its numbers. A copy of the primal must be as fast as the primal, so this joins them. */
export function joinPrimalAccesses(module: Module, func: Func, target: Target): Func {
  const memory = memoryOf(module, func);
  const needsNoTest = (site: Op, bytes: number) => isAlignedByType(func, operandOf(site), bytes);
  // A whole vector's worth of 16-bit numbers was almost surely one access in the source.
  const joinsAnyway = (site: Op, bytes: number) =>
    needsNoTest(site, bytes) || (bytes === target.widestAccessBytes && isNarrowFloat(pointee(operandOf(site))));

  /** Arrays may overlap, so a store may pass no other access, and a load only loads. */
  function canMeet(span: readonly Op[], sites: Vector): boolean {
    const areLoads = at(sites, 0).kind === 'load';
    const conflicts = (op: Op) =>
      memory.accessesIn(op).some(({ place, writes }) => place.root.space !== 'private' && (writes || !areLoads));
    return span.every((op) => sites.includes(op) || !(isFence(op) || conflicts(op)));
  }

  const joiningOf = (kind: Op['kind']): Moving => ({
    isSite: (op) => op.kind === kind && !isVolatile(operandOf(op)) && isInArray(module, func, op),
    commute: kind === 'load',
    joinsAnyway,
    canMeet,
    needsNoTest,
  });
  return joinAccesses(module, func, target, [joiningOf('load'), joiningOf('store')]);
}
