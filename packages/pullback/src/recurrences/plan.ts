// What the backward of a recurrence keeps, and where. It takes the steps in chunks, last chunk first. It replays each from the
// state that the forward saved at its start, onto a tape of the thread's own, and then reverses it.
import { sizeOf } from '@kerngrad/ir';
import { giveUp, reachable, type Expr } from '../expressions/graph';
import { operandsIf } from '../expressions/nodes';
import type { Warp } from './exchanges';
import { lanesSharing, type Delivery } from './gradients';
import type { Carried, Recurrence } from './read';
import { acrossSteps, rootsOfActions, type Reversal } from './transpose';

export interface Plan {
  readonly recurrence: Recurrence;
  readonly reversal: Reversal;
  readonly deliveries: readonly Delivery[];
  readonly warp: Warp;
  /** The steps of a chunk. */
  readonly chunk: number;
  /** A chunk's loops are unrolled, so that its tape is in registers. */
  readonly isUnrolled: boolean;
  /** The state that a replay needs, which the forward saves before each chunk. */
  readonly replayed: readonly Carried[];
  /** The state that the reverse needs as the loop left it. */
  readonly finals: readonly Carried[];
  /** The loads of a chunk that are all issued at its start, so that they wait for memory together. */
  readonly fetched: readonly Expr[];
  /** What the replay keeps of each step. */
  readonly taped: readonly Expr[];
  /** All that the reverse of a step computes. */
  readonly roots: readonly Expr[];
}

/** A longer chunk saves less, and has a longer tape. At this length a state of 64 floats takes 16 bytes a step, and 4 KB. */
const CHUNK = 16;
const UNROLLED_CHUNK = 8;
const MAX_UNROLLED_WORDS = 80;
const MAX_UNROLLED_EXPRESSIONS = 300;
const MAX_FETCHED = 12;
/** Of the state and the running adjoints. Beyond this, most would not be in registers anyway. */
const MAX_WORDS = 512;
/** A sum of so many terms is taped. To compute it again would also keep its terms in registers for their adjoints. */
const LONG_SUM = 8;

export const wordsOf = (values: readonly Pick<Expr, 'type'>[]): number =>
  values.reduce((words, { type }) => words + Math.ceil(sizeOf(type) / 4), 0);

export const isFromMemory = (expr: Expr): boolean => expr.kind === 'load' && expr.source.kind !== 'saved';

function longSumsIn(exprs: readonly Expr[]): Set<Expr> {
  const terms = new Map<Expr, number>();
  for (const expr of exprs) {
    const parts = operandsIf(expr, 'add') ?? operandsIf(expr, 'fma')?.slice(2);
    if (parts) terms.set(expr, 1 + Math.max(...parts.map((part) => terms.get(part) ?? 1)));
  }
  return new Set(exprs.filter((expr) => (terms.get(expr) ?? 0) >= LONG_SUM));
}

export function planChunks(
  recurrence: Recurrence,
  reversal: Reversal,
  deliveries: readonly Delivery[],
  warp: Warp,
): Plan {
  const { state, step, writes, loop } = recurrence;
  const roots = [...rootsOfActions(reversal.inStep), ...reversal.running.map(({ next }) => next)];
  const needed = acrossSteps(recurrence, roots, false).filter(({ axes }) => axes.has(step));
  const isNeeded = new Set(needed);
  const replayed = state.filter(({ current }) => isNeeded.has(current));
  const outside = rootsOfActions([...reversal.after, ...reversal.before]);
  const isNeededOutside = new Set(reachable([...outside, ...reversal.running.map(({ start }) => start)]));
  const finals = state.filter(({ last }) => isNeededOutside.has(last));
  if (wordsOf([...replayed, ...reversal.running.map(({ current }) => current)]) > MAX_WORDS)
    giveUp('the state of its recurrence is too large for registers', loop.location);

  const primal = reachable([...writes.map(({ value }) => value), ...state.map(({ next }) => next)]);
  const sums = longSumsIn(primal.filter((expr) => isNeeded.has(expr)));
  const currents = new Set(replayed.map(({ current }) => current));
  const taped = reachable(roots, (expr) => !sums.has(expr)).filter((expr) => sums.has(expr) || currents.has(expr));

  const loads = needed.filter((expr) => isFromMemory(expr) && expr.operands.every(({ isArithmetic }) => isArithmetic));
  const own = loads.filter(({ operands: [index] }) => index && lanesSharing(index, recurrence, warp.size) < warp.size);
  const fetched = [loads, own].find(({ length }) => length <= MAX_FETCHED) ?? [];
  const isUnrolled =
    UNROLLED_CHUNK * wordsOf([...taped, ...fetched]) <= MAX_UNROLLED_WORDS &&
    reachable(roots).length <= MAX_UNROLLED_EXPRESSIONS;
  const chunk = isUnrolled ? UNROLLED_CHUNK : CHUNK;
  return { recurrence, reversal, deliveries, warp, chunk, isUnrolled, replayed, finals, fetched, taped, roots };
}
