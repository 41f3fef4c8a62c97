// Loops that data may end. The companion looks for solvers among them as it runs.
import type { Location } from '@kerngrad/ir';
import { coursesIn, isCount } from './clocks';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import { exitTests, idlingTests, leavesUntested, type ExitTest, type LoopSyntax } from './exit-tests';
import { downstreamOf, find, reachableFrom, type Flow, type Node } from './graph';
import { surround } from './roots';
import { closeShortcuts, guardShortcuts } from './shortcuts';
import type { Solution } from './solve';

export interface Loop {
  readonly keyword: number;
  readonly tests: readonly (ExitTest & { readonly isCount: boolean })[];
  readonly isCounted: boolean;
  readonly usesDevice: boolean;
  /** It copies something that may be a flag. */
  readonly hasFlag: boolean;
  /** The comparisons that may end it. */
  readonly compared: readonly Node[];
  readonly flows: readonly Flow[];
  readonly written: readonly Node[];
  readonly cleared: readonly Node[];
}

/** `test` goes through the loop's condition, and `walk` through the rest. */
export function noteLoop(loop: LoopSyntax, cx: Context, test: () => void, walk: () => void): void {
  const { facts, listing, frame } = cx;
  const added = facts.since(
    'compared',
    'flows',
    'written',
    'updates',
    'onDevice',
    'flags',
    'cleared',
    'skips',
    'shortcuts',
  );
  test();
  const inCondition = added('compared');
  walk();
  for (const skip of added('skips')) skip.endsLoop ||= skip.returnsFrom === frame;
  closeShortcuts(added('shortcuts'), frame, 'loop');
  const usesDevice = added('onDevice').length > 0;
  const exits = exitTests(loop, listing);
  const courseOf = coursesIn(
    loop,
    exits.map((each) => each.test),
    added,
    cx,
  );
  const isSetting = ({ test: each }: ExitTest) => each.kind !== 'call' && courseOf(each) === 'fixed';
  const idling = usesDevice ? idlingTests(loop, listing).filter((each) => !isSetting(each)) : [];
  const tests = [...exits, ...idling].map((each) => ({
    ...each,
    isCount: isCount(courseOf(each.test), each.leavesOn),
  }));
  const runsOnce = loop.kind === 'do' && loop.condition.kind === 'literal' && /^(0|false)$/.test(loop.condition.text);
  const isCounted = runsOnce || (tests.every((each) => each.isCount) && !leavesUntested(loop));
  facts.loops.push({
    keyword: listing.indexOf(loop.location),
    tests,
    isCounted,
    usesDevice,
    hasFlag: added('flags').length > 0,
    compared: (isCounted ? inCondition : added('compared')).flat(),
    flows: added('flows'),
    written: [...added('written'), ...added('onDevice')].map(({ node }) => node),
    cleared: added('cleared'),
  });
}

/** Whether active data goes round. The tries of a line search each start afresh, and so does a sum for the host. */
function iterates({ flows, written, cleared }: Loop, { isTyped, isVaried }: Solution): boolean {
  const isSum = (node: Node) =>
    cleared.some((each) => find(each) === node) && flows.some(([from, to]) => find(from) === node && isTyped(to));
  const comesBack = (node: Node) => {
    const next = flows.flatMap(([from, to]) => (find(from) === node ? to : []));
    return downstreamOf(next, flows).has(node);
  };
  // A compound assignment has no flow from its own target, and an array on the host has one node for all its elements.
  const carries = (node: Node) => isVaried(node) && (isTyped(node) || (!isSum(node) && comesBack(node)));
  return [...new Set(written.flatMap((node) => [...reachableFrom(node)]))].some(carries);
}

/** Gives the places of the loops without a mark that may be solvers. */
export function watchExits(edits: Edits, solution: Solution, cx: Context): Location[] {
  const { facts, listing } = cx;
  const { isTyped } = solution;
  const looksAtData = ({ hasFlag, compared, flows }: Loop) =>
    hasFlag || compared.some(isTyped) || flows.some(([, to]) => isTyped(to));
  const maySolve = (loop: Loop) =>
    !facts.marked.has(loop.keyword) && !loop.isCounted && looksAtData(loop) && iterates(loop, solution);
  const solvers = new Map(facts.loops.filter(maySolve).map((each) => [each.keyword, each]));
  for (const { keyword, usesDevice, tests } of solvers.values()) {
    surround(edits, keyword, 'SolverWatch', [usesDevice]);
    for (const { range, leavesOn, isCount } of tests)
      edits.wrap(range, `${SUPPORT}::ExitTest(${leavesOn}).of_${isCount ? 'count' : 'data'}(bool(`, '))');
  }
  const isSolver = ({ keyword }: Loop) => solvers.has(keyword) || facts.marked.get(keyword) === 'root';
  for (const each of facts.loops)
    if (!isSolver(each) && each.compared.some(isTyped)) surround(edits, each.keyword, 'ExitWatch');
  const watched = [...solvers.values()].flatMap(({ tests }) => tests.map(({ range }) => range));
  guardShortcuts(edits, { isTyped, isSolver, watched }, cx);
  return [...solvers.keys()].map((keyword) => listing.locationAt(keyword));
}
