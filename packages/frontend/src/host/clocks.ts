// Which of a loop's tests only read its counter or its clock. A loop that these end solves nothing.
import type { Expression, ExpressionOf, Statement } from '../syntax/ast';
import type { Added, Context } from './context';
import { partsOf, statementsOf, type LoopSyntax } from './exit-tests';
import { find, reachableFrom, type Node } from './graph';

/**
 * How a value changes from one iteration to the next. A `step` is what a time is moved on by. An active number can also be
 * a `time` if it only grows, so a test of one counts only if it ends the loop as it does so.
 */
export type Course = 'fixed' | 'counter' | 'time' | 'negated time' | 'step' | 'data';

const isTime = (course: Course) => course.endsWith('time');

const negated = (course: Course): Course => (course === 'time' ? 'negated time' : isTime(course) ? 'time' : course);

/** A comparison goes as the difference that it wants to be positive. */
function combined(operator: string, left: Course, right: Course): Course {
  const terms = /^<=?$/.test(operator)
    ? [negated(left), right]
    : /^(-|>=?)$/.test(operator)
      ? [left, negated(right)]
      : [left, right];
  const times = terms.filter(isTime);
  if (terms.includes('data') || times.length > 1) return 'data';
  if (times[0]) return /^([-+]|[<>]=?)$/.test(operator) ? times[0] : 'data';
  return terms.includes('step') ? 'step' : terms.includes('counter') ? 'counter' : 'fixed';
}

function spell(variable: Expression): string | undefined {
  if (variable.kind === 'name') return variable.name.text;
  if (variable.kind === 'parenthesized') return spell(variable.inner);
  const base = variable.kind === 'member' ? spell(variable.base) : undefined;
  return variable.kind === 'member' && base ? `${base}.${variable.name.text}` : undefined;
}

/** A variable that an expression adds to or takes from, with the amount, unless that is one. */
function stepOf(step: Expression): { variable: Expression; by?: Expression } | undefined {
  if (step.kind === 'unary') return /^(\+\+|--)$/.test(step.operator) ? { variable: step.operand } : undefined;
  if (step.kind !== 'assignment') return undefined;
  const { operator, left: variable, right } = step;
  if (/^[-+]=$/.test(operator)) return { variable, by: right };
  const isSum = operator === '=' && right.kind === 'binary' && /^[-+]$/.test(right.operator);
  return isSum && spell(variable) && spell(right.left) === spell(variable) ? { variable, by: right.right } : undefined;
}

const stepsIn = (each: Expression): NonNullable<ReturnType<typeof stepOf>>[] =>
  each.kind === 'binary' ? [each.left, each.right].flatMap(stepsIn) : [stepOf(each) ?? []].flat();

function namesIn(statement: Statement | undefined): string[] {
  if (statement?.kind === 'variables') return statement.declarators.map(({ name }) => name);
  return partsOf(statement).flatMap(namesIn);
}

/** Whether an assignment adds to its target. */
export const isAddition = (each: ExpressionOf<'assignment'>): boolean =>
  stepOf(each) !== undefined &&
  (each.operator === '+=' || (each.right.kind === 'binary' && each.operator === '=' && each.right.operator === '+'));

/** Gives a function for the course of an expression in a loop. `added` has what the loop does. */
export function coursesIn(
  loop: LoopSyntax,
  tests: readonly Expression[],
  added: Added<'flows' | 'written' | 'updates'>,
  cx: Context,
): (each: Expression) => Course {
  const declared = new Set(namesIn(loop.body));
  const always = [
    ...(loop.kind === 'for' && loop.step ? [loop.step] : []),
    ...statementsOf(loop.body).flatMap((each) => (each.kind === 'expression' ? each.expression : [])),
    ...tests,
  ].flatMap(stepsIn);
  const flows = added('flows');
  const additions = added('updates').flatMap(({ to, isAddition }) => (isAddition ? find(to) : []));
  const visiting = new Set<string>();

  function ofVariable(variable: Expression, name: string, isIndexed: boolean): Course {
    if (declared.has(name.replace(/\..*/, '')) || visiting.has(name)) return 'data';
    const { type, node } = cx.walk.evaluate(variable, cx, 'address');
    const parts = type.kind === 'pointer' && !isIndexed ? new Set() : reachableFrom(node);
    const meets = (other: Node) => reachableFrom(other).has(find(node)) || parts.has(find(other));
    const writes = added('written').filter((each) => meets(each.node)).length;
    const inflows = flows.filter(([, to]) => meets(to)).length;
    if (writes + inflows === 0) return type.kind === 'unknown' ? 'data' : 'fixed';
    const own = always.find((each) => spell(each.variable) === name);
    visiting.add(name);
    const isSteady = own && writes === 1 && inflows <= (own.by ? 1 : 0) && (!own.by || courseOf(own.by) === 'fixed');
    visiting.delete(name);
    if (isSteady) return 'counter';
    if (type.kind !== 'number') return 'data';
    if (additions.filter((each) => each === find(node)).length === writes && inflows <= writes) return 'time';
    return flows.some(([from, to]) => find(from) === find(node) && additions.includes(find(to))) ? 'step' : 'data';
  }

  /** A bound may come from a table or a function. Without a counter beside it, that is no count. */
  function ofParts(parts: readonly Expression[]): Course {
    const courses = parts.map((each) => courseOf(each, true));
    return courses.every((each) => each === 'fixed' || each === 'counter') ? 'fixed' : 'data';
  }

  function courseOf(part: Expression, isIndexed = false): Course {
    const name = spell(part);
    if (name !== undefined) return ofVariable(part, name, isIndexed);
    if (part.kind === 'literal' || part.kind === 'size') return 'fixed';
    if (part.kind === 'parenthesized') return courseOf(part.inner);
    if (part.kind === 'cast' || (part.kind === 'unary' && stepOf(part))) return courseOf(part.operand);
    if (part.kind === 'index') return ofParts([part.base, part.index]);
    if (part.kind === 'call') return ofParts(part.arguments);
    return part.kind === 'binary' ? combined(part.operator, courseOf(part.left), courseOf(part.right)) : 'data';
  }
  return courseOf;
}

export const isCount = (course: Course, leavesOn: boolean): boolean =>
  course === 'counter' || course === (leavesOn ? 'time' : 'negated time');
