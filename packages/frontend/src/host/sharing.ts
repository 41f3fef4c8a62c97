// Numbers that the walk keeps apart, but that the program reaches as one piece of memory.
import type { Expression } from '../syntax/ast';
import type { Context, Facts } from './context';
import { fieldType, fieldValue, ownFields } from './fields';
import { find, unify, type Node, type Value } from './graph';
import { resolveType, type HostType } from './types';
import { innermostOf } from './values';

const isInline = (type: HostType): boolean =>
  type.kind === 'number' || (type.kind === 'sequence' && type.isBuiltIn && isInline(type.to));

/** `&point.x` may be used as an array that goes on into `y` and `z`. */
export function noteFieldAddress(field: Value, cx: Context): void {
  const { object, name } = field.field ?? {};
  if (field.type.kind !== 'number' || object?.type.kind !== 'object') return;
  const { type } = object;
  const following = () => {
    const fields = ownFields(type.of);
    const later = fields.slice(fields.findIndex((each) => each.name === name) + 1);
    const end = later.findIndex((each) => !isInline(fieldType(type, each, cx)));
    return later
      .slice(0, end < 0 ? undefined : end)
      .map((each) => innermostOf(fieldValue(object, type, each, cx)).node);
  };
  cx.facts.fieldAddresses.push({ node: field.node, following });
}

/** Whether a count of bytes is plainly that of one number. */
function isOneNumber(bytes: Expression | undefined, cx: Context): boolean {
  if (bytes?.kind === 'literal') return bytes.text === '4';
  if (bytes?.kind !== 'size') return false;
  const { of } = bytes;
  return (
    (of.kind === 'type' ? resolveType(of.type, cx) : cx.walk.evaluate(of.value, cx, 'address').type).kind === 'number'
  );
}

export function noteBytes(nodes: readonly Node[], bytes: Expression | undefined, cx: Context): void {
  if (!isOneNumber(bytes, cx)) cx.facts.spanned.push(...nodes);
}

/** Follows the walk. */
export function joinShared(facts: Facts): void {
  const spanned = new Set([...facts.indexed, ...facts.spanned].map(find));
  const runs = facts.fieldAddresses.filter(({ node }) => spanned.has(find(node)));
  for (const { node, following } of runs) for (const next of following()) unify(node, next);
  // An active reference to a passive number would be bound to a copy, and miss later assignments.
  for (const { node, to, from, until } of facts.references)
    if (facts.written.slice(from, until).some((each) => find(each.node) === find(to))) facts.flows.push([node, to]);
}
