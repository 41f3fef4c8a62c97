/** The front end splits a packed access into its numbers. A copy of the primal must be as fast as the primal, so this joins them. */
import { affineIn, definitionsIn, isOwnCopy, isVolatile, memoryOf, recompute, sliceAt } from '@kerngrad/analysis';
import {
  alignmentOf,
  at,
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
import { bytesOf, isFence, splitVector, vectorType, vectorsIn, type Vector } from './vectors';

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

export function joinPrimalAccesses(module: Module, func: Func, target: Target): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const isInArray = (op: Op) =>
    memory.placesOf(operandOf(op)).every((place) => place.root.space === 'parameter' && !isOwnCopy(func, place));
  const isAligned = (site: Op, bytes: number) => isAlignedByType(func, operandOf(site), bytes);
  // A whole vector's worth of 16-bit numbers was almost surely one access in the source.
  const joinsAnyway = (site: Op, bytes: number) =>
    isAligned(site, bytes) || (bytes === target.widestAccessBytes && isNarrowFloat(pointee(operandOf(site))));
  const isSiteOf = (kind: Op['kind']) => (op: Op) =>
    op.kind === kind && isFloat(pointee(operandOf(op))) && !isVolatile(operandOf(op)) && isInArray(op);

  /** Arrays may overlap, so a store may pass no other access, and a load only loads. */
  function canMeet(span: readonly Op[], sites: Vector): boolean {
    const areLoads = at(sites, 0).kind === 'load';
    const conflicts = (op: Op) =>
      memory.accessesIn(op).some(({ place, writes }) => place.root.space !== 'private' && (writes || !areLoads));
    return span.every((op) => sites.includes(op) || !(isFence(op) || conflicts(op)));
  }

  function addJoined(sites: Vector, address: Operand): void {
    const first = operandOf(at(sites, 0));
    const needsNoTest = isAligned(at(sites, 0), bytesOf(sites));
    if (at(sites, 0).kind === 'store') {
      const values = sites.map((site) => operandOf(site, 1));
      return void b.add(intrinsic(needsNoTest ? 'store_aligned' : 'store_vector', [address, ...values]));
    }
    const whole = intrinsic(needsNoTest ? 'load_aligned' : 'load_vector', [address], [sites.length]);
    splitVector(b, b.value(whole, vectorType(sites), memory.placesOf(first)[0]?.root.name.concat('_vector')), sites);
  }

  function visit(region: Region): Region {
    const positions = new Map(region.ops.map((op, i) => [op, i]));
    const replacements = new Map<Op, () => void>();
    for (const kind of ['load', 'store'] as const) {
      const joining = { isSite: isSiteOf(kind), commute: kind === 'load', joinsAnyway };
      for (const sites of new Set(vectorsIn(module, func, region, target, joining).values())) {
        const places = sites.map((site) => lookup(positions, site));
        const span = region.ops.slice(Math.min(...places), Math.max(...places) + 1);
        // Loads meet at the first of them, and stores at the last, where all their values are known.
        const meeting = at(span, kind === 'load' ? 0 : -1);
        const value = operandOf(at(sites, 0));
        const slice = canMeet(span, sites) && sliceAt(module, func, value, meeting);
        if (!slice) continue;
        for (const site of sites) replacements.set(site, () => undefined);
        replacements.set(meeting, () => addJoined(sites, recompute(b, { value, slice })));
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
