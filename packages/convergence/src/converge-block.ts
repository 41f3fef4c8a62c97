import {
  blockUniformity,
  isBlockBarrier,
  isGridBarrier,
  keepInLockstep,
  keepPredicated,
  widestScopeIn,
} from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  INT,
  TRUE,
  at,
  contains,
  countUses,
  createBuilder,
  int,
  isConstant,
  mapRegions,
  newValue,
  operandOf,
  pointerTo,
  regionOf,
  substitute,
  substituted,
  threadCount,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Barrier, Func, Loop, Module, Op, Operand, Region, Substitution } from '@kerngrad/ir';
import { barriersToWatch } from './missed-barriers';
import { isFence, trapIfMissed } from './check-convergence';

/**
 * Makes every thread of the block reach every barrier. A thread that returns early still has a reverse sweep to do,
 * so it cannot count as having exited:
 *
 *     if (i < n) { A; barrier; B; }     =>     if (i < n) A; barrier; if (i < n) B;
 *
 * One branch then runs before the other, so a thread that has missed a barrier traps if it comes to another, or to
 * memory that the others use after it.
 */
export function convergeBlock(module: Module, func: Func): Func {
  if (!contains(func.body, isBlockBarrier)) return func;
  const isUniform = blockUniformity(module, func);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const replaced: Substitution = new Map();
  const { skipped, reached } = barriersToWatch(module, func);
  const missed = newValue(pointerTo(BOOL), 'missed');
  const use = (operand: Operand) => substituted(replaced, operand);

  function visit({ ops, yields }: Region, on: Operand): Operand[] {
    let pending: Op[] = [];
    for (const op of ops) {
      if (op.kind === 'alloc') {
        b.keep(op);
      } else if (contains(op, isBlockBarrier)) {
        keepPredicated(b, on, pending, uses, replaced);
        pending = [];
        b.location = op.location;
        if (op.kind === 'barrier') visitBarrier(op, on);
        else if (op.kind === 'loop') visitLoop(op, on);
        else visitBranch(op, on);
      } else {
        pending.push(...withGuards(op));
      }
    }
    keepPredicated(b, on, pending, uses, replaced);
    return yields.map(use);
  }

  /** A loop's condition can hold no trap, so its accesses are guarded before the loop. */
  function withGuards(op: Op): readonly Op[] {
    if (!contains(op, (each) => reached.has(each))) return [op];
    if (op.kind === 'if' || (op.kind === 'loop' && !contains(regionOf(op), (each) => reached.has(each))))
      return [mapRegions(op, (region) => ({ ...region, ops: region.ops.flatMap(withGuards) }))];
    b.location = op.location;
    return [...b.block(() => trapIfMissed(b, b.load(missed), op)).ops, op];
  }

  function visitBarrier(op: Barrier, on: Operand): void {
    if (reached.has(op)) trapIfMissed(b, b.and(on, b.load(missed)), op);
    if (skipped.has(op)) b.store(missed, b.or(b.load(missed), b.and(b.not(on), anyInGroup(op, on))));
    const votes = op.operands.map((vote) =>
      b.select(on, use(vote), op.reduce === 'and' ? b.convert(TRUE, vote.type) : zeroOf(vote.type)),
    );
    b.keep({ ...op, operands: votes });
  }

  function any(condition: Operand): Operand {
    const count = b.value(
      { kind: 'barrier', scope: 'block', reduce: 'or', isFence: true, operands: [b.convert(condition, INT)] },
      INT,
    );
    return b.binary('ne', count, int(0));
  }

  /** Whether a condition holds in any of the threads that meet this one at the barrier. */
  function anyInGroup({ tileSize }: Barrier, condition: Operand): Operand {
    if (tileSize === undefined) return any(condition);
    const size = int(tileSize);
    const rank = threadRank(b);
    const own = b.binary('sub', rank, b.binary('rem', rank, size));
    const first = newValue(INT, 'first');
    const found = newValue(BOOL, 'found');
    function askOneTile(): Operand[] {
      const isOwn = b.binary('eq', first, own);
      return [b.binary('add', first, size), b.or(found, b.and(isOwn, any(b.and(isOwn, condition))))];
    }
    const threads = threadCount(b);
    return at(
      b.loop([first, found], [int(0), FALSE], () => b.binary('lt', first, threads), askOneTile),
      1,
    );
  }

  function visitBranch(op: Op, on: Operand): void {
    const condition = use(operandOf(op));
    // Blocks that take the other branch know nothing of a fence for the grid, and must still come to it.
    if (
      isConstant(on, true) &&
      isUniform(operandOf(op)) &&
      !contains(op, (each) => isGridBarrier(each) && isFence(each))
    ) {
      return b.keep({
        ...op,
        operands: [condition],
        regions: op.regions.map((branch) => b.region(() => visit(branch, on))),
      });
    }
    const first = b.and(on, condition);
    const second = b.and(on, b.not(condition));
    const then = visit(regionOf(op), first);
    const otherwise = visit(regionOf(op, 1), second);
    op.results.forEach((result, i) =>
      replaced.set(result, b.select(condition, at(then, i), at(otherwise, i), result.name)),
    );
  }

  function visitLoop(op: Loop, on: Operand): void {
    // An adjoint replays iterations out of order, so each is fenced off from its neighbours. Needless barriers go later.
    const fence = () =>
      func.companion?.mode === 'reverse' && b.add({ kind: 'barrier', scope: widestScopeIn(op), isFence: true });
    function body(alive: Operand): Operand[] {
      fence();
      const yields = visit(regionOf(op, 1), alive);
      fence();
      return yields;
    }
    fence();
    if (isConstant(on, true) && regionOf(op).yields.every(isUniform)) {
      b.keep({
        ...op,
        operands: op.operands.map(use),
        regions: [substitute(regionOf(op), replaced), b.region(() => body(on))],
      });
    } else {
      keepInLockstep(b, op, { on, any, body, isUsed: (value) => uses.has(value) }, replaced);
    }
    fence();
  }

  const body = b.region(() => {
    if (skipped.size > 0) {
      b.add({ kind: 'alloc', space: 'private', results: [missed] });
      b.store(missed, FALSE);
    }
    return visit(func.body, TRUE);
  });
  return { ...func, body };
}
