import { allOps, at, carriedBy, functionById, isValue, lookup, operandOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { definitionsIn } from './affine';
import { enclosing, positionsIn } from './dependence';
import { hasOwnEffects, isBlockBarrier, memoryOf, type Access } from './effects';
import { definitionsInside } from './invariance';
import { isExternal, isPrivate, overlaps, type Place, type Root } from './places';

export interface Liveness {
  readonly ops: ReadonlySet<Op>;
  readonly values: ReadonlySet<Value>;
}

type Span = readonly [first: number, last: number];

/** The positions from which a write can reach this read. */
function feedingSpans(func: Func, read: Access, marked: readonly Op[]): Span[] {
  const positions = positionsIn(func);
  const spans: Span[] = [];
  let horizon = lookup(positions, read.op).start;
  for (const { op, region } of enclosing(func, read.op)) {
    if (op.kind === 'if') continue;
    if (read.place.root.space === 'private' && definitionsInside(op).has(read.place.root.value)) break;
    const { start, end } = lookup(positions, op);
    if (op.kind !== 'sweep') {
      horizon = end;
      continue;
    }
    // A sweep sees memory as its forward loop found it, and as its own `advance` changes it.
    const retreatStart = end - allOps(regionOf(op, 2)).length;
    spans.push([start, region === 2 ? horizon : retreatStart]);
    const later = marked.find(
      (each) => (each.mark ?? 0) >= (op.mark ?? 0) && sweepAround(func, each) === sweepAround(func, op),
    );
    horizon = lookup(positions, later ?? op).start - 1;
  }
  return [...spans, [0, horizon]];
}

/** The sweep in whose retreat an operation runs, if any. */
export const sweepAround = (func: Func, op: Op): Op | undefined =>
  enclosing(func, op).find((each) => each.op.kind === 'sweep')?.op;

/**
 * What contributes to the function's results and effects. In an adjoint, a marked write of primal memory counts only
 * if something reads it, and a barrier does not keep alive the loop or branch around it.
 */
export function livenessOf(module: Module, func: Func): Liveness {
  const [memory, defined] = [memoryOf(module, func), definitionsIn(func)];
  const all = allOps(func.body);
  const marked = all.filter((op) => op.mark !== undefined && op.kind !== 'restore');
  const restores = new Map(all.filter(({ kind }) => kind === 'restore').map((op) => [op.mark, op]));
  const parents = new Map<Op, Op>();
  for (const op of all) for (const { ops } of op.regions) for (const inner of ops) parents.set(inner, op);
  const weakBarriers = func.companion?.mode === 'reverse';
  const live = { ops: new Set<Op>(), values: new Set<Value>() };
  const unreadWrites = new Map<Root, Access[]>();
  const work: (Value | Access)[] = [];

  function need(operand: Operand): void {
    if (!isValue(operand) || live.values.has(operand)) return;
    live.values.add(operand);
    work.push(operand);
  }

  function needDefinition(value: Value): void {
    const op = defined.get(value);
    run(op);
    if (!op?.regions.length) return;
    if (op.kind === 'if') for (const { yields } of op.regions) need(at(yields, op.results.indexOf(value)));
    const carried = carriedBy(op).find(({ param, result }) => param === value || result === value);
    if (carried) [carried.param, carried.init, carried.next].forEach(need);
  }

  function run(op: Op | undefined): void {
    if (!op || live.ops.has(op)) return;
    live.ops.add(op);
    run(parents.get(op));
    if (op.kind === 'loop' || op.kind === 'sweep') regionOf(op).yields.forEach(need);
    if (op.kind === 'sweep') need(operandOf(op));
    else if (op.kind !== 'loop') op.operands.forEach(need);
    for (const access of memory.accessesOf(op)) {
      if (access.reads || op.kind === 'accumulate') work.push(access);
      if (access.writes) undo(op);
    }
  }

  function undo(op: Op): void {
    if (op.mark !== undefined && op.kind !== 'sweep') run(restores.get(op.mark));
    const parent = parents.get(op);
    if (parent) undo(parent);
  }

  function feed(read: Access): void {
    const waiting = unreadWrites.get(read.place.root)?.filter((write) => !live.ops.has(write.op)) ?? [];
    unreadWrites.set(read.place.root, waiting);
    if (waiting.length === 0) return;
    const spans = feedingSpans(func, read, marked);
    const isAdvancing = (sweep: Op | undefined) =>
      enclosing(func, read.op).some(({ op, region }) => op === sweep && region < 2);
    for (const write of waiting) {
      if (write.op.kind === 'store' && write.op.rewritten && !isAdvancing(sweepAround(func, write.op))) continue;
      const { start } = lookup(positionsIn(func), write.op);
      if (overlaps(write.place, read.place) && spans.some(([first, last]) => first <= start && start <= last))
        run(write.op);
    }
  }

  const isSeenOutside = (place: Place) => (func.kind === 'device' ? !isPrivate(place) : isExternal(place));

  function isNeededAnyway(op: Op): boolean {
    switch (op.kind) {
      case 'store':
      case 'atomic':
      case 'accumulate': {
        if (op.kind === 'accumulate' && op.sharing === 'open') return true;
        const places = memory.placesOf(operandOf(op));
        return op.mark === undefined && (places.length === 0 || places.some(isSeenOutside));
      }
      case 'call':
        return (
          memory.accessesOf(op).some(({ writes }) => writes) || hasOwnEffects(module, functionById(module, op.callee))
        );
      case 'primitive':
        return op.effect === 'report' || op.effect === 'unknown';
      case 'barrier':
        return !(weakBarriers && isBlockBarrier(op));
      default:
        return op.kind === 'take' || op.kind === 'trap' || op.kind === 'leave' || op.kind === 'output';
    }
  }

  const needed = new Set(all.filter(isNeededAnyway));
  for (const access of memory.accessesIn(func.body)) {
    if (!access.writes || needed.has(access.op)) continue;
    if (!unreadWrites.has(access.place.root)) unreadWrites.set(access.place.root, []);
    unreadWrites.get(access.place.root)?.push(access);
  }
  needed.forEach(run);
  func.body.yields.forEach(need);
  for (let step = work.pop(); step; step = work.pop()) {
    if ('place' in step) feed(step);
    else needDefinition(step);
  }
  return live;
}
