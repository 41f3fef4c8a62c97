// Objects of the source's classes: their fields, their methods, and what runs when they are made, copied and destroyed.
import { at, refuse, type Location } from '@kerngrad/ir';
import { CONSTRUCTOR, CONVERSION, DESTRUCTOR, type Expression, type FunctionSyntax } from '../syntax/ast';
import type { Context } from './context';
import { declaredBy, lineageOf, type HostClass, type Member } from './declarations';
import { fieldValue, isReference, ownFields } from './fields';
import { find, targetOf, unify, type Value } from './graph';
import { anyOf, candidatesFor, invoke, invokeAny, type Call } from './invoke';
import { isText } from './library-types';
import { noteSource } from './round-trips';
import { asBase, elementOf, isDeviceVector, namedType, type HostType, type ObjectType } from './types';
import { callUnknown, elementsOf, holdOnHost } from './values';

/** Whether a class has `using Base::name`. */
const inherits = ({ pieces }: HostClass, name: string): boolean =>
  pieces.some(
    (piece) =>
      piece.kind === 'using' &&
      piece.tokens
        .slice(2)
        .map(({ text }) => text)
        .join('')
        .includes(`::${name}`),
  );

/** The methods that a call could mean, with those that override them. */
export function methodsFor(of: HostClass, name: string, call: Call, cx: Context): Member[][] {
  const { all } = cx;
  const lineage = lineageOf(all, of);
  const named = (each: HostClass) => each.members.functions.get(name) ?? [];
  const declaring = lineage.filter((each) => named(each).length > 0);
  const visible = declaring.slice(0, declaring.findIndex((each) => !inherits(each, name)) + 1 || undefined);
  const isVirtual = name !== DESTRUCTOR && lineage.flatMap(named).some(({ chunk }) => chunk.modifiers.has('virtual'));
  const derived = isVirtual
    ? [...all.classes.values()]
        .flat()
        .filter((each) => each !== of && named(each).length > 0 && lineageOf(all, each).includes(of))
    : [];
  return [...visible, ...derived].flatMap((each) => candidatesFor(named(each), call, cx));
}

function initializeField(
  value: Value,
  field: Member,
  given: readonly Expression[],
  cx: Context,
  location: Location,
): void {
  const [first] = given;
  if (first && isReference(field, cx))
    unify(value.node, cx.walk.evaluate(first.kind === 'list' ? at(first.items, 0) : first, cx).node);
  else constructFrom(value, given, cx, location);
}

function initializeFields(
  self: Value,
  type: ObjectType,
  syntax: FunctionSyntax | undefined,
  cx: Context,
  location: Location,
): void {
  const initializers = new Map(
    syntax?.memberInitializers.map(({ name, initializer }) => [name.last.identifier, initializer]),
  );
  const delegated = initializers.get(type.of.name);
  if (delegated) return constructFrom(self, delegated.arguments, cx, location);
  for (const { name } of type.of.definition().syntax.bases) {
    const base = namedType(name, { all: cx.all, bindings: type.bindings });
    const given = initializers.get(name.last.identifier)?.arguments ?? [];
    if (base.kind === 'object') constructFrom({ ...self, type: base }, given, cx, location);
  }
  for (const field of ownFields(type.of)) {
    const { declarator } = declaredBy(field, cx.all);
    const given = (initializers.get(field.name) ?? declarator.initializer)?.arguments ?? [];
    initializeField(fieldValue(self, type, field, cx), field, given, cx, location);
  }
}

/** Where the initializers of a class without a constructor are read. */
function insideOf(self: Value, type: ObjectType, cx: Context): Context {
  const frame = { callee: type.of, parameters: [], self, result: self, resultSyntax: undefined, caller: cx.frame };
  return { ...cx, frame, owner: type.of, bindings: new Map(type.bindings), locals: new Map() };
}

function runConstructors(
  self: Value,
  type: ObjectType,
  given: readonly Value[],
  cx: Context,
  location: Location,
): boolean {
  const prologue: Call['prologue'] = (inner, syntax) => initializeFields(self, type, syntax, inner, location);
  const call = { given, location, self, prologue };
  const groups = candidatesFor(type.of.members.functions.get(CONSTRUCTOR) ?? [], call, cx);
  invokeAny(groups, call, cx);
  return groups.some(([first]) => first?.chunk.body);
}

function constructObject(
  self: Value,
  type: ObjectType,
  given: readonly Value[],
  cx: Context,
  location: Location,
): void {
  const [first] = given;
  if (first && given.length === 1 && first.type.kind !== 'plain' && first.type.kind !== 'number') {
    const isCopy = first.type.kind === 'object' && lineageOf(cx.all, first.type.of).includes(type.of);
    if (isCopy || first.type.kind === 'unknown') unify(self.node, first.node);
    if (isCopy) return;
  }
  const lending = lineageOf(cx.all, type.of).filter(({ name }) => given.length > 0 && inherits(type.of, name));
  for (const base of lending) construct({ ...self, type: asBase(type, base, cx.all) }, given, cx, location);
  if (runConstructors(self, type, given, cx, location)) return;
  initializeFields(self, type, undefined, insideOf(self, type, cx), location);
  if (lending.length > 0) return;
  const members = lineageOf(cx.all, type.of).reverse().flatMap(ownFields);
  const fields = members.map((field) => fieldValue(self, type, field, cx));
  // With braces left out, an argument may go to a later field than its position says.
  const isRegular = fields.every(
    ({ type: each }, i) => each.kind !== 'sequence' || (given[i]?.type.kind ?? 'sequence') === 'sequence',
  );
  given.forEach((value, i) => {
    if (!isRegular) callUnknown(type.of.name, [value], cx, location);
    else if (members[i] && isReference(members[i], cx)) unify(at(fields, i).node, value.node);
    else if (fields[i]) initialize(at(fields, i), value, cx, location);
  });
}

/** Makes an object from the arguments in its initializer's brackets. */
export function construct(self: Value, given: readonly Value[], cx: Context, location: Location): void {
  const { type } = self;
  if (type.kind === 'object') return constructObject(self, type, given, cx, location);
  if (type.kind === 'unknown') noteSource(given, [self], cx, location);
  if (isDeviceVector(type)) {
    if (given.length > 1 && given.some((each) => elementOf(each.type)))
      refuse(location, 'a device vector is made from a range', 'Give it a size, and use thrust::copy.');
    for (const value of given) initialize(self, value, cx, location);
  } else if (type.kind === 'sequence') {
    const element = elementsOf(self);
    if (element.type.kind === 'object' || element.type.kind === 'sequence') construct(element, [], cx, location);
    for (const value of given) addTo(self, value, cx, location);
  } else if (given.length === 1 && (type.kind !== 'unknown' || !elementOf(at(given, 0).type))) {
    initialize(self, at(given, 0), cx, location);
  } else if (given.length > 0) {
    unify(self.node, callUnknown('a constructor', given, cx, location).node);
  }
}

const depthOf = (type: HostType): number =>
  type.kind === 'pointer' || type.kind === 'sequence' ? 1 + depthOf(type.to) : 0;

/** Gives a sequence a length, an element, another sequence's elements or those between two iterators. */
export function addTo(sequence: Value, value: Value, cx: Context, location: Location): void {
  const element = elementsOf(sequence);
  if (depthOf(value.type) < depthOf(sequence.type)) {
    if (value.type.kind !== 'plain') initialize(element, value, cx, location);
  } else if (value.type.kind === 'sequence' && !value.type.isBuiltIn) {
    unify(element.node, targetOf(value.node));
  } else {
    cx.facts.onHost.push({ node: targetOf(value.node), location });
    initialize(element, elementsOf(value), cx, location);
  }
}

export function constructFrom(self: Value, given: readonly Expression[], cx: Context, location: Location): void {
  const [first] = given;
  const items = first?.kind === 'list' && given.length === 1 ? first.items : given;
  const { type } = self;
  if (type.kind === 'sequence' && items !== given) {
    for (const item of items)
      constructFrom(
        type.isBuiltIn || item.kind !== 'list' || depthOf(type) > 1 || type.to.kind === 'object'
          ? elementsOf(self)
          : self,
        [item],
        cx,
        location,
      );
    return;
  }
  if (
    type.kind === 'object' &&
    items !== given &&
    !type.of.members.functions.has(CONSTRUCTOR) &&
    first?.kind === 'list'
  ) {
    const fields = ownFields(type.of);
    const isByField =
      first.designators.some(Boolean) ||
      (items.some(({ kind }) => kind === 'list') && lineageOf(cx.all, type.of).length === 1);
    if (isByField) {
      construct(self, [], cx, location);
      items.forEach((item, i) => {
        const field = fields.find(({ name }) => name === first.designators[i]) ?? fields[i];
        if (!field) refuse(item.location, 'cannot tell which field this initializes', 'Write all of the braces.');
        initializeField(fieldValue(self, type, field, cx), field, [item], cx, location);
      });
      return;
    }
  }
  construct(
    self,
    items.map((item) => ({ ...cx.walk.evaluate(item, cx), argument: item })),
    cx,
    location,
  );
}

/** An object as a number or a pointer, through its conversion functions. */
export function converted(value: Value, cx: Context, location: Location): Value {
  if (value.type.kind !== 'object') return value;
  const call = { given: [], location, self: value };
  const groups = methodsFor(value.type.of, CONVERSION, call, cx);
  return groups.length > 0
    ? anyOf(
        groups.map((group) => invoke(group, call, cx)),
        cx,
        location,
      )
    : value;
}

export function initialize(to: Value, given: Value, cx: Context, location: Location): void {
  const isObject = to.type.kind === 'object' || to.type.kind === 'unknown';
  const from = isObject ? given : converted(given, cx, location);
  if (to.type.kind === 'object') {
    constructObject(to, to.type, [from], cx, location);
  } else if (to.type.kind === 'plain' || from.type.kind === 'plain') {
    cx.facts.integers.push({ from: from.node, to, location });
    if (isText(to.type) && from.type.kind !== 'plain') cx.facts.mixes.push([from.node, cx.facts.text]);
  } else if (isDeviceVector(to.type) && !isDeviceVector(from.type)) {
    cx.facts.flows.push([(elementOf(from.type) ? elementsOf(from) : from).node, targetOf(to.node)]);
    if (from.type.kind === 'unknown') callUnknown('thrust::device_vector', [from], cx, location);
  } else if (to.type.kind === 'number' || (to.type.kind === 'unknown' && from.type.kind === 'number')) {
    cx.facts.flows.push([from.node, to.node]);
  } else if (elementOf(to.type) && elementOf(from.type)) {
    unify(targetOf(to.node), targetOf(from.node));
    find(to.node).callables.push(...find(from.node).callables);
  } else {
    unify(to.node, from.node);
  }
}

function isManaging(of: HostClass, cx: Context): boolean {
  for (let frame = cx.frame; frame; frame = frame.caller) if (frame.callee === of.members) return true;
  return false;
}

/** C++ may copy, move and destroy an object without a call to see. */
export function manage(value: Value, cx: Context, location: Location): void {
  const { type } = value;
  if (type.kind === 'sequence' || (type.kind === 'pointer' && type.isOwner))
    return manage(elementsOf(value), cx, location);
  if (type.kind !== 'object' || isManaging(type.of, cx)) return;
  const frame = {
    callee: type.of.members,
    parameters: [],
    self: value,
    result: value,
    resultSyntax: undefined,
    caller: cx.frame,
  };
  const inner = { ...cx, frame };
  for (const of of lineageOf(cx.all, type.of)) {
    const part = asBase(type, of, cx.all);
    const self = { ...value, type: part };
    const prologue: Call['prologue'] = (within, syntax) => initializeFields(self, part, syntax, within, location);
    const run = (name: string, call: Call) => {
      const groups = candidatesFor(of.members.functions.get(name) ?? [], call, inner);
      const takesSelf = ([first]: readonly Member[]) =>
        first?.chunk.tokens
          .slice((first.chunk.nameIndex ?? 0) + 1)
          .some((token, i, rest) =>
            token.text === '&' || token.text === '&&' ? rest.slice(0, i).some(({ text }) => text === of.name) : false,
          );
      invokeAny(call.given.length > 0 ? groups.filter(takesSelf) : groups, call, inner);
    };
    run(DESTRUCTOR, { given: [], location, self });
    run(CONSTRUCTOR, { given: [self], location, self, prologue });
    run('operator=', { given: [self], location, self });
    for (const field of ownFields(of)) {
      const held = fieldValue(self, part, field, cx);
      if (isReference(field, cx)) continue;
      holdOnHost(held, cx, location);
      manage(held, inner, location);
    }
  }
}
