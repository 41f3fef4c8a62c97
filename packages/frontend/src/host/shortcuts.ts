// Choices that go round a solver, or round one of its iterations, and so lose its root's derivative.
import { shortPlace } from '@kerngrad/ir';
import type { StatementOf } from '../syntax/ast';
import type { Context, Facts, Frame } from './context';
import { SUPPORT, type Edits } from './edits';
import { continues, lastOf } from './exit-tests';
import type { Loop } from './exits';
import { downstreamOf, find, type Node } from './graph';
import type { Range } from './listing';
import { flagName } from './skips';

/** What some code does. */
export interface Work {
  readonly loops: readonly Loop[];
  /** Where its flows end, if it computes on the device. */
  readonly results: readonly Node[];
  readonly recurs: boolean;
}

export interface Shortcut {
  readonly range: () => Range;
  readonly tested: readonly Node[];
  /** The variable that is tested instead, which keeps the outcome of another test. */
  readonly flag: string | undefined;
  readonly skipsOn: boolean;
  /** What a jump skips is known once the walk has come to the end of its loop, or of its call. */
  readonly jump?: { readonly from: Frame | undefined; readonly isReturn: boolean; readonly rest: () => Work };
  skipped?: Work;
}

const NOTHING: Work = { loops: [], results: [], recurs: false };

/** Gives a function for the work from here on. */
export function workFromHere(facts: Facts): () => Work {
  const added = facts.since('loops', 'flows', 'computations', 'recursions');
  return () => ({
    loops: added('loops'),
    results: added('computations').length > 0 ? added('flows').map(([, to]) => to) : [],
    recurs: added('recursions').length > 0,
  });
}

export function noteShortcuts(
  { condition, then, isConstexpr }: StatementOf<'if'>,
  numbers: readonly Node[][],
  branches: readonly Work[],
  { facts, listing, frame }: Context,
): void {
  if (condition.kind === 'variables' || isConstexpr) return;
  const flag = flagName(condition.kind === 'unary' ? condition.operand : condition);
  const tested = numbers.flat();
  const [first = NOTHING, second = NOTHING] = branches;
  const isIdle = ({ loops, results, recurs }: Work) => loops.length + results.length === 0 && !recurs;
  if (tested.length === 0 && !flag) return;
  const common = { range: () => listing.rangeOfArgument(condition), tested, flag };
  if (isIdle(second)) facts.shortcuts.push({ ...common, skipsOn: false, skipped: first });
  if (!isIdle(first)) return;
  facts.shortcuts.push({ ...common, skipsOn: true, skipped: second });
  const isReturn = lastOf(then)?.kind === 'return';
  if (isReturn || continues(lastOf(then)))
    facts.shortcuts.push({ ...common, skipsOn: true, jump: { from: frame, isReturn, rest: workFromHere(facts) } });
}

/** A return from inside a loop only ends that. */
export function closeShortcuts(shortcuts: readonly Shortcut[], frame: Frame | undefined, at: 'loop' | 'call'): void {
  for (const each of shortcuts)
    if (each.jump && each.jump.from === frame)
      each.skipped ??= each.jump.isReturn === (at === 'call') ? each.jump.rest() : NOTHING;
}

export interface Solvers {
  readonly isTyped: (node: Node) => boolean;
  readonly isSolver: (loop: Loop) => boolean;
  /** The tests that end them, or make them idle. */
  readonly watched: readonly Range[];
}

export function guardShortcuts(edits: Edits, { isTyped, isSolver, watched }: Solvers, cx: Context): void {
  const { facts, listing } = cx;
  for (const { range: rangeOf, tested: numbers, flag, skipsOn, skipped = NOTHING } of facts.shortcuts) {
    const tested = flag ? facts.skips.flatMap((each) => (each.flag === flag ? each.tested.flat() : [])) : numbers;
    if (!tested.some(isTyped)) continue;
    const range = rangeOf();
    const isWhole = skipped.recurs || skipped.loops.some(isSolver);
    // An iteration changes the residual that is tested.
    const changed = downstreamOf(skipped.results, facts.flows);
    const isWatched = watched.some(([start]) => start >= range[0] && start < range[1]);
    if (!isWhole && (isWatched || !tested.some((node) => changed.has(find(node))))) continue;
    const place = JSON.stringify(shortPlace(listing.locationAt(range[0])));
    edits.wrap(range, `${SUPPORT}::Shortcut(${place}, ${skipsOn}, ${isWhole}).of(bool(`, '))');
  }
}
