import { isRepeatable, memoryOf } from '@kerngrad/analysis';
import {
  at,
  cloneOp,
  createBuilder,
  forEachUse,
  freeValues,
  int,
  intrinsic,
  isBool,
  isValue,
  lookup,
  mapRegions,
  mapShared,
  plainCopy,
  sizeOf,
  substitute,
  substituted,
  withDecisions,
  withParts,
} from '@kerngrad/ir';
import type { Decision, Func, Module, Op, Operand, Region, Substitution, Target, Value } from '@kerngrad/ir';
import type { SegmentPolicy } from '@kerngrad/pipeline';
import { fusedProductsIn } from './fused-products';

const SHORTEST_SEGMENT = 48;
const MIN_SEGMENTS = 4;

const bytesOf = (values: Iterable<Value>) => [...values].reduce((total, { type }) => total + sizeOf(type), 0);

type Lifetimes = Map<Value, { first: number; last: number }>;

const inputsOf = (op: Op) => (op.regions.length > 0 ? freeValues(op) : op.operands.filter(isValue));

/** Where each value of `ops` is defined, and where they last use it. */
function lifetimesIn(ops: readonly Op[]): Lifetimes {
  const lifetimes: Lifetimes = new Map();
  ops.forEach((op, i) => {
    for (const value of inputsOf(op)) {
      const lifetime = lifetimes.get(value);
      if (lifetime) lifetime.last = i;
    }
    for (const value of op.results) lifetimes.set(value, { first: i, last: i });
  });
  return lifetimes;
}

/** The positions at which segments start. A balanced cut moves by up to half a segment, to where the fewest bytes cross. */
function cutsIn(ops: readonly Op[], lifetimes: Lifetimes, policy: SegmentPolicy): number[] {
  const length = Math.max(SHORTEST_SEGMENT, Math.ceil(Math.sqrt(ops.length)));
  const crossing = new Array<number>(ops.length + 1).fill(0);
  lifetimes.forEach(({ first, last }, { type }) => {
    crossing[first + 1] = at(crossing, first + 1) + sizeOf(type);
    crossing[last + 1] = at(crossing, last + 1) - sizeOf(type);
  });
  for (let i = 1; i < crossing.length; i++) crossing[i] = at(crossing, i) + at(crossing, i - 1);
  const cuts = [0];
  for (let even = length; even + length / 2 < ops.length; even = at(cuts, -1) + length) {
    const moves = Array.from({ length: policy === 'fixed' ? 1 : length }, (_, i) => (i % 2 ? -(i + 1) : i) / 2);
    cuts.push(
      moves.reduce((best, move) => (at(crossing, even + move) < at(crossing, best) ? even + move : best), even),
    );
  }
  return cuts;
}

/**
 * Cuts the forward part of a long region into segments. The reverse part keeps only the values that cross a cut, and
 * computes the others again when it reaches their segment.
 */
export function cutIntoSegments(module: Module, func: Func, policy: SegmentPolicy, target: Target): Func {
  // With more than this waiting for the reverse sweep, some of it must spill.
  const registerBytes = 4 * target.maxRegisters;
  if (policy === 'none') return func;
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const decisions: Decision[] = [];

  function cut(original: Region, region: Region): Region {
    const turn = 1 + region.ops.findLastIndex(({ results }) => results.some(({ origin }) => origin !== undefined));
    if (turn < MIN_SEGMENTS * SHORTEST_SEGMENT) return region;
    const forward = region.ops.slice(0, turn);
    const reverse = region.ops.slice(turn);
    const lifetimes = lifetimesIn(forward);
    const waiting = new Set<Value>();
    forEachUse({ ops: reverse, yields: [] }, (used) => isValue(used) && lifetimes.has(used) && waiting.add(used));
    if (waiting.size === 0 || (policy === 'auto' && bytesOf(waiting) <= registerBytes)) return region;

    const cuts = cutsIn(forward, lifetimes, policy);
    const fused = fusedProductsIn(forward);
    const segments = new Int32Array(turn + 1);
    cuts.forEach((start, i) => segments.fill(i, start, cuts[i + 1]));
    const segmentAt = (position: number) => segments[position] ?? 0;
    const replays = cuts.map((): Substitution => new Map());
    const kept = new Set<Value>();
    /** The segment that computes a value again, unless it is kept. The last one runs just before its own reverse. */
    function homeOf(value: Value): number | undefined {
      const { first, last } = lifetimes.get(value) ?? { first: turn, last: turn };
      const segment = segmentAt(first);
      const isInner = segment < cuts.length - 1 && segment === segmentAt(last);
      return isInner && isRepeatable(at(original.ops, first), memory) ? segment : undefined;
    }
    function replay(value: Value, segment: number): void {
      const replayed = at(replays, segment);
      if (replayed.has(value)) return;
      if (homeOf(value) === segment || fused.has(value)) {
        const op = at(forward, lookup(lifetimes, value).first);
        op.operands.filter(isValue).forEach((operand) => replay(operand, segment));
        return b.keep(cloneOp(op, replayed, plainCopy));
      }
      if (lifetimes.has(value)) kept.add(value);
      const hides = value.type.kind === 'scalar' && !isBool(value.type);
      replayed.set(value, hides ? b.value(intrinsic('opaque', [value, int(segment)]), value.type) : value);
    }
    function savedCopyOf(operand: Operand): Operand {
      // Addresses stay as they are, for the passes that decide how sums reach memory.
      if (!isValue(operand) || operand.type.kind !== 'scalar' || !lifetimes.has(operand)) return operand;
      const segment = homeOf(operand);
      if (segment === undefined) return (kept.add(operand), operand);
      replay(operand, segment);
      return substituted(at(replays, segment), operand);
    }
    function withReplays(op: Op): void {
      b.location = op.location;
      if (op.regions.length === 0) return b.keep(withParts(op, mapShared(op.operands, savedCopyOf)));
      const wanted = [...freeValues(op)].map((value) => [value, savedCopyOf(value)] as const);
      substitute({ ops: [op], yields: [] }, new Map(wanted)).ops.forEach(b.keep);
    }
    const replayed = b.block(() => reverse.forEach(withReplays));
    decisions.push({
      subject: 'value',
      location: at(forward, 0).location,
      choice: `${cuts.length} ${policy === 'fixed' ? 'fixed' : 'balanced'} segments`,
      bytes: bytesOf(kept),
      replays: 2,
      reason: `${turn} operations in a row would leave ${bytesOf(waiting)} bytes waiting for the reverse sweep`,
    });
    return { ops: [...forward, ...replayed.ops], yields: region.yields };
  }

  // Only a region that holds its own reverse is cut: a loop's body and a sweep's first two regions are primal code.
  const reverses = ({ kind }: Op, index: number) => kind === 'if' || (kind === 'sweep' && index === 2);
  const visit = (region: Region): Region =>
    cut(region, {
      ops: region.ops.map((op) => mapRegions(op, (each, i) => (reverses(op, i) ? visit(each) : each))),
      yields: region.yields,
    });
  const body = visit(func.body);
  return decisions.length ? withDecisions({ ...func, body }, decisions) : func;
}
