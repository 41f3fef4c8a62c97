import {
  allOps,
  appendTo,
  at,
  callEffectOf,
  carriedBy,
  functionById,
  isValue,
  lookup,
  operandOf,
  regionOf,
  resultOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Value } from '@kerngrad/ir';
import { cached, lazy } from './cache';
import { enclosing, positionsIn } from './dependence';
import { cooperates, hasOwnEffects, isBlockBarrier, memoryOf, type Access } from './effects';
import { definitionsInside } from './invariance';
import { isExternal, isPointer, isPrivate, overlaps, type Place, type Root } from './places';
import { firstIndexWhere } from './search';
import { pollingLoopsIn } from './waits';

export interface Liveness {
  readonly isLive: (node: Op | Value) => boolean;
  readonly ops: ReadonlySet<Op>;
  readonly values: ReadonlySet<Value>;
}

interface Definition {
  readonly op: Op | undefined;
  readonly parent: Op | undefined;
  /** Its place among the operation's results or params. */
  readonly index: number;
  isLive: boolean;
}

/** Such an operation is live exactly when its result is, which saves tracking most operations. */
const isArithmetic = (op: Op) =>
  op.kind === 'binary' ||
  op.kind === 'unary' ||
  op.kind === 'convert' ||
  op.kind === 'select' ||
  (callEffectOf(op) === 'none' && op.results.length === 1 && !op.operands.some(isPointer));

const carriedOf = cached(carriedBy);

type Span = readonly [first: number, last: number];

/** Where the first branch or loop starts in which threads cooperate. */
const firstInnerMeeting = cached((func: Func): number => {
  const first = func.body.ops.find((op) => op.regions.length > 0 && cooperates(op));
  return first ? lookup(positionsIn(func), first).start : Infinity;
});

/** The positions from which a write can reach this read. */
function feedingSpans(func: Func, read: Access, firstMarkedFrom: (sweep: Op) => Op | undefined): Span[] {
  const positions = positionsIn(func);
  const spans: Span[] = [];
  let horizon = lookup(positions, read.op).start;
  // Until `converge` has seen to it, a barrier in a branch or a loop may wait for threads that are further on.
  if (!func.companion && !isPrivate(read.place) && horizon > firstInnerMeeting(func)) return [[0, Infinity]];
  for (const { op, region } of enclosing(func, read.op)) {
    if (op.kind === 'if') continue;
    if (read.place.root.space === 'private' && definitionsInside(op).has(read.place.root.value)) break;
    const { start, end } = lookup(positions, op);
    if (op.kind !== 'sweep') {
      horizon = end;
      continue;
    }
    // A sweep sees memory as its forward loop found it, and as its own `forwardBody` changes it.
    const [reversing] = regionOf(op, 2).ops;
    const forwardEnd = reversing ? lookup(positions, reversing).start - 1 : end;
    spans.push([start, region === 2 ? horizon : forwardEnd]);
    horizon = lookup(positions, firstMarkedFrom(op) ?? op).start - 1;
  }
  return [...spans, [0, horizon]];
}

/** The sweep in whose reverse body an operation runs, if any. */
export const sweepAround = (func: Func, op: Op): Op | undefined =>
  enclosing(func, op).find((each) => each.op.kind === 'sweep')?.op;

/**
 * What contributes to the function's results and effects. In an adjoint, a marked write of primal memory counts only
 * if something reads it, and a barrier does not keep alive the loop or branch around it.
 */
export function livenessOf(module: Module, func: Func): Liveness {
  const memory = memoryOf(module, func);
  const defined = new Map<Value, Definition>();
  /** In program order, every operation but the arithmetic. */
  const parents = new Map<Op, Op | undefined>();
  for (const { value } of func.params)
    defined.set(value, { op: undefined, parent: undefined, index: 0, isLive: false });
  (function survey({ ops }: Region, parent: Op | undefined): void {
    for (const op of ops) {
      op.results.forEach((value, index) => defined.set(value, { op, parent, index, isLive: false }));
      if (isArithmetic(op)) continue;
      parents.set(op, parent);
      op.params.forEach((value, index) => defined.set(value, { op, parent, index, isLive: false }));
      for (const inner of op.regions) survey(inner, op);
    }
  })(func.body, undefined);
  const tracked = [...parents.keys()];
  const marked = tracked.filter((op) => op.mark !== undefined && op.kind !== 'restore');
  const firstMarkedFrom = cached((sweep: Op) =>
    marked.find(
      (each) => (each.mark ?? 0) >= (sweep.mark ?? 0) && sweepAround(func, each) === sweepAround(func, sweep),
    ),
  );
  const restores = new Map(tracked.filter(({ kind }) => kind === 'restore').map((op) => [op.mark, op]));
  const isAdjoint = func.companion?.mode === 'reverse';
  const running = new Set<Op>();
  /** By root and path, in program order. */
  const unreadWrites = new Map<Root, Map<string, Access[]>>();
  const reads: Access[] = [];
  const wanted: Operand[] = [];
  const need = (operand: Operand) => wanted.push(operand);

  function needDefinition(value: Value): void {
    const definition = defined.get(value);
    if (!definition || definition.isLive) return;
    definition.isLive = true;
    const { op, parent, index } = definition;
    if (op && isArithmetic(op)) {
      op.operands.forEach(need);
      return run(parent);
    }
    run(op);
    if (!op?.regions.length) return;
    if (op.kind === 'if') for (const { yields } of op.regions) need(at(yields, index));
    // A sweep's states come first, and have no results.
    const carried = carriedOf(op)[op.params[index] === value ? index : index + op.params.length - op.results.length];
    if (carried) [carried.param, carried.init, carried.next].forEach(need);
  }

  function run(op: Op | undefined): void {
    if (!op || running.has(op)) return;
    running.add(op);
    run(parents.get(op));
    if (op.kind === 'loop' || op.kind === 'sweep' || op.kind === 'implicit') regionOf(op).yields.forEach(need);
    if (op.kind === 'sweep') need(operandOf(op));
    else if (op.kind !== 'loop') op.operands.forEach(need);
    for (const access of memory.accessesOf(op)) {
      if (access.reads || op.kind === 'accumulate') reads.push(access);
      if (access.writes) undo(op);
    }
  }

  function undo(op: Op): void {
    if (op.mark !== undefined && op.kind !== 'sweep') run(restores.get(op.mark));
    const parent = parents.get(op);
    if (parent) undo(parent);
  }

  function feed(read: Access): void {
    const lists = [...(unreadWrites.get(read.place.root)?.values() ?? [])].filter(
      ([write]) => write && overlaps(write.place, read.place),
    );
    if (lists.length === 0) return;
    const startOf = ({ op }: Access) => lookup(positionsIn(func), op).start;
    const isRunningForward = (sweep: Op | undefined) =>
      enclosing(func, read.op).some(({ op, region }) => op === sweep && region < 2);
    const isHidden = ({ op }: Access) =>
      op.kind === 'store' && op.rewritten === true && !isRunningForward(sweepAround(func, op));
    for (const [first, last] of feedingSpans(func, read, firstMarkedFrom)) {
      for (const writes of lists) {
        const from = firstIndexWhere(writes, (write) => startOf(write) >= first);
        const to = firstIndexWhere(writes, (write) => startOf(write) > last);
        const reached = writes.slice(from, to);
        writes.splice(from, reached.length, ...reached.filter(isHidden));
        for (const write of reached) if (!isHidden(write)) run(write.op);
      }
    }
  }

  // A thread that waits sees writes that come later in the program. An adjoint never waits.
  const polling = new Set(isAdjoint ? [] : pollingLoopsIn(module, func).map(({ loop }) => loop));
  const isSeenOutside = (place: Place) =>
    func.kind === 'device' || polling.size > 0 ? !isPrivate(place) : isExternal(place);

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
      case 'intrinsic':
        return callEffectOf(op) === 'report' || callEffectOf(op) === 'unknown';
      case 'launch':
        return true;
      case 'loop':
        return polling.has(op);
      case 'shuffle':
      case 'vote':
        // Lanes on another path may be meeting it. In a companion, `converge` has seen to them.
        return !func.companion && op.operands.length > 0;
      case 'barrier':
        return !(isAdjoint && isBlockBarrier(op));
      default:
        return op.kind === 'take' || op.kind === 'trap' || op.kind === 'leave' || op.kind === 'output';
    }
  }

  const needed = new Set(tracked.filter(isNeededAnyway));
  for (const access of memory.accessesIn(func.body)) {
    if (!access.writes || needed.has(access.op)) continue;
    const { root, path } = access.place;
    const byPath = unreadWrites.get(root) ?? new Map<string, Access[]>();
    appendTo(byPath, path.join(), access);
    unreadWrites.set(root, byPath);
  }
  needed.forEach(run);
  func.body.yields.forEach(need);
  for (let step; (step = wanted.pop() ?? reads.pop());) {
    if ('place' in step) feed(step);
    else if (isValue(step)) needDefinition(step);
  }

  const isUsed = (value: Value) => defined.get(value)?.isLive === true;
  const isLive = (node: Op | Value) =>
    node.kind === 'value' ? isUsed(node) : isArithmetic(node) ? isUsed(resultOf(node)) : running.has(node);
  const sets = lazy(() => ({
    ops: new Set(allOps(func.body).filter(isLive)),
    values: new Set([...defined.keys()].filter(isUsed)),
  }));
  return {
    isLive,
    get ops() {
      return sets().ops;
    },
    get values() {
      return sets().values;
    },
  };
}
