import { CompileError, contains, newValue, pointerTo, refuse, invalid, type Operand } from '@kerngrad/ir';
import { declareUsing } from '../semantics/declare';
import { irType } from '../semantics/layout';
import { attempt, mergeFailures } from '../semantics/lazily';
import { isLvalue } from '../semantics/overloads';
import { bind } from '../semantics/scope';
import { deduceAuto } from '../semantics/templates';
import { VOID, identical, spellType, unqualified, type CType } from '../semantics/types';
import type { Statement, StatementOf } from '../syntax/ast';
import { lowerArgument } from './arguments';
import { lowerCondition } from './conditions';
import { constantCondition } from './constants';
import {
  addScope,
  hoistAllocations,
  keepAll,
  leave,
  located,
  nested,
  statements,
  withTarget,
  type Context,
} from './context';
import { endLifetimes, inBlock } from './destructors';
import { lowerExpression } from './expression';
import { initialize } from './initialize';
import { lowerLoop, readHints } from './loops';
import { lowerSwitch } from './switch';
import { refuseCopyWithDestructor } from './values';
import { declareVariables } from './variables';

const MAX_FAILURES = 10;

function lowerIf(outer: Context, { isConstexpr, init, condition: test, then, otherwise }: StatementOf<'if'>): void {
  const cx = nested(outer);
  const lowerBranch = (branch: Statement | undefined) => branch && lowerStatement(nested(cx), branch);
  if (init) lowerStatement(cx, init);
  if (isConstexpr && test.kind !== 'variables')
    return lowerBranch(constantCondition(test, cx.scope) ? then : otherwise);
  cx.b.branch(
    lowerCondition(cx, test),
    statements(cx, () => lowerBranch(then)),
    statements(cx, () => lowerBranch(otherwise)),
  );
}

function lowerReturn(cx: Context, { value, location }: StatementOf<'return'>): void {
  const { frame } = cx;
  const given =
    value && (frame.resultType?.kind === 'void' ? lowerExpression(cx, value, true) : lowerArgument(cx, value));
  if (frame.declaredResult && !frame.resultType) {
    if (given?.kind === 'list') invalid(location, 'cannot deduce the result type from a braced list');
    frame.resultType =
      given && given.type.kind !== 'void'
        ? deduceAuto(frame.declaredResult, given.type, isLvalue(given), cx.scope)
        : VOID;
  }
  const type = frame.resultType ?? VOID;
  const returnsValue = given !== undefined && (given.kind === 'list' || !identical(unqualified(given.type), VOID));
  if (returnsValue !== (type.kind !== 'void')) invalid(location, `this function returns '${spellType(type)}'`);
  refuseCopyWithDestructor(cx, type);
  if (given && returnsValue) initialize(cx, type, resultAddress(cx, type), [given], 'copy');
  jump(cx, 'return');
}

function jump(cx: Context, target: string): void {
  const label = cx.targets.get(target);
  if (label) return (endLifetimes(cx, label.lifetime), leave(cx, label));
  if (!target.startsWith('goto ')) invalid(cx.b.location, `'${target}' is not inside a loop`);
  refuse(
    cx.b.location,
    "a 'goto' that jumps backwards or into a block is not supported",
    'Write it as a loop or an if.',
  );
}

/** A forward `goto` leaves a scope that runs from the first statement that can jump up to the label. */
export function lowerStatements(cx: Context, all: readonly Statement[]): void {
  const index = all.findLastIndex(({ kind }) => kind === 'label');
  const target = all[index];
  if (target?.kind === 'label') {
    const { inner, label } = withTarget(cx, `goto ${target.name}`);
    const { ops } = statements(cx, () => lowerStatements(inner, all.slice(0, index)));
    const first = ops.findIndex((op) => contains(op, (each) => each.kind === 'leave' && each.label === label.id));
    keepAll(cx, first < 0 ? ops : ops.slice(0, first));
    if (first >= 0) addScope(cx, label, hoistAllocations(cx, ops.slice(first)));
  }
  for (const statement of all.slice(index + 1)) {
    const failure = attempt(() => lowerStatement(cx, statement));
    if (!(failure instanceof CompileError)) continue;
    if (cx.frame.failures.length >= MAX_FAILURES) throw mergeFailures(cx.frame.failures);
    cx.frame.failures.push(failure);
    const declarators = statement.kind === 'variables' ? statement.declarators : [];
    for (const name of declarators.flatMap((each) => each.bindings ?? each.name))
      bind(cx.scope, name, { kind: 'broken' });
  }
}

function lowerHere(cx: Context, statement: Statement): void {
  switch (statement.kind) {
    case 'block':
      return inBlock(nested(cx), (inner) => lowerStatements(inner, statement.statements));
    case 'expression':
      return void lowerExpression(cx, statement.expression, true);
    case 'variables':
      return declareVariables(cx, statement);
    case 'if':
      return lowerIf(cx, statement);
    case 'switch':
      return lowerSwitch(cx, statement);
    case 'for':
    case 'do':
    case 'range':
      return lowerLoop(cx, statement, {});
    case 'pragma': {
      const { hints, inner } = readHints(statement, cx.scope);
      if (inner?.kind !== 'for' && inner?.kind !== 'do' && inner?.kind !== 'range')
        return inner && lowerStatement(cx, inner);
      return located(cx, inner.location, () => lowerLoop(cx, inner, hints));
    }
    case 'return':
      return lowerReturn(cx, statement);
    case 'jump':
      return jump(cx, statement.keyword === 'goto' ? `goto ${statement.label}` : statement.keyword);
    case 'using':
    case 'using-namespace':
      return declareUsing(cx.scope, statement.kind === 'using' ? statement.alias : undefined, () => statement);
    case 'static-assert':
      if (!constantCondition(statement.condition, cx.scope))
        invalid(statement.location, `static assertion failed ${statement.message}`.trim());
      return;
    case 'case':
    case 'label':
      return refuse(
        statement.location,
        'a label inside another statement is not supported',
        'Put it directly in the enclosing block or switch.',
      );
  }
}

export const lowerStatement = (cx: Context, statement: Statement): void =>
  located(cx, statement.location, () => lowerHere(cx, statement));

/** Where `return` puts a result of this type: the caller's struct, or a variable that the body ends by reading. */
export function resultAddress({ frame, b }: Context, type: CType): Operand {
  if (frame.resultAddress) return frame.resultAddress;
  const address = newValue(pointerTo(irType(type)), 'result');
  if (type.kind !== 'class')
    frame.prologue.push(...b.block(() => b.add({ kind: 'alloc', space: 'private', results: [address] })).ops);
  return (frame.resultAddress = address);
}
