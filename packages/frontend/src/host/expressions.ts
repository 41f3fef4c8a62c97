// The walk over expressions.
import { at, refuse, unreachable, type Location } from '@kerngrad/ir';
import type { Expression, ExpressionOf, Lambda } from '../syntax/ast';
import { callOperator, dereferenced, evaluateAll, evaluateCall } from './calls';
import { isAddition } from './clocks';
import { nested, type Context } from './context';
import type { Edits } from './edits';
import { fieldNamed, fieldValue, isStatic } from './fields';
import { FINE_SCALE } from './fixed-point';
import { fieldOf, find, newValue, targetOf, unify, type Value } from './graph';
import { DELETE, THROW } from './host-syntax';
import { anyOf, deducedFor, enter } from './invoke';
import type { Range } from './listing';
import { evaluateName, globalUse } from './names';
import { constructFrom, converted, initialize, manage } from './objects';
import { activeType } from './retype';
import { callStreamOperator, noteParsed } from './round-trips';
import { noteFieldAddress } from './sharing';
import { flagName, noteChoice, noteFlag } from './skips';
import { NUMBER, PLAIN, UNKNOWN, elementOf, innermost, isDeviceVector, resolveType } from './types';
import {
  addressOf,
  callUnknown,
  declare,
  elementsOf,
  forbid,
  holdOnHost,
  innermostOf,
  numberFrom,
  release,
} from './values';

type Use = 'address' | undefined;

function literal({ form, text, location }: ExpressionOf<'literal'>, cx: Context): Value {
  if (text === 'this' && cx.frame?.self) return addressOf(cx.frame.self);
  const isFloating = form === 'number' && (/^0x/i.test(text) ? /p/i : /[.e]/i).test(text);
  if (isFloating) return numberFrom([], cx, location, { ...NUMBER, text: /f$/i.test(text) ? 'float' : 'double' });
  return newValue(form === 'number' && /^\d+$/.test(text) ? { ...PLAIN, text: 'int' } : PLAIN);
}

/** The host reads or writes this, unless it only takes its address. */
function touched(value: Value, use: Use, cx: Context, location: Location): Value {
  const isArray = value.type.kind === 'sequence' && value.type.isBuiltIn;
  if (use !== 'address' && !isArray) cx.facts.onHost.push({ node: value.node, location });
  if (use !== 'address' && value.type.kind === 'plain') {
    const remedy = 'Read numbers through a pointer of their own type.';
    forbid(cx, value.node, location, { where: 'host', message: 'active data is read as integers', remedy });
  }
  return value;
}

function member({ base, arrow, name }: ExpressionOf<'member'>, use: Use, cx: Context): Value {
  const { location } = name;
  const outer = cx.walk.evaluate(base, cx, arrow ? undefined : use);
  const object = arrow ? touched(dereferenced(outer, '->', cx, location), use, cx, location) : outer;
  if (object.type.kind === 'plain') return newValue(PLAIN);
  const field = object.type.kind === 'object' && fieldNamed(object.type.of, name.last.identifier, cx);
  if (field && isStatic(field)) return globalUse(field, cx).value;
  if (field && object.type.kind === 'object') {
    const value = fieldValue(object, object.type, field, cx);
    if (use !== 'address') holdOnHost(value, cx, location);
    return value;
  }
  const node = fieldOf(object.node, name.last.identifier);
  if (use !== 'address') cx.facts.onHost.push({ node, location });
  forbid(cx, node, location, {
    where: 'host',
    message: `the field '${name.text}' holds active data on the host, in a type that cannot carry derivatives`,
    remedy: 'Use a float or a double of its own, or a struct that the source defines.',
  });
  return { type: object.type.kind === 'unknown' ? { ...object.type, text: undefined } : UNKNOWN, node };
}

function subscript({ base, index, location }: ExpressionOf<'index'>, use: Use, cx: Context): Value {
  const sequence = cx.walk.evaluate(base, cx);
  const given = cx.walk.evaluate(index, cx);
  if (sequence.type.kind !== 'object') converted(given, cx, location);
  if (sequence.type.kind === 'plain') return newValue(PLAIN);
  const own = sequence.type.kind === 'object' && callOperator('[]', [sequence, given], cx, location);
  if (own) return own;
  if (sequence.type.kind === 'unknown') cx.facts.escapes.push({ node: sequence.node, location, callee: 'operator[]' });
  const element = elementsOf(converted(sequence, cx, location));
  if (sequence.type.kind === 'unknown' && sequence.type.isUnseen)
    cx.facts.unseenData.push({ nodes: [element.node], callee: 'operator[]', location });
  cx.facts.indexed.push(element.node);
  return touched(element, use, cx, location);
}

/** A number is assigned, or a pointer may move on. */
function noteStep({ type, node }: Value, cx: Context, location: Location): void {
  cx.facts.written.push({ node, location });
  if (type.kind === 'pointer') cx.facts.spanned.push(targetOf(node));
}

function unary({ operator, operand, postfix, location }: ExpressionOf<'unary'>, use: Use, cx: Context): Value {
  if (operator === '&') {
    const addressed = cx.walk.evaluate(operand, cx, 'address');
    noteFieldAddress(addressed, cx);
    return addressOf(addressed);
  }
  const value = cx.walk.evaluate(operand, cx);
  if (operator === '*' && find(value.node).callables.length > 0) return value;
  if (operator === '*') return touched(dereferenced(value, '*', cx, location), use, cx, location);
  const own = callOperator(operator, postfix ? [value, newValue(PLAIN)] : [value], cx, location);
  if (own) return own;
  const plain = converted(value, cx, location);
  if (operator === '++' || operator === '--') noteStep(plain, cx, location);
  if (operator === '!' || operator === '~') return newValue(PLAIN);
  return operator === '-' && plain.type.kind === 'number' ? numberFrom([plain], cx, location, plain.type) : plain;
}

function arithmetic(operator: string, operands: readonly Value[], cx: Context, location: Location): Value {
  const values = operands.map((each) => converted(each, cx, location));
  const nodes = values.flatMap(({ type, node }) => (type.kind === 'number' ? node : []));
  if (/^[<>]=?$/.test(operator)) cx.facts.compared.push(nodes);
  if (/^([<>]=?|[=!]=)$/.test(operator)) cx.facts.tested.push(nodes);
  if (operator === '*') cx.facts.products.push(nodes);
  if (/^(<|>|<=|>=|==|!=|&&|\|\|)$/.test(operator)) return newValue(PLAIN);
  if (operator === '>>') callUnknown('operator>>', [at(values, 1)], cx, location);
  if (!/^[-+*/]$/.test(operator)) return newValue(PLAIN);
  const [pointer, other] = values.filter(({ type }) => elementOf(type));
  if (pointer) cx.facts.indexed.push(elementsOf(pointer).node);
  if (pointer) return other ? newValue(PLAIN) : addressOf(elementsOf(pointer));
  const numbers = values.filter(({ type }) => type.kind === 'number');
  const others = values.filter(({ type }) => type.kind !== 'number' && type.kind !== 'plain');
  if (numbers.length === 0 && others.length > 0) return anyOf(others, cx, location);
  if (numbers.length === 0) {
    const to = newValue(PLAIN);
    for (const { node } of values) cx.facts.integers.push({ from: node, to, location });
    return to;
  }
  const texts = [...numbers, ...others].map(({ type }) => type.text);
  const text = texts.includes('double') ? 'double' : texts.every((each) => each === 'float') ? 'float' : undefined;
  return numberFrom(values, cx, location, { ...NUMBER, text });
}

function binary(expression: ExpressionOf<'binary'>, cx: Context): Value {
  const { operator, left, right, location } = expression;
  const operands = [left, right].map((each) => cx.walk.evaluate(each, cx));
  if (operator === ',') return at(operands, 1);
  const own = callOperator(operator, operands, cx, location) ?? callStreamOperator(expression, operands, cx);
  if (own) return own;
  const result = arithmetic(operator, operands, cx, location);
  const { scaled } = cx.facts;
  const isFine = [left, right].some((each) => each.kind === 'literal' && parseFloat(each.text) >= FINE_SCALE);
  const inner = operands.map(({ node }) => scaled.get(node)).find(Boolean);
  if (result.type.kind === 'number' && operator === '*')
    scaled.set(result.node, isFine ? 'fine' : (inner ?? 'unknown'));
  else if (inner && /^[-+]$/.test(operator)) scaled.set(result.node, inner);
  return result;
}

/** Whether a value is a choice between a variable and something else. */
function isKeptBy(value: Expression, variable: string): boolean {
  if (value.kind === 'parenthesized') return isKeptBy(value.inner, variable);
  const isSame = (side: Expression) => side.kind === 'name' && side.name.text === variable;
  return value.kind === 'conditional' && [value.then, value.otherwise].some(isSame);
}

/** Whether an assignment multiplies or divides a variable by a literal. */
function isScaling(operator: string, left: Expression, right: Expression): boolean {
  if (operator !== '=') return /^[*/]=$/.test(operator) && right.kind === 'literal';
  if (left.kind !== 'name' || right.kind !== 'binary' || !/^[*/]$/.test(right.operator)) return false;
  const sides = [right.left, right.right];
  return (
    sides.some(({ kind }) => kind === 'literal') &&
    sides.some((side) => side.kind === 'name' && side.name.text === left.name.text)
  );
}

function assignment(expression: ExpressionOf<'assignment'>, cx: Context): Value {
  const { operator, left, right, location } = expression;
  const keyword = left.kind === 'name' ? left.name.text : '';
  if (keyword === THROW) return callUnknown('throw', [cx.walk.evaluate(right, cx)], cx, location);
  if (keyword === DELETE) {
    const pointer = cx.walk.evaluate(right, cx);
    manage(elementsOf(pointer), cx, location);
    release(pointer, cx, location);
    return newValue(PLAIN);
  }
  const comparisons = cx.facts.compared.length;
  const target = cx.walk.evaluate(left, cx);
  if (isDeviceVector(target.type)) refuse(location, 'a device vector is assigned', 'Use thrust::copy, or swap.');
  if (operator === '=' && right.kind === 'list') {
    constructFrom(target, [right], cx, location);
  } else {
    const value = noteFlag(flagName(left), right, target.type.text === 'bool', cx, () => cx.walk.evaluate(right, cx));
    const own = callOperator(operator, [target, value], cx, location);
    if (own && operator !== '=') return own;
    if (operator === '=' && value.type.kind === 'number') {
      // An assignment to a conditional is one to each of its sides.
      const isChoice = left.kind === 'parenthesized' && left.inner.kind === 'conditional';
      const compared = cx.facts.compared.slice(comparisons);
      const kept = left.kind === 'name' && isKeptBy(right, left.name.text) ? left.name.text : undefined;
      for (const guards of isChoice ? [[{ compared }], [{ compared }]] : [kept ? [{ compared }] : []])
        cx.facts.assignments.push({ to: target.node, from: value.node, location, guards, isChoice, kept });
    }
    if (target.type.kind === 'number') {
      const guards = [{ compared: cx.facts.compared.slice(comparisons) }];
      const form = { isScaling: isScaling(operator, left, right), isCompound: operator !== '=' };
      cx.facts.updates.push({ to: target.node, location, guards, ...form, isAddition: isAddition(expression) });
    }
    const isStep = operator !== '=' && target.type.kind !== 'number' && value.type.kind !== 'number';
    if (!isStep && !(own && value.type.kind !== 'object')) initialize(target, value, cx, location);
  }
  if (operator === '=') cx.facts.written.push({ node: target.node, location });
  else noteStep(target, cx, location);
  manage(target, cx, location);
  if (target.type.kind === 'sequence' || (target.type.kind === 'pointer' && target.type.isOwner))
    release(target, cx, location);
  return target;
}

function conditional(choice: ExpressionOf<'conditional'>, cx: Context): Value {
  const { condition, then, otherwise, location } = choice;
  noteChoice(choice, cx, () => converted(cx.walk.evaluate(condition, cx), cx, location));
  const values = [then, otherwise].map((each) => cx.walk.evaluate(each, cx));
  const result = anyOf(values, cx, location);
  // It may be assigned to, or bound to a reference.
  const isStored = (each: Expression) => /^(name|index|member)$/.test(each.kind);
  if (
    result.type.kind === 'number' &&
    isStored(then) &&
    isStored(otherwise) &&
    values.every(({ type }) => type.kind === 'number')
  )
    for (const { node } of values) unify(result.node, node);
  if (result.type.kind !== 'number') return result;
  // An active number converts to an integer and to one of another width, and these convert back, so C++ could not choose.
  const texts = values.flatMap(({ type }) => (type.kind === 'plain' ? [] : type.text));
  const common = texts.includes('double') ? 'double' : texts.every((text) => text === 'float') ? 'float' : undefined;
  [then, otherwise].forEach((side, i) => {
    const { kind, text } = at(values, i).type;
    const isNarrow = text === 'float' && common === 'double';
    if (side.kind === 'assignment' || (kind !== 'plain' && !isNarrow)) return;
    const type = isNarrow ? activeType('double') : (common ?? 'double');
    const make = (edits: Edits) => edits.wrap(cx.listing.rangeOfArgument(side), `${type}(`, ')');
    cx.facts.changes.push({ nodes: [result.node], make });
  });
  return { ...result, type: { ...NUMBER, text: common ?? result.type.text } };
}

/** The operand of a cast, which may lack brackets. */
function rangeOfOperand(operand: Expression, { listing }: Context): Range {
  const start = listing.startOf(operand);
  return [start, listing.endOfPostfix(start)];
}

function cast({ type: syntax, operand, location }: ExpressionOf<'cast'>, cx: Context): Value {
  const type = resolveType(syntax, cx);
  const given = cx.walk.evaluate(operand, cx);
  const from = type.kind === 'object' ? given : converted(given, cx, location);
  if (syntax.kind === 'reference' || type.kind === 'pointer') {
    const result = { type, node: from.node };
    if (innermost(type).kind === 'number') declare(result, { location: syntax.location, syntax }, cx);
    const kinds = [type, from.type].map((each) => innermost(each).kind);
    if (kinds[0] !== kinds[1] && (kinds[0] === 'object' || kinds[0] === 'unknown')) {
      const remedy = 'Read numbers through a pointer of their own type.';
      forbid(cx, from.node, location, { where: 'host', message: 'active data is cast to a struct', remedy });
    }
    if (kinds[1] === 'plain' && kinds[0] !== 'plain' && elementOf(from.type) && innermost(from.type).text !== 'void')
      noteParsed([from.node], () => rangeOfOperand(operand, cx), cx, location);
    const isPunned = syntax.kind === 'reference' && type.kind !== from.type.kind;
    if (isPunned) callUnknown('a cast of a reference', [from], cx, location);
    return result;
  }
  if (type.kind === 'plain' && type.text !== 'void' && type.text !== 'bool' && elementOf(from.type)) {
    const remedy = 'Keep it a pointer.';
    forbid(cx, innermostOf(from).node, location, {
      where: 'host',
      message: 'the address of active data becomes an integer',
      remedy,
    });
  }
  const result = newValue(type);
  holdOnHost(result, cx, location);
  declare(result, { location: syntax.location, syntax }, cx);
  initialize(result, from, cx, location);
  return result;
}

function construction({ type: syntax, arguments: given, location }: ExpressionOf<'construct'>, cx: Context): Value {
  const result = newValue(resolveType(syntax, cx));
  holdOnHost(result, cx, location);
  declare(result, { location: syntax.location, syntax }, cx);
  constructFrom(result, given, cx, location);
  manage(result, cx, location);
  return result;
}

function lambda({ captures, call: syntax, body, location }: Lambda, cx: Context): Value {
  const scope = nested(cx);
  for (const { name, value } of captures) if (name && value) scope.locals.set(name, cx.walk.evaluate(value, cx));
  const result = newValue(UNKNOWN);
  find(result.node).callables.push((given, caller) => {
    const bindings = new Map(deducedFor(syntax.heads[0] ?? [], syntax, given, [], scope));
    return enter([syntax], body, { given, location }, caller, { ...scope, bindings });
  });
  return result;
}

/** A braced list where the type that it makes is not known. */
function list({ items, location }: ExpressionOf<'list'>, cx: Context): Value {
  const values = evaluateAll(items, cx);
  if (values.every(({ type }) => type.kind === 'plain')) return newValue(PLAIN);
  return callUnknown('a braced list without a type', values, cx, location);
}

export function evaluate(expression: Expression, cx: Context, use?: Use): Value {
  switch (expression.kind) {
    case 'literal':
      return literal(expression, cx);
    case 'name':
      return evaluateName(expression.name, cx);
    case 'parenthesized':
      return evaluate(expression.inner, cx, use);
    case 'list':
      return list(expression, cx);
    case 'index':
      return subscript(expression, use, cx);
    case 'call':
      return evaluateCall(expression, cx);
    case 'member':
      return member(expression, use, cx);
    case 'unary':
      return unary(expression, use, cx);
    case 'binary':
      return binary(expression, cx);
    case 'assignment':
      return assignment(expression, cx);
    case 'conditional':
      return conditional(expression, cx);
    case 'cast':
      return cast(expression, cx);
    case 'construct':
      return construction(expression, cx);
    case 'lambda':
      return lambda(expression, cx);
    case 'size':
    case 'count':
      return newValue(PLAIN);
    case 'fold':
      return anyOf(
        expression.sides.flatMap((side) =>
          !side
            ? []
            : [...cx.packs.keys()].some((name) => side.expands.has(name))
              ? evaluateAll([side], cx)
              : evaluate(side.pattern, cx),
        ),
        cx,
        expression.location,
      );
    case 'expansion':
    case 'repetition':
      return refuse(expression.location, 'a pack is expanded where that is not supported', 'Write the arguments out.');
    case 'unsupported':
      return refuse(
        expression.location,
        `'${expression.keyword}' is not supported in host code`,
        'Move it to a function that is given no active data and no device memory.',
      );
    default:
      return unreachable(expression);
  }
}
