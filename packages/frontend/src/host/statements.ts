// The walk over statements. It takes no notice of their order, or of whether they run.
import { refuse, unreachable, type Location } from '@kerngrad/ir';
import type { Condition, Declarator, Statement, StatementOf, TypeSyntax, Variables } from '../syntax/ast';
import { evaluateAll } from './calls';
import { nested, type Context } from './context';
import { SUPPORT } from './edits';
import type { LoopSyntax } from './exit-tests';
import { noteLoop } from './exits';
import { fieldValue, ownFields } from './fields';
import { newValue, unify, type Node, type Value } from './graph';
import { anyOf, boundTo, invokeAny } from './invoke';
import { constructFrom, converted, initialize, manage, methodsFor } from './objects';
import { markLoop } from './roots';
import { noteShortcuts, workFromHere } from './shortcuts';
import { noteFlag, noteSkip } from './skips';
import { decayed, innermost, isAuto, isConst, isDeviceVector, resolveType, spellValue, type HostType } from './types';
import { noteStatement } from './unseen';
import { callUnknown, declare, elementsOf, forbid, holdOnHost } from './values';

/** The type that `auto` takes from a value. */
const deducedFrom = (syntax: TypeSyntax, { type }: Value): HostType =>
  syntax.kind === 'reference' ? type : decayed(type);

function unpack(object: Value, names: readonly string[], cx: Context, location: Location): void {
  const { type } = object;
  const fields = type.kind === 'object' ? ownFields(type.of).map((field) => fieldValue(object, type, field, cx)) : [];
  const part = (i: number) =>
    type.kind === 'sequence'
      ? elementsOf(object)
      : (fields[i] ?? callUnknown('a structured binding', [object], cx, location));
  names.forEach((name, i) => cx.locals.set(name, part(i)));
}

/** `auto x = 0.0` must be an active number from the start, if it becomes one. */
function activateInitializer(value: Value, { location }: Declarator, cx: Context): void {
  const { listing } = cx;
  const start = listing.indexOf(location) + 2;
  const range = [start, listing.endOfExpression(start)] as const;
  cx.facts.changes.push({ nodes: [value.node], make: (edits) => edits.wrap(range, `${SUPPORT}::activate(`, ')') });
}

function declareVariable(declarator: Declarator, cx: Context, from?: Value): void {
  const { name, type: syntax, initializer, location } = declarator;
  const given = initializer?.arguments ?? [];
  const [first] = given;
  for (let part = syntax; part.kind === 'array'; part = part.element) test(part.length, cx);
  let value: Value;
  if (from || (first && (isAuto(syntax) || syntax.kind === 'reference'))) {
    const source = from ?? anyOf(evaluateAll(first?.kind === 'list' ? first.items : given, cx), cx, location);
    const isList = first?.kind === 'list' && initializer?.style === 'copy' && isAuto(syntax);
    const type = isAuto(syntax) ? deducedFrom(syntax, source) : resolveType(syntax, cx);
    if (isAuto(syntax) && syntax.kind !== 'reference' && isDeviceVector(type))
      refuse(location, `'${name}' is a device vector that is declared with auto`, 'Write thrust::device_vector<T>.');
    if (isList) refuse(location, `cannot tell the type of '${name}'`, 'Declare it as an array.');
    const isChosen =
      first?.kind === 'call' && first.callee.kind === 'name' && /^(std::)?(min|max)$/.test(first.callee.name.text);
    if (isChosen && syntax.kind === 'reference')
      forbid(cx, source.node, location, {
        where: 'host',
        message: `'${name}' refers to the least or the greatest of active numbers`,
        remedy: 'Make it a copy.',
      });
    value = boundTo(source, syntax, type, cx, location);
    if (isAuto(syntax) && /^(number|unknown)$/.test(type.kind) && !from && syntax.kind !== 'reference')
      activateInitializer(value, declarator, cx);
    else if (isAuto(syntax) && type.kind === 'number') unify(value.node, source.node);
  } else {
    value = newValue(resolveType(syntax, cx));
    holdOnHost(value, cx, location);
    cx.locals.set(name, value);
    if (/^(j?thread)$/.test(value.type.text?.replace(/^std::/, '') ?? ''))
      refuse(location, 'host threads are not supported', 'Do this work in the thread that calls the companion.');
    constructFrom(value, given, cx, location);
    manage(value, cx, location);
  }
  declare(value, { location, name, syntax, isListed: true }, cx);
  if (declarator.bindings) unpack(value, declarator.bindings, cx, location);
  else cx.locals.set(name, value);
}

/** A copy of a function has static variables of its own. Only a passive constant is the same in both. */
function noteStatic({ type, node }: Value, isFixed: boolean, { name, location }: Declarator, cx: Context): void {
  const isText = type.kind === 'pointer' && type.to.text === 'char';
  const isData = type.kind !== 'pointer' && /^(plain|number)$/.test(innermost(type).kind);
  if (!isText && !(isFixed && isData)) cx.facts.statics.push({ name, location });
  forbid(cx, node, location, {
    where: 'host',
    message: `the static variable '${name}' is active`,
    remedy: "Remove 'static'.",
  });
}

function declareVariables(variables: Variables, cx: Context, from?: Value): void {
  const { base, modifiers, declarators } = variables;
  if (base.kind === 'class' && base.name) cx.bindings.set(base.name.text, resolveType(base, cx));
  for (const declarator of declarators) {
    const { name, type, initializer } = declarator;
    if (modifiers.has('typedef')) {
      cx.bindings.set(name, resolveType(type, cx));
      continue;
    }
    const isFixed = modifiers.has('constexpr') || isConst(type);
    const [first] = initializer?.arguments ?? [];
    const isBool = first?.kind === 'call' && !isAuto(type) && resolveType(type, cx).text === 'bool';
    noteFlag(name, first, isBool, cx, () => declareVariable(declarator, cx, from));
    const value = cx.locals.get(name);
    if (modifiers.has('static') && value) noteStatic(value, isFixed, declarator, cx);
    // A constant may be a kernel's template argument.
    if (isFixed && first && cx.locals.get(name)?.type.kind === 'plain')
      cx.bindings.set(name, { kind: 'plain', text: spellValue(first, cx.bindings) });
  }
  if (!modifiers.has('typedef')) cx.facts.variables.add(variables);
}

function test(condition: Condition | undefined, cx: Context): void {
  if (condition?.kind === 'variables') declareVariables(condition, cx);
  else if (condition) converted(cx.walk.evaluate(condition, cx), cx, condition.location);
}

function elementOfRange({ range, location }: StatementOf<'range'>, cx: Context): Value {
  if (range.kind === 'list') return anyOf(evaluateAll(range.items, cx), cx, location);
  let sequence = cx.walk.evaluate(range, cx);
  const { type } = sequence;
  if (type.kind === 'object') {
    const call = { given: [], location, self: sequence };
    sequence = anyOf(
      ['begin', 'end'].map((name) => invokeAny(methodsFor(type.of, name, call, cx), call, cx)),
      cx,
      location,
    );
  }
  if (sequence.type.kind === 'plain') return sequence;
  if (sequence.type.kind !== 'pointer' && sequence.type.kind !== 'sequence')
    return callUnknown('a range of an unknown type', [sequence], cx, location);
  const element = elementsOf(sequence);
  cx.facts.onHost.push({ node: element.node, location });
  return element;
}

function giveBack({ value: expression, location }: StatementOf<'return'>, cx: Context): void {
  const { frame } = cx;
  if (!expression || !frame?.resultSyntax) return;
  const syntax = frame.resultSyntax;
  if (expression.kind === 'list') return constructFrom(frame.result, [expression], cx, location);
  const value = cx.walk.evaluate(expression, cx);
  if (isAuto(syntax) && frame.result.type.kind === 'unknown')
    frame.result = { ...frame.result, type: deducedFrom(syntax, value) };
  if (syntax.kind === 'reference') unify(frame.result.node, value.node);
  else initialize(frame.result, value, cx, location);
  if (isAuto(syntax) && syntax.kind !== 'reference' && value.type.kind === 'number') {
    const start = cx.listing.indexOf(location) + 1;
    const range = [start, cx.listing.endOfExpression(start)] as const;
    cx.facts.changes.push({
      nodes: [frame.result.node],
      make: (edits) => edits.wrap(range, `${SUPPORT}::activate(`, ')'),
    });
  }
}

function pragma({ text, statement, location }: StatementOf<'pragma'>, cx: Context): void {
  const [first, ...rest] = text.trim().split(/\s+/);
  if (first === 'kerngrad') markLoop(rest, location, cx);
  if (first === 'omp' || first === 'acc') cx.facts.threaded.push(location);
  if (statement) execute(statement, cx);
}

function executeAll(parts: readonly (Statement | undefined)[], cx: Context): void {
  for (const part of parts) if (part) execute(part, cx);
}

function addedTo<Fact>(facts: readonly Fact[], work: () => void): Fact[] {
  const { length } = facts;
  work();
  return facts.slice(length);
}

function choose(choice: StatementOf<'if'>, cx: Context): void {
  const { facts } = cx;
  let compared: Node[][] = [];
  const tested = addedTo(facts.tested, () => (compared = addedTo(facts.compared, () => test(choice.condition, cx))));
  const { length } = facts.flows;
  const branches = [choice.then, choice.otherwise].map((branch) => {
    const guard = { compared };
    const work = workFromHere(facts);
    const { length: updated } = facts.updates;
    const assigned = addedTo(facts.assignments, () => executeAll([branch], cx));
    for (const { guards } of [...assigned, ...facts.updates.slice(updated)]) guards.push(guard);
    return work();
  });
  noteShortcuts(choice, tested, branches, cx);
  noteSkip(choice, tested, facts.flows.length > length, cx);
}

function repeat(loop: LoopSyntax, cx: Context): void {
  const walk = () => {
    if (loop.kind === 'for') test(loop.step, cx);
    execute(loop.body, nested(cx));
  };
  noteLoop(loop, cx, () => test(loop.kind === 'range' ? undefined : loop.condition, cx), walk);
}

export const execute = (statement: Statement, cx: Context): void =>
  noteStatement(statement, cx, () => executeByKind(statement, cx));

function executeByKind(statement: Statement, cx: Context): void {
  switch (statement.kind) {
    case 'block':
      return executeAll(statement.statements, nested(cx));
    case 'expression':
      return void cx.walk.evaluate(statement.expression, cx);
    case 'variables':
      return declareVariables(statement, cx);
    case 'if':
    case 'switch':
    case 'for': {
      const inner = nested(cx);
      executeAll([statement.init], inner);
      if (statement.init?.kind === 'variables') cx.facts.inseparable.add(statement.init);
      if (statement.kind === 'if') return choose(statement, inner);
      if (statement.kind === 'for') return repeat(statement, inner);
      test(statement.condition, inner);
      return execute(statement.body, inner);
    }
    case 'do':
      return repeat(statement, cx);
    case 'range': {
      const inner = nested(cx);
      declareVariables(statement.variable, inner, elementOfRange(statement, cx));
      return repeat(statement, inner);
    }
    case 'return':
      return giveBack(statement, cx);
    case 'pragma':
      return pragma(statement, cx);
    case 'jump':
    case 'case':
    case 'label':
    case 'using':
    case 'using-namespace':
    case 'static-assert':
      return;
    default:
      return unreachable(statement);
  }
}
