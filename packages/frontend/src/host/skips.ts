// A choice that skips a term at a zero loses the term's derivative. The companion looks for that as it runs.
import { shortPlace } from '@kerngrad/ir';
import type { Expression, ExpressionOf, StatementOf } from '../syntax/ast';
import type { Context, Frame } from './context';
import { SUPPORT, type Edits } from './edits';
import { continues, lastOf, mayLeave } from './exit-tests';
import type { Node } from './graph';
import type { Range } from './listing';

export interface Skip {
  readonly range: () => Range;
  /** What the test is for: an `if`, a `?:`, or a variable that keeps its outcome. */
  readonly form: 'statement' | 'choice' | 'flag';
  /** The name of that variable. */
  readonly flag?: string | undefined;
  readonly tested: readonly Node[][];
  /** Its branch returns from this call. */
  readonly returnsFrom: Frame | undefined;
  /** Then it is a solver's test, whose residual may well be zero. */
  endsLoop: boolean;
}

/** `computes` says that a branch does something with numbers. */
export function noteSkip(choice: StatementOf<'if'>, tested: readonly Node[][], computes: boolean, cx: Context): void {
  const { condition, then, otherwise } = choice;
  if (condition.kind === 'variables' || tested.length === 0) return;
  const last = lastOf(then);
  const returns = last?.kind === 'return';
  if (returns || continues(last) || (computes && !mayLeave(then) && !mayLeave(otherwise)))
    cx.facts.skips.push({
      range: () => cx.listing.rangeOfArgument(condition),
      form: 'statement',
      tested,
      returnsFrom: returns ? cx.frame : undefined,
      endsLoop: false,
    });
}

function noteTests<Result>(
  skip: Pick<Skip, 'form' | 'range' | 'flag'>,
  { facts }: Context,
  work: () => Result,
): Result {
  const added = facts.since('tested');
  const result = work();
  const tested = added('tested');
  if (tested.length > 0) facts.skips.push({ ...skip, tested, returnsFrom: undefined, endsLoop: false });
  return result;
}

/** `work` evaluates the condition. */
export function noteChoice({ condition, then }: ExpressionOf<'conditional'>, cx: Context, work: () => unknown): void {
  const range = (): Range => [cx.listing.startOf(condition), cx.listing.startOf(then) - 1];
  noteTests({ form: 'choice', range }, cx, work);
}

export const flagName = (variable: Expression): string | undefined =>
  variable.kind === 'name' || variable.kind === 'member' ? variable.name.last.identifier : undefined;

function isTest(expression: Expression): boolean {
  if (expression.kind === 'parenthesized') return isTest(expression.inner);
  return 'operator' in expression && /^([<>]=?|[=!]=|&&|\|\||!)$/.test(expression.operator);
}

/** `work` evaluates what a variable is given, which is a flag if that is a test, or a call that gives a `bool`. */
export function noteFlag<Result>(
  flag: string | undefined,
  given: Expression | undefined,
  isBool: boolean,
  cx: Context,
  work: () => Result,
): Result {
  const isFlag = given && (isTest(given) || (isBool && given.kind === 'call'));
  return isFlag ? noteTests({ form: 'flag', flag, range: () => cx.listing.rangeOfArgument(given) }, cx, work) : work();
}

export function guardSkips(edits: Edits, isActive: (node: Node) => boolean, { facts, listing }: Context): void {
  for (const { range: rangeOf, form, tested, endsLoop } of facts.skips) {
    // Two active numbers make a running maximum or the like, and no threshold.
    if (endsLoop || !tested.some((sides) => sides.filter(isActive).length === 1)) continue;
    const range = rangeOf();
    const texts = listing.tokens.slice(...range).map(({ text }) => text);
    const hasMagnitude = texts.some(
      (text, i) => /^f?absf?$/.test(text) || (text === '*' && texts[i - 1] === texts[i + 1]),
    );
    const place = JSON.stringify(shortPlace(listing.locationAt(range[0])));
    const test = `${SUPPORT}::SkipTest(${place}, ${hasMagnitude}${form === 'flag' ? ', true' : ''})`;
    if (form === 'statement') edits.wrap(range, `${test}, `, '');
    else edits.wrap(range, `${test}.ending(`, ')');
  }
}
