// What declarations, arithmetic and calls of unknown code do to the facts.
import { refuse, type Location } from '@kerngrad/ir';
import { cached } from '../semantics/lazily';
import type { Name, TypeSyntax } from '../syntax/ast';
import type { Context, Sink } from './context';
import { SUPPORT } from './edits';
import { find, newValue, targetOf, unify, type Node, type Value } from './graph';
import {
  NUMBER,
  UNKNOWN,
  argumentType,
  baseOf,
  elementOf,
  innermost,
  isAuto,
  isDeviceVector,
  pointerTo,
  type HostType,
} from './types';

export const STOP_REMEDY = 'or pass it through kerngrad::stop_gradient if the result does not depend on it.';

export function forbid(cx: Context, node: Node, location: Location, sink: Omit<Sink, 'node' | 'location'>): void {
  cx.facts.sinks.push({ node, location, ...sink });
}

/** What a pointer points at, or a sequence holds. */
export const elementsOf = ({ type, node }: Value): Value => ({
  type: elementOf(type) ?? UNKNOWN,
  node: targetOf(node),
});

export function innermostOf(value: Value): Value {
  return elementOf(value.type) ? innermostOf(elementsOf(value)) : value;
}

export function addressOf(value: Value): Value {
  const pointer = newValue(pointerTo(value.type));
  unify(targetOf(pointer.node), value.node);
  return pointer;
}

/** A new number on the host that depends on the operands. */
export function numberFrom(
  operands: readonly Value[],
  cx: Context,
  location: Location,
  type: HostType = NUMBER,
): Value {
  const result = newValue(type);
  cx.facts.onHost.push({ node: result.node, location });
  for (const { type: own, node } of operands) {
    if (own.kind === 'plain') cx.facts.integers.push({ from: node, to: result, location });
    else cx.facts.flows.push([node, result.node]);
  }
  return result;
}

/** Notes that a variable and its sequences lie in host memory. */
export function holdOnHost(value: Value, cx: Context, location: Location): void {
  cx.facts.onHost.push({ node: value.node, location });
  if (value.type.kind === 'sequence') holdOnHost(elementsOf(value), cx, location);
}

/** Notes that what a pointer or a sequence holds may be destroyed. Numbers in a sequence can be put back. */
export function release(value: Value, cx: Context, location: Location): void {
  const isRestorable =
    value.type.kind === 'sequence' && (value.type.isBuiltIn || innermost(value.type).kind !== 'object');
  if (!isRestorable) cx.facts.released.push({ node: targetOf(value.node), location });
}

/** Code that cannot be seen may call any method of a class that it is given. */
function lend(type: HostType, callee: string, cx: Context, location: Location): void {
  const inner = innermost(type);
  if (inner.kind === 'object') cx.facts.lent.push({ of: inner.of, callee, location });
}

export interface Declaration {
  /** What identifies it. */
  readonly location: Location;
  readonly name?: string | undefined;
  readonly syntax: TypeSyntax;
  /** Its type is rewritten with the other declarators of its statement, or is never rewritten. */
  readonly isListed?: boolean;
}

const holdsDeviceVectors = (type: HostType): boolean =>
  isDeviceVector(type) || (type.kind === 'sequence' && holdsDeviceVectors(type.to));

/** A device vector that is made or destroyed must be the record's kind. */
function ownVector(base: TypeSyntax, { facts, listing }: Context): void {
  if (base.kind !== 'named' || base.name.last.identifier !== 'device_vector')
    refuse(
      base.location,
      'a device vector is declared through an alias, or in a container',
      'Write thrust::device_vector<T>.',
    );
  const range = [listing.indexOf(base.name.location), listing.lastOf(base.name) + 1] as const;
  facts.thrust.add('vectors');
  facts.changes.push({ make: (edits) => edits.replace(range, `${SUPPORT}::DeviceVector`) });
}

/** Notes the type that a value is declared with, which has to change if the value turns out to be active. */
export function declare(value: Value, { location, name, syntax, isListed }: Declaration, cx: Context): void {
  const { type, node } = innermostOf(value);
  const base = baseOf(syntax);
  if (type.kind === 'unknown' && base.kind === 'named')
    for (const each of base.name.last.arguments ?? []) lend(argumentType(each, cx), base.name.text, cx, location);
  if (isDeviceVector(value.type)) cx.facts.onDevice.push({ node: targetOf(value.node), location });
  if (syntax.kind !== 'reference' && syntax.kind !== 'pointer' && !isAuto(syntax) && holdsDeviceVectors(value.type))
    ownVector(base, cx);
  if (type.kind === 'number' && base.kind !== 'decltype') {
    const slot = cached(cx.facts.slots, location, () => ({ name, numbers: [], written: new Set<TypeSyntax>() }));
    slot.numbers.push(node);
    if (!isListed && !isAuto(syntax)) slot.written.add(base);
  } else if (type.kind !== 'object' && (type.kind !== 'plain' || type !== value.type) && !isAuto(syntax)) {
    forbid(cx, node, location, {
      where: 'host',
      message: `${name ? `'${name}'` : 'this'} holds active data on the host, in a type that cannot carry derivatives`,
      remedy: 'Use float or double, a pointer to these or a std::vector of them. A wrapper can be a template.',
    });
  }
}

/** Calls a function of the support code in the place of `name`: always, or if one of `nodes` is active on the host. */
export function redirect(name: Name, to: string, cx: Context, nodes?: readonly Node[]): void {
  const range = [cx.listing.indexOf(name.location), cx.listing.lastOf(name) + 1] as const;
  const text = to.includes('::') ? to : `${SUPPORT}::${to}`;
  cx.facts.visited.add(range[1] - 1);
  cx.facts.changes.push({ ...(nodes && { nodes }), make: (edits) => edits.replace(range, text) });
}

/** Notes a launch, a copy or a call for `explain`. It is active if one of `nodes` is. */
export function noteSite(name: Name, what: string, nodes: readonly Node[], cx: Context): void {
  cached(cx.facts.sites, cx.listing.lastOf(name), () => ({ what, nodes: [] })).nodes.push(...nodes);
}

/** These libraries reach device memory through handles, which may have been made before the function. */
const LIBRARY = /^((cu|hip)(blas|dnn|dss|fft|rand|solver|sparse|tensor)[A-Z]|nccl[A-Z]|AMGX_)/;
const HOUSEKEEPING = /Create|Destroy|[GS]et(?!Values)[A-Z]|[bB]ufferSize|Plan|_(create|destroy|get)/;

/** A call of code that cannot be seen. It may get neither active data nor device memory, and may change what is `written`. */
export function callUnknown(
  callee: string,
  given: readonly Value[],
  cx: Context,
  location: Location,
  written: readonly Value[] = given.filter(({ type }) => type.kind !== 'number'),
): Value {
  if (LIBRARY.test(callee) && !HOUSEKEEPING.test(callee)) cx.facts.libraryCalls.push({ name: callee, location });
  const result = newValue(UNKNOWN);
  for (const { type, node } of given) {
    if (type.kind === 'plain') continue;
    for (const each of [result, ...written]) if (each.type.kind !== 'plain') cx.facts.mixes.push([node, each.node]);
    cx.facts.escapes.push({ node, location, callee });
    lend(type, callee, cx, location);
    forbid(cx, node, location, {
      where: 'anywhere',
      message: `active data reaches '${callee}', which has no rule and no definition that can be read`,
      remedy: `Give its source with --include, add a rule for it, ${STOP_REMEDY}`,
    });
    for (const callable of [...find(node).callables]) {
      const returned = callable([], cx);
      cx.facts.escapes.push({ node: returned.node, location, callee });
      cx.facts.mixes.push([returned.node, node]);
      forbid(cx, returned.node, location, {
        where: 'host',
        message: `a function gives an active number to '${callee}', which has no rule`,
        remedy: 'Write a loop instead.',
      });
    }
  }
  cx.facts.escapes.push({ node: result.node, location, callee });
  forbid(cx, targetOf(result.node), location, {
    where: 'host',
    message: `active numbers are kept in memory that '${callee}' gives, which has no rule`,
    remedy: 'Use malloc, new or a std::vector.',
  });
  return result;
}
