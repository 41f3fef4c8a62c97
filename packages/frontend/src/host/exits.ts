// Loops that data may end, and choices that may go round them. The companion looks for solvers among these as it runs.
import { shortPlace, type Location } from '@kerngrad/ir';
import type { StatementOf } from '../syntax/ast';
import type { Context, Facts, Frame } from './context';
import { SUPPORT, type Edits } from './edits';
import { clocksOf, continues, exitTests, idlingTests, lastOf, leavesFromSwitch } from './exit-tests';
import type { ExitTest, LoopSyntax } from './exit-tests';
import { reachableFrom, type Node } from './graph';
import type { Range } from './listing';
import { surround } from './roots';
import type { Solution } from './solve';

export interface Loop {
  readonly keyword: number;
  readonly frame: Frame | undefined;
  readonly tests: readonly (ExitTest & { readonly isCount: boolean })[];
  readonly isCounted: boolean;
  readonly usesDevice: boolean;
  /** It adds to a number of the host's in each iteration, as to a time. */
  readonly hasClock: boolean;
  /** What it compares, computes and sets, and whether it copies something that may be a flag. */
  readonly compared: readonly Node[];
  readonly computed: readonly Node[];
  readonly written: readonly Node[];
  readonly hasFlag: boolean;
}

export interface Shortcut {
  readonly range: () => Range;
  readonly tested: readonly Node[];
  readonly skipsOn: boolean;
  readonly skipped: () => readonly Loop[];
  /** The call that it returns from, unless that only ends a loop. */
  returnsFrom: Frame | undefined;
}

/** Notes the lengths of the facts' lists, and gives a function for what has been added to one since. */
function since<Key extends keyof Facts>(facts: Facts & Record<Key, unknown[]>, ...keys: Key[]) {
  const lengths = new Map(keys.map((key) => [key, facts[key].length]));
  return <One extends Key>(key: One) => facts[key].slice(lengths.get(key)) as Facts[One];
}

/** `test` goes through the loop's condition, and `walk` through the rest. */
export function noteLoop(loop: LoopSyntax, cx: Context, test: () => void, walk: () => void): void {
  const { facts, listing, frame } = cx;
  const added = since(facts, 'compared', 'flows', 'written', 'onDevice', 'flags', 'skips', 'shortcuts');
  test();
  const inCondition = added('compared');
  walk();
  for (const skip of added('skips')) skip.endsLoop ||= skip.returnsFrom === frame;
  for (const each of added('shortcuts')) if (each.returnsFrom === frame) each.returnsFrom = undefined;
  const computed = added('flows').map(([, to]) => to);
  const usesDevice = added('onDevice').length > 0;
  const { isCount, hasClock } = clocksOf(loop, computed, cx);
  const tests = [...exitTests(loop, listing), ...(usesDevice ? idlingTests(loop, listing) : [])].map((each) => ({
    ...each,
    isCount: isCount(each),
  }));
  const declares = loop.kind === 'for' && loop.condition?.kind === 'variables';
  const counts = tests.every((each) => each.isCount) && !declares && !leavesFromSwitch(loop.body);
  const runsOnce = loop.kind === 'do' && loop.condition.kind === 'literal' && /^(0|false)$/.test(loop.condition.text);
  const isCounted = counts || runsOnce;
  facts.loops.push({
    keyword: listing.indexOf(loop.location),
    frame,
    tests,
    isCounted,
    usesDevice,
    hasClock: hasClock && usesDevice,
    compared: (isCounted ? inCondition : added('compared')).flat(),
    computed,
    written: [...added('written'), ...added('onDevice')].map(({ node }) => node),
    hasFlag: added('flags').length > 0,
  });
}

const isWithin = (inner: Frame | undefined, outer: Frame | undefined): boolean =>
  inner === outer || (inner !== undefined && isWithin(inner.caller, outer));

/** `branches` are the loops in each branch. A test of a flag counts as one of what the last flag was given. */
export function noteShortcut(
  choice: StatementOf<'if'>,
  numbers: readonly Node[][],
  branches: readonly (readonly Loop[])[],
  { facts, listing, frame }: Context,
): void {
  const { condition, then, isConstexpr } = choice;
  if (condition.kind === 'variables' || isConstexpr) return;
  const isName = (condition.kind === 'unary' ? condition.operand : condition).kind === 'name';
  const tested = (isName ? (facts.skips.findLast(({ form }) => form === 'flag')?.tested ?? []) : numbers).flat();
  if (tested.length === 0) return;
  const common = { range: () => listing.rangeOfArgument(condition), tested, returnsFrom: undefined };
  const [first = [], second = []] = branches;
  if (first.length > 0 !== second.length > 0)
    facts.shortcuts.push({ ...common, skipsOn: first.length === 0, skipped: () => [...first, ...second] });
  const isReturn = lastOf(then)?.kind === 'return';
  if (first.length > 0 || !(isReturn || continues(lastOf(then)))) return;
  const { length } = facts.loops;
  const later: Shortcut = {
    ...common,
    skipsOn: true,
    returnsFrom: isReturn ? frame : undefined,
    skipped: () =>
      isReturn && !later.returnsFrom ? [] : facts.loops.slice(length).filter((each) => isWithin(each.frame, frame)),
  };
  facts.shortcuts.push(later);
}

/** Gives the places of the loops without a mark that may be solvers. */
export function watchExits(edits: Edits, { isTyped, isVaried }: Solution, { facts, listing }: Context): Location[] {
  const maySolve = ({ keyword, isCounted, hasFlag, compared, computed, written }: Loop) =>
    !facts.marked.has(keyword) &&
    !isCounted &&
    (hasFlag || [...compared, ...computed].some(isTyped)) &&
    written.some((node) => [...reachableFrom(node)].some(isVaried));
  const solvers = new Map(facts.loops.filter(maySolve).map((each) => [each.keyword, each]));
  for (const { keyword, usesDevice, hasClock, tests } of solvers.values()) {
    surround(edits, keyword, 'SolverWatch', [usesDevice, hasClock]);
    for (const { range, leavesOn, isCount } of tests)
      edits.wrap(range, `${SUPPORT}::ExitTest(${leavesOn}).of_${isCount ? 'count' : 'data'}(bool(`, '))');
  }
  const isSolver = ({ keyword }: Loop) => solvers.has(keyword) || facts.marked.get(keyword) === 'root';
  for (const each of facts.loops)
    if (!isSolver(each) && each.compared.some(isTyped)) surround(edits, each.keyword, 'ExitWatch');
  for (const { range, tested, skipsOn, skipped } of facts.shortcuts) {
    if (!tested.some(isTyped) || !skipped().some(isSolver)) continue;
    const place = JSON.stringify(shortPlace(listing.locationAt(range()[0])));
    edits.wrap(range(), `${SUPPORT}::shortcut(bool(`, `), ${skipsOn}, ${place})`);
  }
  return [...solvers.keys()].map((keyword) => listing.locationAt(keyword));
}
