// The tests that can end a loop.
import type { Condition, Expression, Statement, StatementOf } from '../syntax/ast';
import { THROW } from './host-syntax';
import type { Listing, Range } from './listing';

export type LoopSyntax = StatementOf<'for'> | StatementOf<'do'> | StatementOf<'range'>;

/** An operand of a condition's `&&` and `||`, with the outcome by which it votes to leave. */
export interface ExitTest {
  readonly test: Expression;
  readonly range: Range;
  readonly leavesOn: boolean;
}

/** Whether a statement may leave the loop that it is in. A `break` in an inner one leaves only that. */
export function mayLeave(statement: Statement | undefined, isInner = false): boolean {
  if (statement?.kind === 'return' || (statement?.kind === 'expression' && throws(statement.expression))) return true;
  if (statement?.kind === 'jump') return statement.keyword === 'goto' || (statement.keyword === 'break' && !isInner);
  return partsOf(statement).some((each) => mayLeave(each, isInner || takesBreaks(statement)));
}

/** Whether something may end it that is no expression: a switch, or a condition that declares a variable. */
export function leavesUntested(loop: LoopSyntax): boolean {
  const isUntested = (each: Statement | undefined): boolean =>
    each?.kind === 'switch' || (each?.kind === 'if' && each.condition.kind === 'variables')
      ? mayLeave(each)
      : partsOf(each).some(isUntested);
  return (loop.kind === 'for' && loop.condition?.kind === 'variables') || isUntested(loop.body);
}

const throws = (each: Expression) =>
  each.kind === 'assignment' && each.left.kind === 'name' && each.left.name.text === THROW;

const takesBreaks = (statement: Statement | undefined) => /^(for|do|range|switch)$/.test(statement?.kind ?? '');

export function partsOf(statement: Statement | undefined): readonly (Statement | undefined)[] {
  if (statement?.kind === 'block') return statement.statements;
  if (statement?.kind === 'if') return [statement.then, statement.otherwise];
  if (statement?.kind === 'pragma') return [statement.statement];
  const hasBody =
    statement?.kind === 'for' ||
    statement?.kind === 'do' ||
    statement?.kind === 'range' ||
    statement?.kind === 'switch';
  return hasBody ? [statement.body] : [];
}

export const statementsOf = (body: Statement): readonly Statement[] =>
  body.kind === 'block' ? body.statements : [body];

export function lastOf(statement: Statement | undefined): Statement | undefined {
  return statement?.kind === 'block' ? lastOf(statement.statements.at(-1)) : statement;
}

export const continues = (statement: Statement | undefined): boolean =>
  statement?.kind === 'jump' && statement.keyword === 'continue';

function operandsOf({ test, range, leavesOn }: ExitTest, listing: Listing): ExitTest[] {
  const [start, end] = range;
  const within = (part: Expression, from: number, to: number, on = leavesOn) =>
    operandsOf({ test: part, range: [from, to], leavesOn: on }, listing);
  if (test.kind === 'literal') return [];
  if (test.kind === 'parenthesized') return within(test.inner, start + 1, end - 1);
  if (test.kind === 'unary' && test.operator === '!' && test.operand.kind === 'parenthesized')
    return within(test.operand, start + 1, end, !leavesOn);
  if (test.kind !== 'binary' || !/^(&&|\|\||,)$/.test(test.operator)) return [{ test, range, leavesOn }];
  const middle = listing.startOf(test.right);
  return [...(test.operator === ',' ? [] : within(test.left, start, middle - 1)), ...within(test.right, middle, end)];
}

function testsIn(condition: Condition | undefined, leavesOn: boolean, listing: Listing): ExitTest[] {
  if (!condition || condition.kind === 'variables') return [];
  if (condition.kind === 'binary' && condition.operator === ',') return testsIn(condition.right, leavesOn, listing);
  return operandsOf({ test: condition, range: listing.rangeOfArgument(condition), leavesOn }, listing);
}

function jumpTests(statement: Statement | undefined, isInner: boolean, listing: Listing): ExitTest[] {
  if (!mayLeave(statement, isInner)) return [];
  const own =
    statement?.kind === 'if' && !statement.isConstexpr
      ? testsIn(statement.condition, mayLeave(statement.then, isInner), listing)
      : [];
  return [...own, ...partsOf(statement).flatMap((each) => jumpTests(each, isInner || takesBreaks(statement), listing))];
}

/** A loop as good as ends if a test makes it skip all of its body. */
export function idlingTests({ body }: LoopSyntax, listing: Listing): ExitTest[] {
  const [first, ...rest] = statementsOf(body);
  if (first?.kind !== 'if' || first.isConstexpr || first.otherwise || mayLeave(first)) return [];
  const skipsRest = continues(statementsOf(first.then)[0]);
  return skipsRest || rest.length === 0 ? testsIn(first.condition, skipsRest, listing) : [];
}

export const exitTests = (loop: LoopSyntax, listing: Listing): ExitTest[] => [
  ...(loop.kind === 'range' ? [] : testsIn(loop.condition, false, listing)),
  ...jumpTests(loop.body, false, listing),
];
