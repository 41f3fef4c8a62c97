// What a name in an expression means.
import { at, refuse, type Location } from '@kerngrad/ir';
import { cached } from '../semantics/lazily';
import type { Name } from '../syntax/ast';
import { isUsers } from './calls';
import type { Context, GlobalUse } from './context';
import { declaredBy, isKernel, type Member } from './declarations';
import { fieldNamed, fieldValue, isStatic } from './fields';
import { find, newNode, newValue, type Value } from './graph';
import { candidatesFor, invokeAny } from './invoke';
import { cudaName } from './hip-names';
import { RECORDED_CALLS } from './runtime-calls';
import { FILE_POINTER, PLAIN, UNKNOWN, isConst, resolveType } from './types';
import { declare, holdOnHost } from './values';

export const isOnDevice = ({ chunk: { modifiers } }: Member): boolean =>
  ['__device__', '__constant__', '__managed__'].some((word) => modifiers.has(word));

export const isConstant = (member: Member, cx: Context): boolean =>
  member.chunk.modifiers.has('constexpr') || isConst(declaredBy(member, cx.all).declarator.type);

/** The variable outside all classes that has this name. */
export function globalNamed(name: string, cx: Context, location: Location): Member | undefined {
  const members = cx.all.variables.get(name) ?? [];
  if (new Set(members.map(({ chunk }) => chunk.enclosure.namespaces.join())).size > 1)
    refuse(
      location,
      `host code uses '${name}', which several namespaces declare`,
      'Give the variables different names.',
    );
  return members.find(({ chunk }) => !chunk.modifiers.has('extern')) ?? members[0];
}

export function globalUse(member: Member, cx: Context): GlobalUse {
  return cached(cx.facts.globals, member, () => {
    const { declarator } = declaredBy(member, cx.all);
    const value = newValue(resolveType(declarator.type, { all: cx.all, bindings: new Map(), owner: member.owner }));
    holdOnHost(value, cx, declarator.location);
    declare(value, { location: declarator.location, name: member.name, syntax: declarator.type, isListed: true }, cx);
    return { value, places: new Map(), isOnlyCounted: true };
  });
}

function useGlobal(member: Member, name: Name, cx: Context): Value {
  const { listing } = cx;
  if (isOnDevice(member) && !isConstant(member, cx))
    refuse(
      name.location,
      `the host uses the device's variable '${name.text}' directly`,
      'Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol.',
    );
  const use = globalUse(member, cx);
  const start = listing.indexOf(name.location);
  const last = listing.lastOf(name);
  const around = `${listing.text(start - 2)} ${listing.text(start - 1)} _ ${listing.text(last + 1)} ${listing.text(last + 2)}`;
  use.isOnlyCounted &&= /[;{}] \+\+ _ ;|[;{}] _ (\+\+ ;|\+=)/.test(around);
  use.places.set(start, last);
  return use.value;
}

function functionValue(members: readonly Member[], name: Name, cx: Context): Value {
  const { location } = name;
  const value = newValue(UNKNOWN);
  find(value.node).callables.push((given, caller) => {
    const call = { given, location };
    const groups = candidatesFor(members, call, caller);
    const byCount = groups.length > 0 ? groups : members.filter(({ chunk }) => chunk.body).map((member) => [member]);
    for (const group of byCount) cx.facts.addressed.set(at(group, 0), location);
    return invokeAny(byCount, call, caller);
  });
  return value;
}

export function evaluateName(name: Name, cx: Context): Value {
  const { identifier } = name.last;
  const { location } = name;
  const local = cx.locals.get(name.text);
  if (local) return local;
  const constant = cx.bindings.get(name.text);
  if (constant) return newValue(PLAIN);
  const self = cx.frame?.self;
  const of =
    cx.all.classes.get(name.qualifiers.at(-1)?.identifier ?? '')?.[0] ??
    (name.qualifiers.length ? undefined : cx.owner);
  const field = of && fieldNamed(of, identifier, cx);
  if (field && isStatic(field)) return useGlobal(field, name, cx);
  if (field && self?.type.kind === 'object') {
    const value = fieldValue(self, self.type, field, cx);
    holdOnHost(value, cx, location);
    return value;
  }
  const global = isUsers(name, cx) ? globalNamed(identifier, cx, location) : undefined;
  if (global) return useGlobal(global, name, cx);
  const functions = (isUsers(name, cx) && cx.all.functions.get(identifier)) || [];
  if (functions.some(isKernel) || Object.hasOwn(RECORDED_CALLS, cudaName(identifier)) || cx.rules.has(identifier))
    refuse(location, `'${name.text}' is used as a value`, 'Launch or call it by its own name.');
  if (functions.length > 0) return functionValue(functions, name, cx);
  if (/^(std::)?c(in|out|err|log)$/.test(name.text))
    return newValue({ kind: 'plain', text: identifier === 'cin' ? 'std::istream' : 'std::ostream' });
  if (name.text === 'stdin') return newValue(FILE_POINTER);
  const isEnumerator = /^[A-Z_\d]+$|^(cuda|hip)[A-Z]|^(std::)?(endl|stdout|stderr)$/.test(name.text);
  return isEnumerator ? newValue(PLAIN) : { type: UNKNOWN, node: cached(cx.facts.unknownNames, name.text, newNode) };
}
