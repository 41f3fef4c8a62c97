// The tests that can end a loop, and which of them only count.
import type { Condition, Expression, Statement, StatementOf } from '../syntax/ast';
import type { Context } from './context';
import { find, type Node } from './graph';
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
  if (statement?.kind === 'return') return true;
  if (statement?.kind === 'jump') return statement.keyword === 'goto' || (statement.keyword === 'break' && !isInner);
  return partsOf(statement).some((each) => mayLeave(each, isInner || takesBreaks(statement)));
}

export const leavesFromSwitch = (statement: Statement | undefined): boolean =>
  statement?.kind === 'switch' ? mayLeave(statement) : partsOf(statement).some(leavesFromSwitch);

const takesBreaks = (statement: Statement | undefined) => /^(for|do|range|switch)$/.test(statement?.kind ?? '');

function partsOf(statement: Statement | undefined): readonly (Statement | undefined)[] {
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

const statementsOf = (body: Statement): readonly Statement[] => (body.kind === 'block' ? body.statements : [body]);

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

function spell(variable: Expression): string | undefined {
  if (variable.kind === 'name') return variable.name.text;
  if (variable.kind === 'parenthesized') return spell(variable.inner);
  const base = variable.kind === 'member' ? spell(variable.base) : undefined;
  return variable.kind === 'member' && base ? `${base}.${variable.name.text}` : undefined;
}

/** The variables that an expression moves on, each with whether that is by a literal. */
function stepsIn(step: Expression): [variable: Expression, isFixed: boolean][] {
  if (step.kind === 'binary') return step.operator === ',' ? [step.left, step.right].flatMap(stepsIn) : [];
  if (step.kind === 'unary') return /^(\+\+|--)$/.test(step.operator) ? [[step.operand, true]] : [];
  if (step.kind !== 'assignment') return [];
  const { operator, left, right } = step;
  if (/^[-+]=$/.test(operator)) return [[left, right.kind === 'literal']];
  const isSum = operator === '=' && right.kind === 'binary' && /^[-+]$/.test(right.operator);
  return isSum && spell(right.left) === spell(left) ? [[left, right.right.kind === 'literal']] : [];
}

/**
 * Finds the variables from before a loop that each iteration moves on, and nothing else sets: integers by a literal, and
 * times by any step. `targets` has the end of each flow in the loop.
 */
export function clocksOf(
  loop: LoopSyntax,
  targets: readonly Node[],
  cx: Context,
): { isCount: (each: ExitTest) => boolean; hasClock: boolean } {
  const statements = statementsOf(loop.body);
  const declared = statements.flatMap((each) => (each.kind === 'variables' ? each.declarators : []));
  const steps = [
    ...(loop.kind === 'for' && loop.step ? [loop.step] : []),
    ...statements.flatMap((each) => (each.kind === 'expression' ? each.expression : [])),
  ].flatMap(stepsIn);
  const isOuter = (name = '') => name !== '' && !declared.some((each) => each.name === name.split('.')[0]);
  const counters = steps.flatMap(([variable, isFixed]) => (isFixed && isOuter(spell(variable)) ? spell(variable) : []));
  const times = steps.flatMap(([variable, isFixed]) => {
    if (isFixed || !isOuter(spell(variable))) return [];
    const { type, node } = cx.walk.evaluate(variable, cx, 'address');
    const isAlone = targets.filter((each) => find(each) === find(node)).length <= 1;
    return type.kind === 'number' && isAlone ? spell(variable) : [];
  });

  function isClock(side: Expression): boolean {
    if (side.kind === 'parenthesized') return isClock(side.inner);
    if (side.kind === 'unary') return stepsIn(side).length > 0;
    if (side.kind === 'binary') return (side.operator === '%' || side.right.kind === 'literal') && isClock(side.left);
    return [...counters, ...times].includes(spell(side));
  }
  const isCount = ({ test }: ExitTest) =>
    test.kind === 'binary' && /^([<>]=?|[=!]=)$/.test(test.operator)
      ? [test.left, test.right].some(isClock)
      : isClock(test);
  return { isCount, hasClock: times.length > 0 };
}
