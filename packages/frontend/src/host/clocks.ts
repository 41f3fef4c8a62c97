// Which of a loop's tests only read its counter or its clock. A loop that these end solves nothing.
import type { Expression, Statement } from '../syntax/ast';
import type { Added, Context } from './context';
import { partsOf, statementsOf, type LoopSyntax } from './exit-tests';
import { find, reachableFrom, type Node } from './graph';

/** `step` is what a time is moved on by. */
type Kind = 'fixed' | 'time' | 'step' | 'data';

function spell(variable: Expression): string | undefined {
  if (variable.kind === 'name') return variable.name.text;
  if (variable.kind === 'parenthesized') return spell(variable.inner);
  const base = variable.kind === 'member' ? spell(variable.base) : undefined;
  return variable.kind === 'member' && base ? `${base}.${variable.name.text}` : undefined;
}

/** A variable that an expression adds to or takes from, with the amount, unless that is one. */
export function stepOf(step: Expression): { variable: Expression; by?: Expression } | undefined {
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

/** `added` has what the loop does. */
export function countsIn(
  loop: LoopSyntax,
  tests: readonly Expression[],
  added: Added<'flows' | 'written' | 'updates'>,
  cx: Context,
): (test: Expression) => boolean {
  const declared = new Set(namesIn(loop.body));
  const always = [
    ...(loop.kind === 'for' && loop.step ? [loop.step] : []),
    ...statementsOf(loop.body).flatMap((each) => (each.kind === 'expression' ? each.expression : [])),
    ...tests,
  ].flatMap(stepsIn);
  const flows = added('flows');
  const written = added('written').map(({ node }) => reachableFrom(node));
  const steps = added('updates').filter(({ isStep }) => isStep);
  const isSame = (one: Node) => (other: Node) => find(one) === find(other);

  function kindOfVariable(variable: Expression, name: string): Kind {
    if (declared.has(name.replace(/\..*/, ''))) return 'data';
    const { type, node } = cx.walk.evaluate(variable, cx, 'address');
    const writes = written.filter((each) => each.has(find(node))).length;
    const inflows = flows.filter(([, to]) => isSame(node)(to)).length;
    if (writes + inflows === 0) return type.kind === 'unknown' ? 'data' : 'fixed';
    const own = always.find((each) => spell(each.variable) === name);
    if (own && writes === 1 && inflows <= (own.by ? 1 : 0) && (!own.by || kindOf(own.by) === 'fixed')) return 'fixed';
    if (type.kind !== 'number') return 'data';
    if (steps.filter(({ to }) => isSame(node)(to)).length === writes && inflows <= writes) return 'time';
    const movesTime = (step: { to: Node }) => flows.some(([from, to]) => isSame(node)(from) && isSame(step.to)(to));
    return steps.some(movesTime) ? 'step' : 'data';
  }

  /** A counter follows from the iteration's number, and so is as good as fixed. A time must enter linearly. */
  function kindOf(part: Expression): Kind {
    const name = spell(part);
    if (name !== undefined) return visiting.has(name) ? 'data' : visit(part, name);
    if (part.kind === 'literal') return 'fixed';
    if (part.kind === 'parenthesized') return kindOf(part.inner);
    if (part.kind === 'cast' || (part.kind === 'unary' && part.operator !== '*')) return kindOf(part.operand);
    if (part.kind === 'call' && part.callee.kind === 'member' && /^(size|end)$/.test(part.callee.name.text))
      return 'fixed';
    if (part.kind !== 'binary') return 'data';
    const kinds = [part.left, part.right].map(kindOf).filter((kind) => kind !== 'fixed');
    const isScaled = /^[*/]$/.test(part.operator) && kinds[0] === 'step';
    if (kinds.length === 0 || (isScaled && kinds.length === 1)) return kinds[0] ?? 'fixed';
    const times = kinds.filter((kind) => kind === 'time').length;
    if (kinds.includes('data') || times > 1 || !/^([-+]|[<>]=?|[=!]=)$/.test(part.operator)) return 'data';
    return times === 1 ? 'time' : 'step';
  }

  const visiting = new Set<string>();
  function visit(variable: Expression, name: string): Kind {
    visiting.add(name);
    const kind = kindOfVariable(variable, name);
    visiting.delete(name);
    return kind;
  }
  return (test) => /^(fixed|time)$/.test(kindOf(test));
}
