import {
  enclosing,
  isExternal,
  isRewritten,
  isTaped,
  memoryOf,
  outlives,
  overlaps,
  stateWritesOf,
  type Access,
} from '@kerngrad/analysis';
import { allOps, partsOf } from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Sweep } from '@kerngrad/ir';
import {
  chooseSaveStrategies,
  isAtomicWrite,
  refuseAtomicUndo,
  type Kept,
  type Limits,
} from './choose-save-strategies';
import { contentsOf, type Contents } from './contents';
import { mayChangeInput } from './inputs';
import { areAmong, planFirstPass, type FirstPass } from './first-pass';

/** Which writes of primal memory an adjoint takes back, and how. */
export interface UndoPlan extends Limits {
  /** Single writes, undone at their `restore` from the value that they replaced. */
  readonly writes: ReadonlySet<Op>;
  /** Forward loops, undone at their `restore`, and sweeps, undone as soon as they end. */
  readonly loops: ReadonlyMap<Op, readonly Kept[]>;
  /** What each taped sweep holds, with the memory that is part of its state. */
  readonly tapes: ReadonlyMap<Op, Contents>;
  /** The forward loops that fill a tape, each under both itself and its sweep. */
  readonly firstPasses: ReadonlyMap<Op, FirstPass>;
  /** The caller's arrays that may be left changed. */
  readonly scratch: readonly string[];
}

/** Everything inside a forward loop has the loop's mark. */
const isOutermost = (func: Func, op: Op) => !enclosing(func, op).some((outer) => outer.op.mark === op.mark);

/** The loops whose results the adjoint needs before it reverses them. */
export const forwardLoopsOf = (func: Func): Loop[] =>
  allOps(func.body).flatMap((op) => (op.kind === 'loop' && op.mark !== undefined && isOutermost(func, op) ? op : []));

/** `fillsEarly` lets forward loops fill tapes, which saves a replay of each but makes their tapes last longer. */
export function planUndo(module: Module, func: Func, limits: Limits, fillsEarly: boolean): UndoPlan {
  const memory = memoryOf(module, func);
  const ops = allOps(func.body);
  const sweeps = ops.filter((op) => op.kind === 'sweep');
  const restored = new Set(ops.flatMap((op) => (op.kind === 'restore' ? [op.mark] : [])));
  const plan = {
    writes: new Set<Op>(),
    loops: new Map<Op, Kept[]>(),
    tapes: new Map<Op, Contents>(),
    firstPasses: new Map<Op, FirstPass>(),
    scratch: new Set<string>(),
  };

  const reads = (sweep: Sweep, { place }: Access) =>
    memory.accessesIn(sweep).some((access) => access.reads && overlaps(access.place, place));

  /** Whether anything that runs after the reverse of a write needs the memory as it was before. */
  function isMissed(write: Access, mark: number): boolean {
    const around = enclosing(func, write.op).flatMap(({ op, region }) =>
      op.kind === 'sweep' && region === 2 ? [op] : [],
    );
    const saveStrategyIn = (sweep: Op) =>
      plan.tapes.get(sweep)?.memory.find(({ roots }) => roots.includes(write.place.root))?.saveStrategy;
    // An enclosing sweep that keeps this memory, or in which it lives, shields everything outside itself.
    const shield = around.find((sweep) => saveStrategyIn(sweep) ?? !outlives(sweep, write));
    if (shield && saveStrategyIn(shield)?.isIncremental) return true;
    const isEarlierReader = (sweep: Sweep) =>
      (sweep.mark ?? 0) < mark &&
      !around.includes(sweep) &&
      (!shield || enclosing(func, sweep).some(({ op }) => op === shield)) &&
      reads(sweep, write);
    if (sweeps.some(isEarlierReader)) return true;
    if (shield || !isExternal(write.place)) return false;
    // A pullback gives its adjoint copies of the arrays.
    if (func.companion?.purpose === 'pullback') return false;
    // The primal runs again after the reverse sweep, and must find what it found the first time.
    if (func.companion?.withPrimal) return true;
    if (mayChangeInput(module, func, write)) return true;
    plan.scratch.add(write.place.root.name);
    return false;
  }

  const keep = (loop: Op, writes: readonly Access[]) => chooseSaveStrategies(module, func, loop, writes, limits);
  const primalWrites = (root: Op | Sweep['regions'][number]) =>
    memory.accessesIn(root).filter(({ op, writes }) => writes && op.mark !== undefined);

  const missedByLoop = new Map<Op, readonly Access[]>();

  /** What is part of the sweep's state comes back from the tape, so a loop that fills it need not keep that too. */
  function planFilling(forward: Loop): void {
    const sweep = sweeps.find(({ mark }) => mark === forward.mark);
    const contents = sweep && plan.tapes.get(sweep);
    if (!contents || plan.loops.has(sweep)) return;
    const state = stateWritesOf(memory, sweep);
    const missed = missedByLoop.get(forward)?.filter((write) => !areAmong([write], state)) ?? [];
    const pass = planFirstPass(module, func, forward, contents, missed.length > 0);
    if (!pass) return;
    plan.firstPasses.set(forward, pass).set(sweep, pass);
    missedByLoop.set(forward, missed);
  }

  function planForward(op: Op, mark: number): void {
    const sweep = sweeps.find((each) => each.mark === mark);
    const isReplayed = (write: Access) =>
      sweep &&
      reads(sweep, write) &&
      (sweep.strategy !== 'count-down'
        ? stateWritesOf(memory, sweep).some(({ place }) => overlaps(place, write.place))
        : false);
    const missed = primalWrites(op).filter(
      (write) => outlives(op, write) && (isReplayed(write) || isMissed(write, mark)),
    );
    if (missed.length === 0) return;
    if (op.kind === 'loop') return void missedByLoop.set(op, missed);
    missed.filter(isAtomicWrite).forEach(refuseAtomicUndo);
    plan.writes.add(op);
  }

  for (const op of ops) {
    if (op.kind === 'sweep' && op.strategy !== 'count-down') {
      if (isTaped(op)) plan.tapes.set(op, contentsOf(module, func, op, keep(op, stateWritesOf(memory, op))));
      const passing = primalWrites(partsOf(op).forwardBody).filter(
        (write) => isRewritten(write) && outlives(op, write) && isMissed(write, op.mark ?? 0),
      );
      if (passing.length) plan.loops.set(op, keep(op, passing));
    } else if (op.kind !== 'sweep' && op.kind !== 'restore' && op.mark !== undefined && restored.has(op.mark)) {
      if (isOutermost(func, op)) planForward(op, op.mark);
    }
  }
  if (fillsEarly) forwardLoopsOf(func).forEach(planFilling);
  for (const [loop, missed] of missedByLoop) if (missed.length > 0) plan.loops.set(loop, keep(loop, missed));
  return { ...limits, ...plan, scratch: [...plan.scratch] };
}
