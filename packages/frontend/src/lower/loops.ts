import { TRUE, at, type LoopHints } from '@kerngrad/ir';
import { tokenize } from '../preprocess';
import { orNothing } from '../semantics/lazily';
import { parseContext } from '../semantics/lookup';
import { bind, type Scope } from '../semantics/scope';
import { arrayType, decayed, referenceType } from '../semantics/types';
import { simpleName, type Expression, type Statement, type StatementOf, type TypeSyntax } from '../syntax/ast';
import { parseBody } from '../syntax/parse';
import { autoType } from '../syntax/read-declarations';
import { lowerArgument } from './arguments';
import { lowerCondition } from './conditions';
import { constantInteger } from './constants';
import { leavable, nested, statements, type Context } from './context';
import { lowerExpression } from './expression';
import { construct } from './initialize';
import { materialize, type Argument, type Expr } from './values';

type Loop = StatementOf<'for'> | StatementOf<'do'> | StatementOf<'range'>;

function unrollCount(text: string, scope: Scope): number | undefined {
  return orNothing(() => {
    const [count] = parseBody(tokenize({ path: '', text: `{${text};}` }), parseContext(scope)).statements;
    return count?.kind === 'expression' ? Number(constantInteger(count.expression, scope)) : undefined;
  });
}

/** What a run of pragmas says about the statement after them. */
export function readHints(
  pragma: StatementOf<'pragma'>,
  scope: Scope,
): { hints: LoopHints; inner: Statement | undefined } {
  const { text, statement } = pragma;
  const rest = statement?.kind === 'pragma' ? readHints(statement, scope) : { hints: {}, inner: statement };
  const [, word, tail = ''] = /^\s*(\w+)\s*(.*)$/s.exec(text) ?? [];
  if (word === 'unroll')
    return { ...rest, hints: { ...rest.hints, unroll: (tail ? unrollCount(tail, scope) : undefined) ?? true } };
  if (word === 'kerngrad') return { ...rest, hints: { ...rest.hints, pragma: tail.split(/\s+/).filter(Boolean) } };
  return rest;
}

function rangeObject(cx: Context, range: Argument): Expr {
  if (range.kind !== 'list') return range;
  const first = at(range.items, 0);
  return construct(
    cx,
    arrayType(first.kind === 'list' ? { kind: 'void' } : decayed(first.type), range.items.length),
    [range],
    'direct',
  );
}

/** A range-based loop as the plain one that it stands for: over an array's indices, or from `begin()` to `end()`. */
function expandRange(cx: Context, { variable, range, body, location }: StatementOf<'range'>): StatementOf<'for'> {
  const { type, address } = materialize(cx, rangeObject(cx, lowerArgument(cx, range)));
  const element = at(variable.declarators, 0);
  const whole = 'the range';
  const cursor = `${element.name}_at`;
  bind(cx.scope, whole, { kind: 'local', type: referenceType(type), address, frame: cx.frame });

  const named = (name: string): Expression => ({ kind: 'name', name: simpleName(name, location), location });
  const number = (value: number): Expression => ({ kind: 'literal', form: 'number', text: String(value), location });
  const unary = (operator: string): Expression => ({
    kind: 'unary',
    operator,
    operand: named(cursor),
    postfix: false,
    location,
  });
  const bound = (method: string): Expression => {
    const callee: Expression = {
      kind: 'member',
      base: named(whole),
      arrow: false,
      name: simpleName(method, location),
      location,
    };
    return { kind: 'call', callee, arguments: [], location };
  };
  const declare = (name: string, declared: TypeSyntax, value: Expression): Statement => ({
    ...variable,
    declarators: [
      {
        ...(name === element.name ? element : { isBitField: false, location }),
        name,
        type: declared,
        initializer: { style: 'copy', arguments: [value] },
      },
    ],
  });

  const isArray = type.kind === 'array';
  const current: Expression = isArray
    ? { kind: 'index', base: named(whole), index: named(cursor), location }
    : unary('*');
  return {
    kind: 'for',
    init: declare(cursor, autoType(location), isArray ? number(0) : bound('begin')),
    condition: {
      kind: 'binary',
      operator: isArray ? '<' : '!=',
      left: named(cursor),
      right: isArray ? number(type.length ?? 0) : bound('end'),
      location,
    },
    step: unary('++'),
    body: { kind: 'block', statements: [declare(element.name, element.type, current), body], location },
    location,
  };
}

export function lowerLoop(outer: Context, given: Loop, hints: LoopHints): void {
  const head = nested(outer);
  const { b } = head;
  const loop = given.kind === 'range' ? expandRange(head, given) : given;
  if (loop.kind === 'for' && loop.init) head.lower.statement(head, loop.init);
  leavable(nested(head), 'break', (cx) => {
    const { condition, location } = loop;
    const exit: Statement = { kind: 'jump', keyword: 'break', location };
    const breakUnless = () =>
      condition && b.when(b.not(lowerCondition(cx, condition)), () => cx.lower.statement(cx, exit));
    // A variable that the condition declares must be visible in the body, so such a test goes there.
    const testsFirst = loop.kind === 'for' && condition !== undefined && condition.kind !== 'variables';
    const test = b.region(() => [testsFirst ? lowerCondition(cx, condition) : TRUE]);
    const iteration = statements(cx, () => {
      if (loop.kind === 'for' && !testsFirst) breakUnless();
      leavable(nested(cx), 'continue', (inner) => inner.lower.statement(inner, loop.body));
      if (loop.kind === 'do') breakUnless();
      else if (loop.step) lowerExpression(cx, loop.step, true);
    });
    b.add({ kind: 'loop', hints, regions: [test, iteration] });
  });
}
