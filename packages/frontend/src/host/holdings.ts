// The caller's memory, as far as the parameters and the globals lead: what has a shadow, and what an adjoint puts back.
import { appendTo, refuse, type Holding, type Location } from '@kerngrad/ir';
import type { Context } from './context';
import { hasVirtualMethods } from './copies';
import { declaredBy, lineageOf, type HostClass } from './declarations';
import { fieldValue, fieldsOf, isReference, typedFields } from './fields';
import { find, targetOf, type Node, type Value } from './graph';
import { elementOf, innermost, isDeviceVector, type HostType, type ObjectType } from './types';
import { elementsOf, holdOnHost, innermostOf } from './values';

/** Something of the caller's, with the C++ expressions for it and for its shadow. */
export interface Place {
  /** As `--wrt` would name it. */
  readonly name: string;
  readonly value: Value;
  /** Its declaration. */
  readonly location: Location;
  readonly primal: string;
  readonly shadow: (suffix: string) => string;
  readonly isReference: boolean;
  /** It is a parameter that is passed by value, or part of one. */
  readonly isCopy?: boolean | undefined;
  /** What the primal writes to it reaches the caller. */
  readonly isShared: boolean;
  /** And so does what it writes through it. */
  readonly leadsToWritable: boolean;
}

export interface Survey {
  readonly cx: Context;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly onDevice: ReadonlySet<Node>;
  /** None before the analysis is solved. */
  readonly typed: ReadonlySet<Location>;
  /** These are filled in: the named data, the classes whose private fields are used, and all that is the caller's. */
  readonly sources: Node[];
  readonly opened: Set<HostClass>;
  readonly seen: Set<Node>;
  /** Whether an output depends on it. Code without a definition must leave that alone, and `guarded` gets its name. */
  readonly isInfluential: (node: Node) => boolean;
  readonly guarded: Map<string, Node[]>;
}

export const covers = (names: readonly string[], name: string): boolean =>
  names.some((each) => name === each || name.startsWith(`${each}.`));

export function reachesNumbers(type: HostType, cx: Context, seen = new Set<HostClass>()): boolean {
  const inner = innermost(type);
  if (inner.kind === 'unknown') return inner !== type && /^(float|double)\d|Complex|Real$/.test(inner.text ?? '');
  if (inner.kind !== 'object') return inner.kind === 'number';
  return !seen.has(inner.of) && typedFields(inner, cx).some(([, each]) => reachesNumbers(each, cx, seen.add(inner.of)));
}

/** Whether its bytes are all of its state. */
function isFlat(type: HostType, cx: Context): boolean {
  if (type.kind === 'sequence') return type.isBuiltIn && isFlat(type.to, cx);
  if (type.kind === 'pointer') return !type.isOwner;
  if (type.kind === 'plain') return !/string|stream/.test(type.text ?? '');
  if (type.kind !== 'object') return type.kind === 'number';
  const fields = typedFields(type, cx);
  const hasKnownBases = lineageOf(cx.all, type.of).every((each) =>
    each.definition().syntax.bases.every(({ name }) => cx.all.classes.has(name.last.identifier)),
  );
  return (
    hasKnownBases &&
    fields.length === fieldsOf(type, cx).length &&
    fields.every(([field, each]) => !isReference(field, cx) && isFlat(each, cx))
  );
}

function inObject(place: Place, type: ObjectType, survey: Survey, access: string): Holding[] {
  const { cx } = survey;
  const isWhole = isFlat(type, cx) || type.of.definition().syntax.key === 'union';
  const primal = access === '.' ? place.primal : `*${place.primal}`;
  const whole: Holding[] = isWhole && place.isShared ? [{ kind: 'flat-state', name: place.name, primal }] : [];
  const parts = typedFields(type, cx).flatMap(([field]) => {
    const name = `${place.name}.${field.name}`;
    const { declarator } = declaredBy(field, cx.all);
    const isNamed = [...survey.inputs, ...survey.outputs].some((each) => covers([each], name) || covers([name], each));
    const isUsed = find(place.value.node).fields.has(field.name);
    if (declarator.width || (isWhole && !isNamed && !isUsed)) return [];
    const inner = holdingsOf(
      {
        name,
        value: fieldValue(place.value, type, field, cx),
        location: declarator.location,
        primal: `${place.primal}${access}${field.name}`,
        shadow: (suffix) => `${place.shadow(suffix)}${access}${field.name}`,
        isShared: (place.isShared && !isWhole) || declarator.type.kind === 'reference',
        isReference: declarator.type.kind === 'reference',
        leadsToWritable: true,
        isCopy: place.isCopy && access === '.',
      },
      survey,
    );
    if (inner.length === 0 || !field.isHidden || !field.owner) return inner;
    if (hasVirtualMethods(field.owner) && !isNamed) return [{ kind: 'state', name, primal } as const];
    survey.opened.add(field.owner).add(type.of);
    return inner;
  });
  return [...whole, ...parts];
}

/** Whether the host reads or writes passive numbers here, where the caller could have put active ones or managed memory. */
function mayBeView(place: Place, { cx, typed, isInfluential }: Survey): boolean {
  const { type, node } = place.value;
  if (type.kind === 'number') return typed.size > 0 && (place.isReference || (!place.isCopy && isInfluential(node)));
  if (elementOf(type)?.kind !== 'number' || (type.kind === 'pointer' ? type.isOwner : typed.size === 0)) return false;
  const numbers = find(targetOf(node));
  return cx.facts.onHost.some((each) => find(each.node) === numbers);
}

const rawPointer = (type: HostType, text: string): string =>
  isDeviceVector(type)
    ? `thrust::raw_pointer_cast(${text}.data())`
    : type.kind === 'pointer' && type.isOwner
      ? `${text}.get()`
      : text;

/** What code without a definition must leave alone. A run can test that only for numbers whose extent is known. */
function guarding({ name, value, primal }: Place, { cx, onDevice, isInfluential, guarded }: Survey): Holding[] {
  const { type, node } = value;
  const { unseenCalls, written, indexed, spanned } = cx.facts;
  const [call] = unseenCalls;
  if (!call || !isInfluential(node)) return [];
  const isOnDevice = type.kind === 'pointer' && onDevice.has(find(targetOf(node)));
  const numbers = innermostOf(value);
  if (!isOnDevice && (numbers.type.kind !== 'number' || onDevice.has(find(numbers.node)))) return [];
  const isOne =
    !written.some((each) => find(each.node) === find(node)) &&
    ![...indexed, ...spanned].some((each) => find(each) === find(numbers.node));
  const element = elementOf(type) ?? type;
  if (!isOnDevice && ((type.kind === 'pointer' && !isOne) || element.kind === 'pointer' || !isFlat(element, cx)))
    refuse(
      call.name.location,
      `this runs code that is not in the source, which could change the host's array '${name}' unseen`,
      'Give its source with --include, call it outside the function to differentiate, or keep those numbers in one std::vector.',
    );
  if (isOnDevice) return [{ kind: 'guarded', name, primal: `(const void*)${rawPointer(type, primal)}` }];
  appendTo(guarded, name, node);
  return [{ kind: 'guarded', name, primal: rawPointer(type, primal) }];
}

function ofNumbers(place: Place, survey: Survey): Holding[] {
  const { name, value, primal, location } = place;
  const { type } = value;
  const { cx } = survey;
  const numbers = innermostOf(value);
  const isOutput = covers(survey.outputs, name);
  const isNamed = (isOutput || covers(survey.inputs, name)) && reachesNumbers(type, cx);
  const isTyped = survey.typed.has(location);
  if (!isNamed && !isTyped) return mayBeView(place, survey) ? [{ kind: 'passive-host', name, primal }] : [];
  if (isNamed) survey.sources.push(numbers.node);
  if (type.kind !== 'pointer') holdOnHost(value, cx, location);
  const shadowAs = (form: (text: string) => string) =>
    isNamed ? (suffix: string) => form(place.shadow(suffix)) : undefined;
  let element = type.kind === 'pointer' || type.kind === 'sequence' ? type.to : type;
  while (element.kind === 'sequence' && element.isBuiltIn && type.kind === 'sequence' && type.isBuiltIn)
    element = element.to;
  if (element !== numbers.type)
    refuse(location, `'${name}' is active, and holds pointers or sequences`, 'Give its numbers as one array.');
  if (type.kind === 'pointer') {
    const raw = (text: string) => rawPointer(type, text);
    return [
      {
        kind: isTyped ? 'host-array' : 'device-array',
        name,
        primal: raw(primal),
        shadow: shadowAs(raw),
        mayMove: isOutput && (name.includes('.') || place.isShared),
      },
    ];
  }
  const kind = type.kind === 'sequence' && !type.isBuiltIn ? 'host-vector' : 'host-numbers';
  return [{ kind, name, primal, shadow: shadowAs((text) => `&${text}`) }];
}

/** Whether the pointer or the object behind a pointer is written. An array of them has no length by which to restore it. */
function changesState({ type, node }: Value, name: string, { facts }: Context): boolean {
  if (type.kind !== 'pointer' && type.kind !== 'object') return false;
  const parts = new Set([node, ...find(node).fields.values()].map(find));
  const change = facts.written.find((each) => parts.has(find(each.node)));
  if (change && facts.indexed.some((each) => find(each) === find(node))) {
    const message = `this changes the caller's array '${name}', whose length is not known, so an adjoint could not put it back`;
    refuse(change.location, message, 'Use a std::vector, or an array in a struct.');
  }
  return change !== undefined;
}

/** The plain pointers to device memory here. `each` names the elements of a sequence of them. */
function passiveArrays({ name, value, primal }: Place, each: string, survey: Survey): Holding[] {
  const isArray = ({ type, node }: Value) =>
    type.kind === 'pointer' && !type.isOwner && !type.isDeviceVector && survey.onDevice.has(find(targetOf(node)));
  const array = { kind: 'passive-array', name, primal, isParameter: !name.includes('.') } as const;
  if (isArray(value)) return [array];
  if (value.type.kind !== 'sequence' || !isArray(elementsOf(value))) return [];
  return [{ kind: 'for-each', primal, each, inner: [{ ...array, primal: each, isParameter: false }] }];
}

export function holdingsOf(place: Place, survey: Survey): Holding[] {
  const { name, value, primal } = place;
  const { type } = value;
  const { cx, seen } = survey;
  if (type.kind === 'object') return inObject(place, type, survey, '.');
  const own: Holding[] = place.isShared ? [{ kind: isDeviceVector(type) ? 'flat-state' : 'state', name, primal }] : [];
  if (type.kind !== 'pointer' && type.kind !== 'sequence')
    return [...own, ...ofNumbers(place, survey), ...guarding(place, survey)];
  const element = elementsOf(value);
  const node = find(element.node);
  const isNew = !seen.has(node);
  seen.add(node);
  const isOnDevice = survey.onDevice.has(node);
  if (type.kind === 'pointer' && !isOnDevice && changesState(element, name, cx) && element.type.kind === 'pointer')
    own.push({ kind: 'if-present', primal, inner: [{ kind: 'state', name, primal: `*${primal}` }] });
  const each = `each_${name.split('.').length}`;
  const isNamed = [...survey.inputs, ...survey.outputs].some((role) => covers([role], name) || covers([name], role));
  const leadsToObjects = element.type.kind === 'pointer' && element.type.to.kind === 'object';
  const owns = element.type.kind === 'pointer' && element.type.isOwner === true;
  // An array of plain pointers may be filled only in part.
  if (type.kind === 'sequence' && leadsToObjects && (owns || !type.isBuiltIn) && isNew && !isNamed) {
    const inner = holdingsOf(
      { ...place, value: element, primal: each, isReference: false, leadsToWritable: true },
      survey,
    );
    return [...(owns ? [] : own), { kind: 'for-each', primal, each, inner }];
  }
  if (element.type.kind !== 'object' || isOnDevice) {
    const numbers = ofNumbers(place, survey);
    return [...own, ...(numbers.length > 0 ? numbers : passiveArrays(place, each, survey)), ...guarding(place, survey)];
  }
  if (name.split('.').length > 8 || (!isNamed && node.fields.size === 0) || (!isNew && name.split('.').length > 3))
    return own;
  if (type.kind === 'pointer') {
    const inner = inObject({ ...place, value: element, isShared: place.leadsToWritable }, element.type, survey, '->');
    return [...own, ...(inner.length > 0 ? [{ kind: 'if-present', primal, inner } as const] : [])];
  }
  if (isNamed && reachesNumbers(type, cx))
    refuse(
      place.location,
      `'${name}' is a sequence of objects on the host, which cannot have a shadow`,
      'Give their numbers as arrays.',
    );
  const inner = inObject(
    { ...place, value: element, primal: each, isShared: place.isShared || (type.isBuiltIn && place.leadsToWritable) },
    element.type,
    survey,
    '.',
  );
  return [...(isFlat(element.type, cx) ? own : []), { kind: 'for-each', primal, each, inner }];
}
