// Parameter packs. A pattern before `...` is read once for each item, in a scope where a pack's name means that item.
import { at, refuse, invalid, type Location } from '@kerngrad/ir';
import type { Expression, ExpressionOf, Mentions } from '../syntax/ast';
import { lookupUnqualified } from './lookup';
import { bind, childScope, type Pack, type Scope } from './scope';

/** Where a pack's name means one item, an expansion inside the pattern finds the whole by this name. */
const wholeOf = (name: string) => `${name}...`;

function packsIn(mentions: Mentions, scope: Scope): [string, Pack][] {
  return [...mentions].flatMap((name) => {
    const [entity] = [...lookupUnqualified(scope, wholeOf(name)), ...lookupUnqualified(scope, name)];
    return entity?.kind === 'pack' ? [[name, entity] as const] : [];
  });
}

export function packNamed(name: string, scope: Scope, location: Location): Pack {
  return packsIn(new Set([name]), scope)[0]?.[1] ?? invalid(location, `'${name}' is not a parameter pack`);
}

export function repetitionScope(mentions: Mentions, scope: Scope, index: number): Scope {
  const inner = childScope(scope);
  for (const [name, pack] of packsIn(mentions, scope)) {
    bind(inner, name, at(pack.items, index));
    bind(inner, wholeOf(name), pack);
  }
  return inner;
}

/** One scope for each time that a pattern is repeated. One that names no pack stands once. */
export function repetitionScopes(mentions: Mentions | undefined, scope: Scope, location: Location): Scope[] {
  const [length, ...others] = new Set(packsIn(mentions ?? new Set(), scope).map(([, { items }]) => items.length));
  if (others.length > 0)
    refuse(location, 'packs of different lengths are expanded together', 'Expand each on its own.');
  return mentions && length !== undefined
    ? Array.from({ length }, (_, i) => repetitionScope(mentions, scope, i))
    : [scope];
}

export function expand(expression: Expression, scope: Scope): Expression[] {
  if (expression.kind !== 'expansion') return [expression];
  const { expands, location } = expression;
  return repetitionScopes(expands, scope, location).map((_, index) => ({ ...expression, kind: 'repetition', index }));
}

/** A fold as the operators that it stands for. */
export function unfold({ operator, sides, location }: ExpressionOf<'fold'>, scope: Scope): Expression {
  const isAssignment = /^(<<|>>|[^<>=!]?)=$/.test(operator);
  const join = (left: Expression, right: Expression): Expression => ({
    kind: isAssignment ? 'assignment' : 'binary',
    operator,
    left,
    right,
    location,
  });
  const operands = sides.flatMap((side) => (side ? expand(side, scope) : []));
  if (operands.length === 0) {
    if (!['&&', '||', ','].includes(operator))
      invalid(location, `a fold over '${operator}' needs at least one operand`);
    return { kind: 'literal', form: 'keyword', text: String(operator === '&&'), location };
  }
  const [first] = sides;
  const leansRight = first !== undefined && packsIn(first.expands, scope).length > 0;
  return leansRight ? operands.reduceRight((right, left) => join(left, right)) : operands.reduce(join);
}
