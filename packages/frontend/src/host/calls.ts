// What a call means: a launch, a function or method of the source's, or one of a library.
import { at, refuse, type Location } from '@kerngrad/ir';
import { cached } from '../semantics/lazily';
import type { Expression, ExpressionOf, Name } from '../syntax/ast';
import { nested, type Context } from './context';
import { lineageOf, type Member } from './declarations';
import { fieldNamed } from './fields';
import { find, newValue, type Value } from './graph';
import { LAUNCH, NEW } from './host-syntax';
import { anyOf, candidatesFor, invokeAny, type Call } from './invoke';
import { launch } from './launches';
import { construct, converted, manage, methodsFor } from './objects';
import { cudaName } from './hip-names';
import { isSelfContained } from './library-types';
import { callReader, callStream } from './round-trips';
import { RUNTIME_CALLS, callLibrary } from './runtime-calls';
import { BYTE_FUNCTIONS, callOtherMethod, standardFunction, stopGradient } from './standard-calls';
import { callDeviceVector, callThrust } from './thrust';
import { PLAIN, argumentType, isDeviceVector, namedType } from './types';
import { noteOtherOperator, noteUnresolved } from './unresolved';
import { callUnseen } from './unseen';
import { addressOf, callUnknown, elementsOf } from './values';

/** The values of a list of expressions, with its packs expanded. */
export function evaluateAll(expressions: readonly Expression[], cx: Context): Value[] {
  return expressions.flatMap((expression) => {
    if (expression.kind !== 'expansion') return { ...cx.walk.evaluate(expression, cx), argument: expression };
    const packs = [...cx.packs].filter(([name]) => expression.expands.has(name));
    return (packs[0]?.[1] ?? []).map((_, i) => {
      const inner = nested(cx);
      for (const [name, values] of packs) inner.locals.set(name, values[i] ?? newValue(PLAIN));
      return cx.walk.evaluate(expression.pattern, inner);
    });
  });
}

const isCallOf = (expression: Expression | undefined, name: string): expression is ExpressionOf<'call'> =>
  expression?.kind === 'call' && expression.callee.kind === 'name' && expression.callee.name.text === name;

/** Whether a name could be one that the source declares outside its classes. */
export function isUsers({ qualifiers }: Name, cx: Context): boolean {
  const qualifier = qualifiers.at(-1)?.identifier;
  return qualifier === undefined || (qualifier !== 'std' && cx.all.namespaces.has(qualifier));
}

/** What `pointer->` or `*pointer` is. */
export function dereferenced(value: Value, operator: '->' | '*', cx: Context, location: Location): Value {
  if (value.type.kind !== 'object') return elementsOf(value);
  const result = callOperator(operator, [value], cx, location);
  return result && operator === '*' ? result : elementsOf(result ?? converted(value, cx, location));
}

function callUnresolved(name: Name, given: readonly Value[], isMethod: boolean, cx: Context): Value {
  noteUnresolved(name, isMethod, cx);
  return callUnseen(name.text, given, cx, name.location);
}

/** Calls the source's own operator, if it has one for these operands. */
export function callOperator(
  symbol: string,
  operands: readonly Value[],
  cx: Context,
  location: Location,
): Value | undefined {
  const self = at(operands, 0);
  const name = `operator${symbol}`;
  if (!operands.some(({ type }) => type.kind === 'object')) return void noteOtherOperator(name, operands, cx, location);
  const asMethod = { given: operands.slice(1), location, self };
  const methods = self.type.kind === 'object' ? methodsFor(self.type.of, name, asMethod, cx) : [];
  if (methods.length > 0) return invokeAny(methods, asMethod, cx);
  const classes = operands.flatMap(({ type }) => (type.kind === 'object' ? lineageOf(cx.all, type.of) : []));
  const isAbout = ({ chunk }: Member) =>
    chunk.template !== 'none' ||
    chunk.tokens.some(({ text }) => cx.all.aliases.has(text) || classes.some((each) => each.name === text));
  const asFunction = { given: operands, location };
  const functions = candidatesFor(cx.all.functions.get(name) ?? [], asFunction, cx).filter((group) =>
    group.some(isAbout),
  );
  return functions.length > 0 ? invokeAny(functions, asFunction, cx) : undefined;
}

function callValue(callee: Value, given: readonly Value[], cx: Context, location: Location): Value {
  const byOperator = callee.type.kind === 'object' && callOperator('()', [callee, ...given], cx, location);
  if (byOperator) return byOperator;
  const { callables } = find(callee.node);
  if (callables.length === 0) {
    const remedy = 'Call it by its name, or use a lambda that is written inside the function to differentiate.';
    refuse(location, 'cannot tell which function this calls, and so whether it uses the device', remedy);
  }
  return anyOf(
    [...callables].map((callable) => callable(given, cx)),
    cx,
    location,
  );
}

const writtenArguments = ({ last }: Name, cx: Context) => last.arguments?.map((each) => argumentType(each, cx));

function callMethod(callee: ExpressionOf<'member'>, given: readonly Expression[], cx: Context): Value {
  const { name } = callee;
  const { location } = name;
  const base = cx.walk.evaluate(callee.base, cx);
  const self = callee.arrow ? dereferenced(base, '->', cx, location) : base;
  const call = { given: evaluateAll(given, cx), location, self, written: writtenArguments(name, cx) };
  if (isDeviceVector(self.type)) return callDeviceVector(self, name.last, call.given, location);
  if (self.type.kind !== 'object') {
    if (self.type.kind === 'unknown') noteUnresolved(name, true, cx);
    return callStream(self, callee, call.given, cx) ?? callOtherMethod(self, name, call.given, cx);
  }
  const methods = methodsFor(self.type.of, name.last.identifier, call, cx);
  if (methods.length > 0) return invokeAny(methods, call, cx);
  if (fieldNamed(self.type.of, name.last.identifier, cx))
    return callValue(cx.walk.evaluate(callee, cx), call.given, cx, location);
  return callUnresolved(name, [self, ...call.given], true, cx);
}

/** A method that is called from its own class, or by the name of its class. */
function callWithinClass(name: Name, call: Call, cx: Context): Value | undefined {
  const last = name.qualifiers.at(-1);
  const named = last && namedType({ ...name, qualifiers: name.qualifiers.slice(0, -1), last }, cx);
  const of = named ? (named.kind === 'object' ? named.of : undefined) : cx.owner;
  const own = cx.frame?.self;
  const isOwn = of && own?.type.kind === 'object' && lineageOf(cx.all, own.type.of).includes(of);
  const inClass = { ...call, self: isOwn ? own : named && newValue(named) };
  const methods = of ? methodsFor(of, name.last.identifier, inClass, cx) : [];
  return methods.length > 0 ? invokeAny(methods, inClass, cx) : undefined;
}

function callFunction(name: Name, call: Call, cx: Context): Value | undefined {
  const members = isUsers(name, cx) ? cx.all.functions.get(name.last.identifier) : undefined;
  const standard = standardFunction(name.last.identifier, call.given.length);
  // A source's own `swap` or `max` is for its own types, and leaves the rest to the library.
  const groups = candidatesFor(members ?? [], call, cx, standard !== undefined);
  if (groups.length === 0) return undefined;
  const site = cached(cx.facts.calls, cx.listing.lastOf(name), () => ({
    callees: new Set<Member>(),
    isQualified: name.qualifiers.length > 0 || name.rooted,
  }));
  for (const group of groups) site.callees.add(at(group, 0));
  return invokeAny(groups, call, cx);
}

function callNamed(name: Name, expressions: readonly Expression[], cx: Context): Value {
  const { location } = name;
  const { identifier } = name.last;
  const [first, ...rest] = expressions;
  if (isCallOf(first, LAUNCH)) {
    evaluateAll(first.arguments, cx);
    launch(name, first.location, evaluateAll(rest, cx), cx);
    return newValue(PLAIN);
  }
  if (name.text === NEW && first) {
    const made = cx.walk.evaluate(first, cx);
    if (evaluateAll(rest, cx).length === 0) return addressOf(made);
    cx.facts.onHost.push({ node: elementsOf(made).node, location });
    construct(elementsOf(made), [], cx, location);
    manage(elementsOf(made), cx, location);
    return made;
  }
  const isOwn =
    cx.locals.has(name.text) ||
    (cx.owner && fieldNamed(cx.owner, name.text, cx)) ||
    (isUsers(name, cx) && cx.all.variables.has(identifier));
  if (isOwn)
    return callValue(
      cx.walk.evaluate({ kind: 'name', name, location }, cx),
      evaluateAll(expressions, cx),
      cx,
      location,
    );
  const ofThrust = callThrust({ name, arguments: expressions }, cx);
  if (ofThrust) return ofThrust;
  const rule = cx.rules.get(identifier);
  if (rule) return callLibrary(rule, { name, arguments: expressions }, cx);
  const key = cudaName(identifier);
  const handler = [RUNTIME_CALLS, BYTE_FUNCTIONS].find((table) => Object.hasOwn(table, key))?.[key];
  if (handler) return handler({ name, arguments: expressions }, cx);
  const call = { given: evaluateAll(expressions, cx), location, written: writtenArguments(name, cx) };
  const isStandard = name.qualifiers.every((each) => each.identifier === 'std');
  return (
    (name.text === 'kerngrad::stop_gradient' ? stopGradient(call.given, name, cx) : undefined) ??
    callWithinClass(name, call, cx) ??
    callFunction(name, call, cx) ??
    (isStandard ? standardFunction(identifier, call.given.length)?.(call.given, name, cx) : undefined) ??
    (isStandard ? callReader(name, call.given, cx) : undefined) ??
    (isSelfContained(name)
      ? callUnknown(name.text, call.given, cx, location)
      : callUnresolved(name, call.given, false, cx))
  );
}

export function evaluateCall(call: ExpressionOf<'call'>, cx: Context): Value {
  const { facts, all, listing } = cx;
  const { length } = facts.unseenData;
  const result = callAny(call, cx);
  const { callee } = call;
  const found = facts.unseenData.slice(length);
  if (found.length === 0 || (callee.kind !== 'name' && callee.kind !== 'member')) return result;
  const { name } = callee;
  const { identifier } = name.last;
  const isDeclared =
    callee.kind === 'member' ||
    all.functions.has(identifier) ||
    cx.locals.has(identifier) ||
    cx.owner?.members.functions.has(identifier);
  // What is not declared, and is given a call of CUDA's or MPI's, is taken for a macro that checks the status.
  const [first] = call.arguments;
  const isChecking = first?.kind === 'call' && /^(cu|hip|MPI_)/.test(listing.text(listing.startOf(first)));
  const isUnseen = !isChecking && found.some(({ location }) => location === name.location);
  if (isDeclared ? !isCallOf(first, LAUNCH) : isUnseen)
    facts.unseenCalls.push({ name, start: listing.startOf(callee), mayBeMacro: !isDeclared });
  return result;
}

function callAny({ callee, arguments: given, location }: ExpressionOf<'call'>, cx: Context): Value {
  if (callee.kind === 'name') return callNamed(callee.name, given, cx);
  if (isCallOf(given[0], LAUNCH))
    refuse(location, 'cannot tell which kernel this launches', 'Launch a kernel by its own name.');
  if (callee.kind === 'member') return callMethod(callee, given, cx);
  return callValue(cx.walk.evaluate(callee, cx), evaluateAll(given, cx), cx, location);
}
